// What a game asks of its engine, and what it reads there, holds hosted as it does under plain Node.
import assert from "node:assert/strict";
import { forEachVersion, VERSIONS } from "./support/faithful/twice.mjs";
import { ADDRESS, pick, ROUTES } from "./support/faithful/visit.mjs";
import { until } from "./support/wait.mjs";

const FRIEND = "http://friend.example";
const STRANGER = "http://stranger.example";

const cors = ({ status, headers }) => ({ status, ...pick(headers, /^(access-control-|vary$)/) });
const refusal = ({ status, headers, text }) => ({ status, type: headers["content-type"], ...JSON.parse(text) });

forEachVersion((scenario, version) => {
  options(scenario, version);
  origins(scenario, version);
  sockets(scenario, version);
  sessions(scenario, version);
  endings(scenario, version);
});

function options(scenario, { major }) {
  scenario("the handshake tells the game's times, limit and upgrades", async (visit) => {
    const opens = {};
    for (const path of ["/socket.io", "/quick", "/small", "/only-polling", "/no-upgrades"]) {
      opens[path] = { ...(await visit.barePolling(path)).open, sid: undefined };
    }
    assert.deepEqual([opens["/quick"].pingInterval, opens["/quick"].pingTimeout], [40, 54_321]);
    assert.deepEqual(Object.values(opens).map(({ upgrades }) => upgrades.join()), ["websocket", "websocket", "websocket", "", ""]);
    if (major === 4) assert.equal(opens["/small"].maxPayload, 1000);
    return [opens, { ...(await visit.bareWebSocket("/quick")).open, sid: undefined }];
  });

  scenario("path: another one is the game's 404", async (visit) => {
    const socket = await visit.join({ path: "/deep/down/io", transports: ROUTES.upgrade });
    assert.deepEqual(await socket.ask("mirror", 1), [1]);
    assert.equal((await visit.http(visit.address("/deep/down"))).status, 404);
  });

  scenario("transports: the others are refused", async (visit) => {
    for (const name of ["polling", "websocket"]) {
      assert.deepEqual(await (await visit.join({ path: `/only-${name}`, transports: [name] })).ask("transport"), [name]);
    }
    const polling = refusal(await visit.http(visit.address("/only-websocket")));
    assert.equal(polling.message, "Transport unknown");
    return polling;
  });

  scenario("bad requests get the engine's own answers", async (visit) => {
    const { open } = await visit.bareWebSocket();
    const answers = [
      await visit.http(visit.address("/socket.io", { transport: "pigeon" })),
      await visit.http(visit.address("/socket.io", { sid: "nobody" })),
      await visit.http(visit.address("/socket.io"), { method: "PUT" }),
      await visit.http(visit.address("/socket.io", { sid: open.sid })),
    ].map(refusal);
    assert.deepEqual(answers.map(({ code }) => code), [0, 1, 2, 3]);
    return answers;
  });

  scenario("allowRequest lets in, refuses, and marks the request", async (visit) => {
    for (const transports of Object.values(ROUTES)) {
      const socket = await visit.join({ path: "/guarded", transports, extraHeaders: { "x-guest": "Ann" } });
      assert.equal((await socket.ask("request"))[0].guest, "Ann");
    }
    assert.deepEqual(await visit.noted("allowRequest"), [[ADDRESS], [ADDRESS], [ADDRESS]]);
    const polling = refusal(await visit.http(visit.address("/guarded")));
    const { refused } = await visit.webSocket(visit.address("/guarded", { transport: "websocket" }));
    assert.deepEqual([polling.message, refused], [major < 3 ? "Bad request" : "guests only", 400]);
    return polling;
  });

  scenario("cookie: its name, its attributes, or none", async (visit) => {
    const cookies = [];
    for (const path of ["/cookie", "/no-cookie", "/socket.io"]) {
      const { response, open } = await visit.barePolling(path);
      cookies.push(response.headers["set-cookie"]?.join().replace(open.sid, "SID"));
    }
    assert.match(cookies[0], /^seat=SID; Path=\/hall; HttpOnly/);
    assert.equal(cookies[1], undefined);
    return cookies;
  });

  for (const [route, transports] of Object.entries(ROUTES)) {
    scenario(`${route}: generateId names the session`, async (visit) => {
      const socket = await visit.join({ path: "/named", transports });
      const id = `id-of-${visit.who}`;
      assert.deepEqual([socket.io.engine.id, (await socket.ask("engine"))[0].id], [id, id]);
      if (major < 3) assert.equal(socket.id, id);
    });

    scenario(`${route}: heartbeats keep the game's pace`, async (visit) => {
      const socket = await visit.join({ path: "/quick", transports });
      await visit.noted("heartbeats"); // at the default pace, two would outlast the test
      assert.deepEqual(await socket.ask("mirror", 1), [1]);
    });
  }

  if (major < 3) return;

  scenario("allowEIO3 lets 2.x clients in, and without it they are refused", async (visit) => {
    const { io } = VERSIONS.find(({ name }) => name === "2.5");
    for (const transports of Object.values(ROUTES)) {
      const socket = await visit.join({ io, path: "/eio3", transports });
      assert.deepEqual(await socket.ask("mirror", "žába 🐸", Buffer.from([255])), ["žába 🐸", Buffer.from([255])]);
      assert.deepEqual(await socket.ask("spell", "ž🐸"), [[0x17e, 0x1f438]]);
      assert.equal((await socket.ask("engine"))[0].protocol, 3);
    }
    const refused = refusal(await visit.http(visit.address("/socket.io", { EIO: 3 })));
    assert.equal(refused.message, "Unsupported protocol version");
    return refused;
  });
}

function origins(scenario, { major }) {
  const preflight = (visit, address, origin) =>
    visit.http(address, { method: "OPTIONS", headers: { origin, "access-control-request-method": "POST", "access-control-request-headers": "x-token" } });

  /** The CORS headers of each kind of request in a session. */
  async function session(visit, path, origin) {
    const { response, address, post, poll } = await visit.barePolling(path, { headers: { origin } });
    const before = [await preflight(visit, visit.address(path), origin), await preflight(visit, address, origin)];
    if (major >= 3) await post("40");
    const [posted, polled] = [await post('42["echo"]'), await poll()];
    return { handshake: cors(response), preflights: before.map(cors), post: cors(posted), poll: cors(polled) };
  }

  scenario("a friend's origin is allowed in every answer", async (visit) => {
    const answers = await session(visit, "/friends", FRIEND);
    for (const answer of [answers.handshake, answers.post, answers.poll, answers.preflights[1]]) {
      assert.deepEqual([answer["access-control-allow-origin"], answer["access-control-allow-credentials"]], [FRIEND, "true"]);
    }
    await visit.bareWebSocket("/friends", { origin: FRIEND });
    return answers;
  });

  scenario("a stranger's origin is not", async (visit) => {
    const webSocket = await visit.webSocket(visit.address("/friends", { transport: "websocket" }), { origin: STRANGER });
    if (major < 3) {
      const polling = await visit.http(visit.address("/friends"), { headers: { origin: STRANGER } });
      assert.ok(polling.status >= 400);
      assert.equal(webSocket.refused, 400);
      return [cors(polling), polling.text];
    }
    const answers = await session(visit, "/friends", STRANGER);
    assert.doesNotMatch(JSON.stringify(answers), /allow-origin/);
    assert.equal(webSocket.refused, undefined); // CORS does not bind a WebSocket
    return answers;
  });

  scenario("with no option, origins are treated as the version treats them", async (visit) => {
    const answers = await session(visit, "/socket.io", STRANGER);
    assert.equal(answers.poll["access-control-allow-origin"], major < 3 ? STRANGER : undefined);
    await visit.bareWebSocket("/socket.io", { origin: STRANGER });
    return { ...answers, preflights: answers.preflights[0] };
  });
}

function sockets(scenario, { major }) {
  for (const [route, transports] of Object.entries(ROUTES)) {
    scenario(`${route}: socket.handshake and socket.request are the client's`, async (visit) => {
      const extraHeaders = { "x-token": "t 1", "x-forwarded-for": "203.0.113.9", origin: FRIEND };
      const socket = await visit.join({ transports, extraHeaders, query: { name: "Žofie & co" }, timestampRequests: false });
      const [[handshake], [request]] = [await socket.ask("handshake"), await socket.ask("request")];
      assert.deepEqual([handshake.address, ...request.addresses], Array(4).fill(ADDRESS));
      assert.deepEqual([handshake.query.name, handshake.query.transport], ["Žofie & co", transports[0]]);
      assert.deepEqual(pick(handshake.headers, /^(x-|origin)/), extraHeaders);
      assert.equal(handshake.headers.host, new URL(visit.url).host);
      assert.match(handshake.url, /^\/socket\.io\/\?.*who=visitor/);
      const varying = ["time", "issued", "host", "sec-websocket-key", "connection"];
      return JSON.parse(JSON.stringify({ handshake, request }, (key, value) => (varying.includes(key) ? undefined : value)).replaceAll(visit.who, "WHO"));
    });

    scenario(`${route}: socket.conn tells of its transport and its packets`, async (visit) => {
      const socket = await visit.join({ transports });
      const { id } = socket.io.engine;
      await socket.next("welcome");
      socket.emit("trace");
      await socket.ask("mirror"); // what follows is in a later turn
      socket.emit("echo", "é");
      await socket.next("echo");
      socket.emit("raw", '2["news","raw"]');
      assert.deepEqual(await socket.next("news"), ["raw"]);
      await Promise.all([visit.noted("drain"), visit.noted("sent")]);
      for (const event of ["packet", "packetCreate"]) {
        assert.deepEqual((await visit.noted(event)).filter(([, data]) => data?.includes("echo")), [["message", '2["echo","é"]']]);
      }
      assert.deepEqual(await visit.noted("connection"), [[id, transports[0], "open"]]);
      const upgrades = (await visit.journal()).filter(([kind]) => kind === "upgrade");
      assert.deepEqual(upgrades, route === "upgrade" ? [["upgrade", "websocket", "websocket", true]] : []);
    });
  }

  scenario("clients and clientsCount follow those who come and go", async (visit) => {
    const [stays, ...others] = await Promise.all(Object.values(ROUTES).map((transports) => visit.join({ path: "/counted", transports })));
    const count = async () => (await stays.ask("engine")).map(({ listed, clients, clientsCount }) => [listed, clients, clientsCount])[0];
    assert.deepEqual(await count(), [true, 3, 3]);
    for (const socket of others) socket.close();
    await until(async () => (await count())[2] === 1);
    assert.deepEqual(await count(), [true, 1, 1]);
  });

  if (major < 4) return;

  scenario("connection_error tells why", async (visit) => {
    await visit.http(visit.address("/socket.io", { transport: "pigeon" }));
    await visit.http(visit.address("/socket.io", { sid: "nobody" }));
    await visit.http(visit.address("/guarded"));
    await visit.http(visit.address("/socket.io", { EIO: 3 }));
    await visit.http(visit.address("/members", { bar: 1 }));
    const errors = await visit.noted("connection_error");
    assert.deepEqual(errors.map(([code]) => code), [0, 1, 4, 5, 3]);
    return errors;
  });

  scenario("initial_headers and headers add to the answers", async (visit) => {
    const added = (headers) => pick(headers, /^(set-cookie|x-every)$/);
    const [first, later] = [{ "set-cookie": ["first=1"], "x-every": "answer" }, { "x-every": "answer" }];
    const { response, post, poll } = await visit.barePolling("/headers");
    assert.deepEqual(added(response.headers), first);
    assert.deepEqual(added((await visit.bareWebSocket("/headers")).headers), first);
    assert.deepEqual([added((await post("40")).headers), added((await poll()).headers)], [later, later]);
  });
}

function sessions(scenario, { major }) {
  for (const [route, transports] of Object.entries(ROUTES)) {
    scenario(`${route}: express-session and passport know who logged in`, async (visit) => {
      const login = await visit.http("/login", { method: "POST", headers: { "content-type": "application/json" }, body: '{"name":"Ann"}' });
      const headers = { cookie: login.headers["set-cookie"][0].split(";")[0] };
      const socket = await visit.join({ path: "/members", transports, extraHeaders: headers });
      assert.deepEqual(await socket.ask("member"), [{ name: "Ann" }, 1]);
      assert.deepEqual(await socket.ask("member"), [{ name: "Ann" }, 2]);
      assert.equal((await visit.http("/visits", { headers })).text, "2");
    });
  }

  if (major < 4) return;

  scenario("the engine's middleware sets headers, starts a session, and refuses", async (visit) => {
    for (const { headers } of [(await visit.barePolling("/members")).response, await visit.bareWebSocket("/members")]) {
      assert.equal(headers["x-door"], "open");
      assert.match(headers["set-cookie"].join(), /^connect\.sid=/);
    }
    const polling = refusal(await visit.http(visit.address("/members", { bar: 1 })));
    const { refused } = await visit.webSocket(visit.address("/members", { bar: 1, transport: "websocket" }));
    assert.deepEqual([polling.status, refused], [400, 400]);
    return polling;
  });
}

function endings(scenario, { major }) {
  const reason = async (visit, kind = "disconnect") => (await visit.noted(kind))[0][0];

  for (const [route, transports] of Object.entries(ROUTES)) {
    for (const [how, inGame, inClient] of [
      ["namespace", "server namespace disconnect", "io server disconnect"],
      ["connection", "server namespace disconnect", "io server disconnect"],
      ["engine", "forced close", "transport close"],
    ]) {
      scenario(`${route}: the game emits, and at once ends the ${how}`, async (visit) => {
        const socket = await visit.join({ transports });
        socket.emit("end", how);
        assert.equal((await socket.next("(disconnect)"))[0], inClient);
        assert.ok(socket.names.includes("last"));
        assert.equal(await reason(visit), inGame);
      });
    }

    scenario(`${route}: the client disconnects`, async (visit) => {
      (await visit.join({ transports })).disconnect();
      assert.equal(await reason(visit), "client namespace disconnect");
      assert.equal((await visit.noted("close"))[0][1], "closed");
    });
  }

  const farewell = async (visit) => {
    await visit.noted("disconnect");
    return (await visit.journal()).filter(([kind]) => ["last", "disconnect"].includes(kind)).map(([, word]) => word);
  };

  scenario("polling: the client emits, and at once disconnects", async (visit) => {
    const { post } = await (await visit.barePolling()).enter();
    for (const packet of ['42["last","bye"]', "41", "1"]) await post(packet);
    assert.deepEqual((await farewell(visit)).sort(), ["bye", "client namespace disconnect"]);
  });

  scenario("WebSocket: the client emits, and at once disconnects", async (visit) => {
    const socket = await visit.join();
    socket.emit("last", "bye").disconnect();
    const words = await farewell(visit);
    assert.ok(words.includes("client namespace disconnect"), `${words}`);
    // From 2.5 on, plain Node loses the event if it happens to read both frames at once. Hosting must not add to that chance.
    if (visit.game.side === "hosted") assert.ok(words.includes("bye"));
  });

  for (const [how, end] of Object.entries({ closes: (socket) => socket.close(), "is cut": (socket) => socket.terminate() })) {
    scenario(`transport close: a WebSocket ${how}`, async (visit) => {
      end(await visit.bareWebSocket());
      assert.equal(await reason(visit), "transport close");
    });
  }

  scenario("transport close: a polling client says so", async (visit) => {
    await (await (await visit.barePolling()).enter()).post("1");
    assert.equal(await reason(visit), "transport close");
  });

  scenario("transport error: a client polls twice at once", async (visit) => {
    const { poll } = await (await visit.barePolling()).enter();
    const statuses = (await Promise.all([poll(), poll()])).map(({ status }) => status).sort();
    assert.equal(await reason(visit), "transport error");
    return statuses[0];
  });

  scenario("the game closes a socket's transport", async (visit) => {
    const socket = await visit.join();
    socket.emit("end", "transport");
    assert.equal((await socket.next("(disconnect)"))[0], "transport close");
    await visit.noted("disconnect");
  });

  scenario("ping timeout: a silent client, on either transport", async (visit) => {
    await visit.barePolling("/impatient");
    await (await visit.webSocket(visit.address("/impatient", { transport: "websocket" }))).closed;
    await until(async () => (await visit.noted("close")).length === 2);
    assert.deepEqual(await visit.noted("close"), Array(2).fill(["ping timeout", "closed"]));
  });

  scenario("parse error: a packet that is not Engine.IO's", async (visit) => {
    const socket = await visit.bareWebSocket();
    socket.send("nonsense");
    await socket.closed;
    assert.equal(await reason(visit), "parse error");
  });

  scenario("a packet that is not Socket.IO's", async (visit) => {
    const socket = await visit.bareWebSocket();
    socket.send('45["no count"]');
    await visit.noted("error");
    return reason(visit);
  });

  scenario("maxHttpBufferSize ends a polling client that sends more", async (visit) => {
    const { post, pollFor } = await (await visit.barePolling("/small")).enter();
    await post(`42["echo","${"x".repeat(900)}"]`);
    await pollFor("x".repeat(900));
    const status = await post(`42["last","${"x".repeat(1000)}"]`).then(({ status }) => status, () => undefined);
    assert.notEqual(status, 200);
    if (major === 4) assert.equal(status, 413);
    assert.ok(!(await visit.journal()).some(([kind]) => kind === "last"));
  });

  scenario("maxHttpBufferSize ends a WebSocket that sends more", async (visit) => {
    const socket = await visit.bareWebSocket("/small", { perMessageDeflate: false });
    socket.send(`42["echo","${"x".repeat(900)}"]`);
    assert.equal(await socket.next(), `42["echo","${"x".repeat(900)}"]`);
    socket.send(`42["last","${"x".repeat(1000)}"]`);
    const [code] = await socket.closed;
    if (major === 4) assert.equal(code, 1009);
    return reason(visit);
  });

  if (major < 3) return;

  scenario("connectTimeout ends a client that enters no namespace", async (visit) => {
    await (await visit.webSocket(visit.address("/hasty", { transport: "websocket" }))).closed;
    assert.equal(await reason(visit, "close"), "forced close");
  });

  if (major < 4) return;

  scenario("forced close: a WebSocket enters a namespace twice", async (visit) => {
    const socket = await visit.bareWebSocket();
    socket.send("40");
    await socket.closed;
    assert.equal(await reason(visit), "forced close");
  });

  scenario("forced server close: a client does so between two polls", async (visit) => {
    await (await (await visit.barePolling()).enter()).post("40");
    // socket.io's own reason wins only if the transport is slow to close, and a hosted one never is.
    assert.equal(await reason(visit), visit.game.side === "plain" ? "forced server close" : "forced close");
  });
}
