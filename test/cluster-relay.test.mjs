// Any node takes any client.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Emitter } from "@socket.io/redis-emitter";
import { createClient } from "redis";
import { startCluster } from "./support/cluster.mjs";
import { COINS, DOOR, SPAWN, names, play, roundTrip, seen, take, travel, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres();
after(() => postgres.stop());

const redisClient = (cluster) => createClient({ url: cluster.redis.url, socket: { reconnectStrategy: false } }).on("error", () => {}).connect();

test("100 clients that enter a cold map through three nodes at once share one instance", async (t) => {
  const cluster = await startCluster(t, postgres, 3);
  const url = cluster.roundRobin();
  const players = await Promise.all(Array.from({ length: 100 }, (_, i) => play(t, url(), { name: `p${i}` })));
  await until(() => players.every((player) => new Set(names(player)).size === 100));
  assert.deepEqual(await cluster.database.rows("SELECT name FROM rooms"), [{ name: "town#1" }]);

  assert.deepEqual(names(await play(t, url(), { name: "one too many" })), ["one too many"]);
});

test("a portal to another node's map keeps the connection and the inventory", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  const stayer = await play(t, cluster.nodes[0].url, { name: "stayer" });
  const town = await cluster.owner("town");
  const ada = await play(t, town.node.url, { name: "Ada" });
  await take(ada);
  await travel(ada);
  assert.equal((await cluster.owner("cave")).node, town.others[0], "the new room went to the idle node");
  assert.deepEqual([ada.map.name, ada.inventory.size, ada.drops], ["cave", 1, 0]);
  await take(ada);
  await until(() => names(stayer).length === 1);
  assert.equal(await cluster.coins(), COINS);
});

test("a login on another node replaces the first", async (t) => {
  const { nodes } = await startCluster(t, postgres, 2);
  let player = await play(t, nodes[0].url, { name: "Ada" });
  for (const node of [nodes[1], nodes[0]]) {
    let reason;
    player.on("close", (given) => (reason = given));
    player = await play(t, node.url, { token: player.token });
    assert.equal(await until(() => reason), "replaced");
    assert.deepEqual(names(player), ["Ada"]);
  }
});

test("a room sends another node one message a tick, however many players it has there", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  await play(t, cluster.nodes[0].url);
  const { others: [relay] } = await cluster.owner("town");
  const players = await Promise.all(Array.from({ length: 20 }, () => play(t, relay.url)));
  let messages = 0;
  await (await redisClient(cluster)).subscribe(`tilewire:node:${relay.id}`, (message) => (messages += Number(message !== "")));
  const began = Date.now();
  await Promise.all(players.map((player) => walk(player, { x: SPAWN.x + 8, y: SPAWN.y })));
  const ticksAtMost = Math.ceil((Date.now() - began) / 50) + 2;
  assert.ok(messages > 0 && messages <= ticksAtMost, `${messages} messages in ${ticksAtMost} ticks`);
});

test("the loss of a room's last message before it falls silent is mended by a map init", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  await play(t, cluster.nodes[0].url);
  const { node, others } = await cluster.owner("town");
  const [near, far] = [await play(t, node.url), await play(t, others[0].url)];
  const door = (player) => seen(player, "usable").find(({ x }) => x === DOOR.x);
  await Promise.all([roundTrip(near), roundTrip(far)]);
  const [redis, mapInits] = [await redisClient(cluster), far.mapInits];

  await redis.aclSetUser("default", "-publish");
  near.use(door(near).id);
  await until(async () => door(near).state === 1 && (await redis.aclLog()).length > 0);
  await roundTrip(near);
  assert.equal(door(far).state, 0);
  await redis.aclSetUser("default", "+publish");

  await until(() => door(far).state === 1);
  assert.deepEqual([far.mapInits > mapInits, far.drops], [true, 0]);
});

test("a request on the wrong node reaches its session, and never an unknown node", async (t) => {
  const origin = "https://game.example";
  const { nodes: [home, wrong] } = await startCluster(t, postgres, 2, { origins: origin });
  const ask = (node, sid, options) =>
    fetch(`${node.url}/socket.io/?EIO=4&transport=polling${sid ? `&sid=${sid}` : ""}`, { headers: { origin, connection: "close" }, ...options });
  const { sid } = JSON.parse((await (await ask(home)).text()).slice(1));

  assert.equal((await ask(wrong, sid, { method: "POST", body: "40" })).status, 200);
  const poll = await ask(wrong, sid);
  assert.match(await poll.text(), /^40\{"sid"/);
  assert.equal(poll.headers.get("access-control-allow-origin"), origin);
  const native = { origin: `${wrong.url}/` }; // its own origin, as React Native writes it
  assert.equal((await ask(wrong, sid, { method: "POST", body: '42["hello"]', headers: native })).status, 200);
  assert.equal((await ask(wrong, sid, { headers: { origin: "https://other.example" } })).status, 403);
  for (const madeUp of ["x", "nosuchnodeatall", new URL(home.url).host]) assert.equal((await ask(wrong, madeUp)).status, 400);

  // Until its lease ends, the dead node's address is also its successor's.
  await home.stop("SIGKILL");
  await home.start();
  for (const node of [home, wrong]) assert.equal((await ask(node, sid)).status, 400);
});

test("@socket.io/redis-emitter reaches the players of every node", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  const hearers = new Set();
  for (const node of cluster.nodes) (await new StockPlayer(t, node.url).join()).socket.on("news", (text) => hearers.add(`${text} ${node.id}`));
  const redis = await redisClient(cluster);
  await until(() => new Emitter(redis).emit("news", "hello") && hearers.size === 2);
  await redis.quit();
  assert.deepEqual(hearers, new Set(cluster.nodes.map(({ id }) => `hello ${id}`)));
});
