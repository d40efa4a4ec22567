// What a game and its clients say to each other arrives hosted as it does under plain Node.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { after, before } from "node:test";
import msgpack from "socket.io-msgpack-parser";
import { Decoder, Encoder } from "socket.io-parser";
import { forEachVersion } from "./support/faithful/twice.mjs";
import { ROUTES } from "./support/faithful/visit.mjs";
import { startRedis } from "./support/services.mjs";

const TEXT = 'žluťoučký 游戏 🎮 Ã© \u2028 \x1e \0 "\\n\n 3:42 <b>';
const CODE_POINTS = [...TEXT].map((letter) => letter.codePointAt(0));
const BYTES = Buffer.from([0, 1, 4, 30, 254, 255]);

const sha1 = (data) => createHash("sha1").update(data).digest("hex");
const upTo = (length) => Array.from({ length }, (_, i) => i);

/** Returns a list that grows by the first argument of each such event. */
function collect(socket, event) {
  const list = [];
  socket.on(event, (value) => list.push(value));
  return list;
}

let redis;
before(async () => (redis = await startRedis()));
after(() => redis.stop());

forEachVersion(defineScenarios, (side) => ({ REDIS_URL: redis.url, REDIS_KEY: side }));

function defineScenarios(scenario, { name, major }) {
  for (const [route, transports] of Object.entries(ROUTES)) {
    scenario(`${route}: text, binary and acknowledgements, both ways`, async (visit) => {
      const socket = await visit.join({ transports });
      assert.deepEqual(await socket.next("welcome"), [socket.id, "/", false]);
      assert.deepEqual(await socket.ask("spell", TEXT), [CODE_POINTS]);
      assert.deepEqual(await socket.ask("write", CODE_POINTS), [TEXT]);
      assert.deepEqual(await socket.ask("digest", BYTES), [true, sha1(BYTES)]);
      assert.deepEqual(await socket.ask("mirror"), []);
      const mixed = [TEXT, { list: [BYTES, Buffer.from("4")] }, [], null, 0, ""];
      socket.emit("echo", ...mixed);
      assert.deepEqual(await socket.next("echo"), mixed);
      socket.on("question", (text, answer) => answer(`${text}?`, BYTES));
      assert.deepEqual(await socket.ask("question", TEXT), [`${TEXT}?`, BYTES]);
    });

    scenario(`${route}: namespaces, and the refusals of middleware`, async (visit) => {
      const ticket = (ticket) => ({ transports, namespace: "/club", [major < 3 ? "query" : "auth"]: { ticket } });
      const member = await visit.join(ticket("gold ✓"));
      assert.equal((await member.next("welcome"))[1], "/club");
      assert.deepEqual(await member.ask("mirror", TEXT), [TEXT]);

      const refusal = async (options) => (await visit.dial({ transports, ...options }).next(major < 3 ? "(error)" : "(connect_error)"))[0];
      const [noTicket, nowhere] = [await refusal(ticket("tin")), await refusal({ namespace: "/nowhere" })];
      assert.deepEqual(noTicket.data ?? noTicket, { price: 5 });
      assert.equal(nowhere.message ?? nowhere, "Invalid namespace");
      const barred = await refusal({ query: { refuse: "no entry" } });
      assert.equal(barred.message ?? barred, "no entry");
    });
  }

  scenario("nothing is lost or reordered across an upgrade", async (visit) => {
    const socket = visit.dial({ transports: ROUTES.upgrade });
    let sent = 0;
    do {
      for (let i = 0; i < 10; i++) socket.emit("echo", sent + i);
      for (let i = 0; i < 10; i++) assert.deepEqual(await socket.next("echo"), [sent++]);
    } while (sent < 50 || socket.io.engine.transport.name !== "websocket");
  });

  scenario("rooms and broadcasts reach just their audience, in order", async (visit) => {
    const everyone = await Promise.all([ROUTES.WebSocket, ...Object.values(ROUTES)].map((transports) => visit.join({ transports, path: "/deep/down/io" })));
    const elsewhere = await visit.join();
    const [speaker, red, blue, left] = everyone;
    for (const [socket, room] of [[speaker, "red"], [red, "red"], [blue, "blue"], [left, "red"], [elsewhere, "red"]]) await socket.ask("join", room);
    await left.ask("leave", "red");
    const heard = [...everyone, elsewhere].map((socket) => collect(socket, "news"));
    await speaker.ask("announce");
    await Promise.all([...everyone, elsewhere].map((socket) => socket.ask("mirror", BYTES)));
    assert.deepEqual(heard.map((list) => list.join(", ")), [
      "all, self, all, all, red, bytes",
      "all, others, all, all, red, red or blue, bytes",
      "all, others, all, all, red or blue, bytes",
      "all, others, all, all, bytes",
      "",
    ]);
  });

  for (const route of ["polling", "WebSocket"]) {
    const transports = ROUTES[route];

    scenario(`${route}: a burst of thousands keeps its order, both ways`, async (visit) => {
      const socket = await visit.join({ transports, perMessageDeflate: false });
      const [numbers, heard] = [upTo(2000), collect(socket, "number")];
      const counted = socket.ask("count", numbers.length);
      for (const number of numbers) socket.emit("number", number);
      assert.deepEqual(await socket.ask("numbers"), [numbers]);
      await counted;
      assert.deepEqual(heard, numbers);
    });

    // 1.7 takes many seconds to encode as much for polling.
    const [upward, downward] = major === 1 && route === "polling" ? [0.3, 1] : [3, 10];
    scenario(`${route}: ${upward} MB go up where the game allows it, and ${downward} MB come down`, async (visit) => {
      const options = { transports, perMessageDeflate: false };
      const up = await visit.join({ ...options, path: "/large" });
      const data = route === "polling" ? "x".repeat(upward * 1e6) : randomBytes(upward * 1e6);
      assert.deepEqual(await up.ask("digest", data), [Buffer.isBuffer(data), sha1(data)]);
      const down = await visit.join(options);
      assert.equal(sha1((await down.ask("repeat", "0123456789", downward * 1e5))[0]), sha1("0123456789".repeat(downward * 1e5)));
      assert.deepEqual(await down.ask("mirror", "still here"), ["still here"]);
    });

    scenario(`${route}: deep JSON and many attachments`, async (visit) => {
      const parser = { Encoder, Decoder: Decoder.bind(null, { maxAttachments: 1000 }) };
      const socket = await visit.join({ transports, ...(major === 4 && { path: "/attachments", parser }) });
      const deep = `${'{"a":['.repeat(200)}1${"]}".repeat(200)}`;
      assert.equal(JSON.stringify(await socket.ask("mirror", JSON.parse(deep))), `[${deep}]`);
      const attachments = upTo(name === "2.5" ? 10 : 200).map((i) => Buffer.from([i])); // 2.5 takes no more
      assert.deepEqual(await socket.ask("mirror", attachments), [attachments]);
    });

    scenario(`${route}: a game that asks for compression`, async (visit) => {
      const socket = await visit.join({ transports, path: "/compressed" });
      assert.deepEqual(await socket.ask("mirror", TEXT.repeat(100)), [TEXT.repeat(100)]);
    });
  }

  scenario("a volatile event reaches a client that is ready", async (visit) => {
    const socket = await visit.join();
    await socket.next("welcome");
    for (const text of ["one", "two"]) {
      await visit.journal(); // by its answer, the game has finished its last write
      socket.emit("volatile", text);
      assert.deepEqual(await socket.next("news"), [text]);
    }
  });

  scenario("volatile events are dropped for a client that does not read, and it stays", async (visit) => {
    const socket = await visit.bareWebSocket("/socket.io", { perMessageDeflate: false });
    const sent = 200;
    socket.pause();
    socket.send(`421["flood",${sent},100000]`);
    await visit.noted("flooded");
    socket.resume();
    let received = 0;
    while ((await socket.next()) !== "431[]") received++;
    assert.ok(received > 0 && received < sent, `${received} of ${sent} came`);
  });

  if (major < 3) return;

  for (const [route, transports] of Object.entries(ROUTES)) {
    scenario(`${route}: the msgpack parser`, async (visit) => {
      const socket = await visit.join({ transports, path: "/msgpack", parser: msgpack });
      const values = [TEXT, BYTES, new Date(1e12), { half: 0.5 }];
      assert.deepEqual(await socket.ask("mirror", ...values), values);
      socket.emit("tell", socket.id, ...values);
      assert.deepEqual(await socket.next("news"), values);
    });
  }

  if (major < 4) return;

  scenario("connection state recovery brings back the id, the rooms and what was missed", async (visit) => {
    const [socket, other] = [await visit.join({ path: "/recovery" }), await visit.join({ path: "/recovery" })];
    const [id] = await socket.next("welcome");
    await socket.ask("join", "red");
    socket.io.engine.close();
    await visit.noted("disconnect");
    other.emit("tell", "red", "missed");
    await other.ask("mirror");
    socket.connect();
    assert.equal((await socket.next("news"))[0], "missed");
    assert.deepEqual((await socket.next("welcome")).slice(0, 3), [id, "/", true]);
    other.emit("tell", "red", "fresh");
    assert.equal((await socket.next("news"))[0], "fresh");
  });

  scenario("the Redis adapter joins two servers", async (visit) => {
    const [east, west] = [await visit.join({ path: "/east" }), await visit.join({ path: "/west", transports: ROUTES.polling })];
    await west.ask("join", "red");
    east.emit("tell", "red", TEXT, BYTES);
    assert.deepEqual(await west.next("news"), [TEXT, BYTES]);
    west.on("survey", (answer) => answer("west"));
    assert.deepEqual(await east.ask("survey", "red"), [["west"]]);
    const [addresses] = await east.ask("census", "red");
    assert.equal(addresses.length, 1);
    return addresses;
  });
}
