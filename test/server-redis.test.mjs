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
import { connect, serve } from "./support/server-process.mjs";
import { build, folder, start } from "./support/tilewire.mjs";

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

async function startCluster(t) {
  const file = path.join(folder(), "redis.sock");
  const redis = await startRedis(t, file);
  const nodes = [];
  const sockets = [];
  for (let i = 0; i < 2; i++) {
    const node = await serve(program, ["-redis", `unix://${file}`]);
    t.after(() => node.stop("SIGKILL"));
    await node.logged(/cross nodes/);
    nodes.push(node);
    sockets.push(connect(t, io, node.url));
    await sockets[i].ask("join", "red");
  }
  const client = async () => {
    const connection = createClient({ socket: { path: file, reconnectStrategy: false } }).on("error", () => {});
    return connection.connect();
  };
  return { file, redis, nodes, sockets, client };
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
  const web = createServer().listen(0, "127.0.0.1");
  t.after(() => web.close().closeAllConnections());
  await once(web, "listening");
  const subscriber = await client();
  const node = new Server(web, { adapter: createAdapter(await client(), subscriber) });
  await subscriber.ping(); // answered after the adapter's subscriptions
  node.on("connection", (socket) => socket.join("red"));
  const guest = connect(t, io, `http://127.0.0.1:${web.address().port}`);
  await guest.next("(connect)");

  ada.emit("shout", "red", { bytes }, 1.5);
  assert.deepEqual(await guest.next("news"), [{ bytes }, 1.5]);
  node.to("red").emit("news", "from Node", bytes);
  assert.deepEqual(await ada.next("news"), ["from Node", bytes]);
});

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
