// Broadcasts between nodes, beside the real Node packages and a real Redis.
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
import { startRedisCluster, startSentinel, startValkey } from "./support/redis.mjs";
import { connect, serve } from "./support/server-process.mjs";
import { build, folder, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const program = build("./server/internal/echo");
const bytes = Buffer.from([0, 255]);
const timeout = 120_000;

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
