// Broadcasts and requests between nodes, beside the real Node packages and a real Redis.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { test } from "node:test";
import { createAdapter } from "@socket.io/redis-adapter";
import { Emitter } from "@socket.io/redis-emitter";
import { createClient } from "redis";
import { Server } from "socket.io";
import io from "socket.io-client";
import parser from "socket.io-msgpack-parser";
import { startRedisCluster, startSentinel, startValkey } from "./support/redis.mjs";
import { connect, serve } from "./support/server-process.mjs";
import { build, folder, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const program = build("./server/internal/echo");
const bytes = Buffer.from([0, 255]);
const timeout = 120_000;
const answerTimeout = 12_000; // the adapter keeps this process alive that long, even once it has every answer

/** Starts Redis on a socket file, which no other test can take while it restarts. */
async function startRedis(t, file) {
  const redis = start("redis-server", ["--port", "0", "--unixsocket", file, "--save", "", "--dir", path.dirname(file)]);
  t.after(() => redis.stop());
  await redis.logged(/ready to accept/i);
  return redis;
}

/** Starts one of our nodes, with a socket in the room "red". */
async function startNode(t, url, prefix = "") {
  const node = await serve(program, ["-redis", url, "-redis-prefix", prefix]);
  t.after(() => node.stop("SIGKILL"));
  await node.logged(/cross nodes/);
  const socket = connect(t, io, node.url);
  await socket.ask("join", "red");
  return { node, socket };
}

const redisClient = (address) => createClient({ socket: { ...address, reconnectStrategy: false } }).on("error", () => {}).connect();

async function startCluster(t, prefixes = ["", ""]) {
  const file = path.join(folder(), "redis.sock");
  const redis = await startRedis(t, file);
  const all = await Promise.all(prefixes.map((prefix) => startNode(t, `unix://${file}`, prefix)));
  return { file, redis, nodes: all.map(({ node }) => node), sockets: all.map(({ socket }) => socket), client: () => redisClient({ path: file }) };
}

/** Starts a Node server with the adapter, and returns it with a socket in the room "red". */
async function startAdapter(t, client, options) {
  const web = createServer().listen(0, "127.0.0.1");
  t.after(() => web.close().closeAllConnections());
  await once(web, "listening");
  const [publisher, subscriber] = [await client(), await client()];
  const node = new Server(web, { adapter: createAdapter(publisher, subscriber, options) });
  await subscriber.ping(); // answered after the adapter's subscriptions
  node.on("connection", (socket) => socket.join("red"));
  const guest = connect(t, io, `http://127.0.0.1:${web.address().port}`);
  await guest.next("(connect)");
  return { node, guest, publisher };
}

test("a broadcast reaches a room on every node, once", { timeout }, async (t) => {
  const { sockets: [ada, bob] } = await startCluster(t);
  ada.emit("shout", "blue", "not for red");
  ada.emit("shout", "red", { text: "é🎮", bytes, n: [1, 2.5] });
  ada.emit("announce", "all");
  assert.deepEqual(await bob.next("news"), [{ text: "é🎮", bytes, n: [1, 2.5] }]);
  assert.deepEqual(await bob.next("news"), ["all"]);
  bob.emit("shout", "red", "back");
  assert.deepEqual([await ada.next("news"), await ada.next("news")], [["all"], ["back"]]);
});

test("@socket.io/redis-emitter reaches our sockets", { timeout }, async (t) => {
  const { nodes, sockets: [ada, bob], client } = await startCluster(t);
  const custom = connect(t, io, `${nodes[0].url}/custom`);
  await custom.next("auth");
  const publisher = await client();
  const emitter = new Emitter(publisher);
  await publisher.publish("socket.io#/#", "not a broadcast");
  emitter.to("red").except(ada.id).emit("news", { when: new Date(1e12 + 5), gone: undefined, big: 2 ** 40, bytes }, undefined);
  emitter.of("/custom").emit("news", "custom");
  emitter.to(ada.id).emit("news", "ada");
  assert.deepEqual(await bob.next("news"), [{ when: "2001-09-09T01:46:40.005Z", big: 2 ** 40, bytes }, null]);
  assert.deepEqual(await custom.next("news"), ["custom"]);
  assert.deepEqual(await ada.next("news"), ["ada"]);
});

test("a Node server with @socket.io/redis-adapter shares rooms with ours", { timeout }, async (t) => {
  const { sockets: [ada], client } = await startCluster(t);
  const { node, guest } = await startAdapter(t, client);
  ada.emit("shout", "red", { bytes }, 1.5);
  assert.deepEqual(await guest.next("news"), [{ bytes }, 1.5]);
  node.to("red").emit("news", "from Node", bytes);
  assert.deepEqual(await ada.next("news"), ["from Node", bytes]);
});

test("an object keeps the order of its keys, to Node and from it", { timeout }, async (t) => {
  const { sockets: [ada, bob], client } = await startCluster(t);
  const { node, guest, publisher } = await startAdapter(t, client);
  const scores = { zed: 9, amy: { y: 1, x: 2 }, bob: [{ b: 1, a: 2 }] };
  for (const send of [() => ada.emit("relay", scores), () => node.emit("news", scores), () => new Emitter(publisher).emit("news", scores)]) {
    send();
    for (const socket of [ada, bob, guest]) assert.equal(JSON.stringify(await socket.next("news")), JSON.stringify([scores]));
  }
});

/** Waits until Node counts that many servers in a namespace. */
const counted = (namespace, servers) => until(async () => (await namespace.adapter.serverCount()) === servers);

/** Starts two of our nodes and a Node server, each with a socket in the room "red". */
async function startMixed(t, options) {
  const cluster = await startCluster(t);
  const adapter = await startAdapter(t, cluster.client, { requestsTimeout: timeout, ...options });
  await counted(adapter.node.of("/"), 3);
  return { ...cluster, ...adapter };
}

const idsOf = (sockets) => sockets.map(({ id }) => id).sort();

test("a broadcast from Node gathers the answers of our sockets", { timeout }, async (t) => {
  const { node, guest, nodes, sockets: [ada, bob] } = await startMixed(t, { publishOnSpecificResponseChannel: true });
  const packed = connect(t, io, nodes[0].url, { parser });
  await packed.ask("join", "red");
  for (const [i, socket] of [ada, bob, guest, packed].entries()) socket.on("poll", (data, answer) => answer({ z: i, data }, "surplus"));
  const answers = await node.to("red").except(bob.id).timeout(answerTimeout).emitWithAck("poll", bytes);
  assert.deepEqual(answers.sort((a, b) => a.z - b.z), [0, 2, 3].map((z) => ({ z, data: bytes })));
  assert.equal(JSON.stringify(await node.to(bob.id).timeout(answerTimeout).emitWithAck("poll", "é")), '[{"z":1,"data":"é"}]');
  assert.deepEqual(await node.to("nobody").timeout(answerTimeout).emitWithAck("poll", 1), []);
  ada.on("nod", (answer) => answer());
  assert.deepEqual(await node.to(ada.id).timeout(answerTimeout).emitWithAck("nod"), [undefined]);
  await assert.rejects(node.to([ada.id, bob.id]).timeout(200).emitWithAck("nod"), /timed out/);
});

test("fetchSockets and allRooms see our sockets", { timeout }, async (t) => {
  const { node, guest, nodes, publisher, sockets: [ada, bob] } = await startMixed(t);
  const began = Date.now();
  const eve = connect(t, io, `${nodes[1].url}?a=1`, { auth: { token: "t" }, extraHeaders: { "X-Team": "blue" } });
  await eve.ask("join", "7");
  await eve.ask("keep", { user: 5 });
  assert.deepEqual(idsOf(await node.fetchSockets()), idsOf([ada, bob, guest, eve]));
  assert.deepEqual(idsOf(await node.in("red").except(ada.id).fetchSockets()), idsOf([bob, guest]));
  assert.deepEqual((await node.in(ada.id).fetchSockets())[0].data, {});
  assert.deepEqual(await node.of("/").adapter.allRooms(), new Set(["red", "7", ...idsOf([ada, bob, guest, eve])]));

  const [remote] = await node.in(7).fetchSockets();
  const { handshake } = remote;
  assert.deepEqual([remote.id, remote.rooms, remote.data], [eve.id, new Set([eve.id, "7"]), { user: 5 }]);
  assert.deepEqual([handshake.auth, handshake.query.a, handshake.headers["x-team"], handshake.address], [{ token: "t" }, "1", "blue", "127.0.0.1"]);
  assert.deepEqual(Object.keys(handshake), Object.keys(node.of("/").sockets.get(guest.id).handshake));
  assert.ok(handshake.issued >= began && handshake.issued - Date.parse(handshake.time) < 1000);
  eve.on("ping?", (answer) => answer("pong"));
  assert.equal(await remote.timeout(answerTimeout).emitWithAck("ping?"), "pong");

  const replies = [];
  const listener = await publisher.duplicate().on("error", () => {}).connect();
  await listener.subscribe("socket.io-response#/#", (text) => replies.push(JSON.parse(text)));
  await publisher.publish("socket.io-request#/#", JSON.stringify({ type: 0, requestId: "allSockets", rooms: ["7"] }));
  await until(() => replies.length === 3);
  assert.deepEqual(replies.flatMap(({ sockets }) => sockets), [eve.id]);
});

for (const from of ["the adapter", "the emitter"]) {
  test(`socketsJoin, socketsLeave and disconnectSockets work from ${from}`, { timeout }, async (t) => {
    const { node, nodes, publisher, sockets: [ada, bob] } = await startMixed(t);
    const all = from === "the adapter" ? node : new Emitter(publisher);
    all.in("red").except(bob.id).socketsJoin(["blue", "green"]);
    all.to("blue").emit("news", "blue");
    all.in("green").socketsLeave("blue");
    all.to("blue").emit("news", "nobody");
    all.emit("news", "all");
    assert.deepEqual([await ada.next("news"), await ada.next("news"), await bob.next("news")], [["blue"], ["all"], ["all"]]);

    const [adaCustom, bobCustom] = [ada, bob].map((socket) => socket.io.socket("/custom"));
    t.after(() => [adaCustom, bobCustom].forEach((socket) => socket.close()));
    await Promise.all([adaCustom, bobCustom].map((socket) => socket.emitWithAck("whoami")));
    await publisher.publish("socket.io-request#/#", JSON.stringify({ type: 4, sid: bob.id }));
    await nodes[1].logged(/ignored a request.*selects no sockets/);
    all.in("green").disconnectSockets();
    assert.equal((await ada.next("(disconnect)"))[0], "io server disconnect");
    assert.deepEqual([await adaCustom.emitWithAck("whoami"), await bob.ask("whoami")], [adaCustom.id, [bob.id]]);
    const gone = once(bobCustom, "disconnect");
    all.in(bob.id).disconnectSockets(true);
    assert.deepEqual([(await bob.next("(disconnect)"))[0], (await gone)[0]], ["io server disconnect", "io server disconnect"]);
  });
}

test("serverSideEmit is answered, and Node counts the nodes that have a namespace", { timeout }, async (t) => {
  const { node, nodes, publisher } = await startMixed(t);
  assert.deepEqual(await node.serverSideEmitWithAck("double", 21), [42, 42]);
  assert.deepEqual(await node.serverSideEmitWithAck("double", "no number"), [undefined, undefined]);
  assert.deepEqual(await node.serverSideEmitWithAck("unheard"), [undefined, undefined]);
  await nodes[0].logged(/does not fit[^]*unheard.*OnServerSideEmit/);

  const later = node.of("/later");
  await counted(later, 1);
  new Emitter(publisher).serverSideEmit("open", "/later");
  await counted(later, 3);
  const visitor = connect(t, io, `${nodes[0].url}/later`);
  await until(async () => (await later.fetchSockets()).some(({ id }) => id === visitor.id));
  await nodes[0].logged(/OnFetchSockets/);
  node.serverSideEmit("delete", "/later");
  await counted(later, 1);
});

test("a prefix is the adapter's key, and keeps games on one Redis apart", { timeout }, async (t) => {
  const prefixes = ["chess", "chess2", "ch*", ""];
  const { sockets: [ada, ...strangers], client } = await startCluster(t, prefixes);
  const { node, guest, publisher } = await startAdapter(t, client, { key: "chess" });
  for (const stranger of strangers) {
    stranger.emit("announce", "another game");
    await stranger.next("news");
  }
  ada.emit("shout", "red", "from Go");
  assert.deepEqual(await guest.next("news"), ["from Go"]);
  node.to("red").emit("news", "from Node");
  assert.deepEqual(await ada.next("news"), ["from Node"]);
  await counted(node.of("/"), 2);
  assert.deepEqual(idsOf(await node.fetchSockets()), idsOf([ada, guest]));

  for (const key of prefixes) new Emitter(publisher, key ? { key } : {}).emit("news", `only ${key}`);
  for (const [i, socket] of [ada, ...strangers].entries()) assert.deepEqual(await socket.next("news"), [`only ${prefixes[i]}`]);
  await publisher.ping();
});

for (const [name, startService] of Object.entries({ Valkey: startValkey, Sentinel: startSentinel, "Redis Cluster": startRedisCluster })) {
  test(`the adapter and the emitter share rooms with ours on ${name}`, { timeout }, async (t) => {
    const redis = await startService();
    t.after(() => redis.stop());
    const { socket: ada } = await startNode(t, redis.url);
    await redis.failover?.();
    const client = () => redisClient({ host: "127.0.0.1", port: redis.port });
    const { node, guest, publisher } = await startAdapter(t, client);
    const emitter = new Emitter(publisher);
    const heard = new Set();
    for (const socket of [ada, guest]) socket.on("news", (text) => heard.add(text));
    await until(() => {
      ada.emit("shout", guest.id, "from Go");
      node.to(ada.id).emit("news", "from Node");
      emitter.to(ada.id).emit("news", "from the emitter");
      return heard.size === 3;
    });
    await until(() => (emitter.in(ada.id).disconnectSockets(), ada.disconnected));
    await publisher.ping(); // a command that is under way when Redis stops would fail the test
  });
}

test("nodes play on while Redis is away, and recover", { timeout }, async (t) => {
  const { file, redis, nodes, sockets: [ada, bob] } = await startCluster(t);
  await redis.stop();
  await Promise.all(nodes.map((node) => node.logged(/Redis is away/)));
  ada.emit("announce", "meanwhile");
  assert.deepEqual(await ada.next("news"), ["meanwhile"]);
  await nodes[0].logged(/did not reach Redis/);

  await startRedis(t, file);
  await Promise.all(nodes.map((node) => node.logged(/Redis is away[^]*cross nodes/)));
  const repeat = setInterval(() => ada.emit("announce", "again"), 50);
  t.after(() => clearInterval(repeat));
  assert.deepEqual(await bob.next("news"), ["again"]);
  assert.equal(await nodes[1].stop(), 0);
});
