// Lines that fall silent or are slow: those of one node, and those of all.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { COINS, SPAWN, give, isAt, mill, names, play, roundTrip, seen, take, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres({ args: ["-F", "-N", 300] });
after(() => postgres.stop());

const LEASE = 4000;
const ASIDE = { x: SPAWN.x + 1, y: SPAWN.y + 1 };
const DATABASE_FAILING = 'service_failing{service="database"}';
const REDIS_FAILING = 'service_failing{service="redis"}';
const BOTH_FAILING = "503 the database is failing\nthe connection to Redis is failing";

/** Starts two nodes. `near` has a coin and is connected to the town's node; `far` is connected to the other. */
async function startTown(t, flags) {
  const cluster = await startCluster(t, postgres, 1, flags, { relayed: true });
  const near = await play(t, cluster.firstThrough(cluster.nodes[0]), { name: "near" });
  const [{ node, epoch }, other] = await Promise.all([cluster.owner("town"), cluster.add(), take(near)]);
  const far = await play(t, other.url, { name: "far" });
  return { cluster, node, epoch, other, near, far };
}

const gone = (cluster, node, map) => until(async () => (await cluster.owner(map)).node !== node);

/** Checks that both players are in one copy of the town, with all that they had. */
async function assertTogether({ cluster, near, far }) {
  await Promise.all([walk(near, ASIDE), roundTrip(far)]);
  await until(() => seen(far, "player").some((player) => isAt(player, ASIDE)));
  assert.deepEqual([names(near), near.inventory.size, far.drops], [["far", "near"], 1, 0]);
  await give(near);
  assert.equal(await cluster.coins(), COINS);
}

/** Checks that a node that was cut off has no room and no player, and is of use again once its lines are healed. */
async function assertReturns(t, { cluster, node }, lines) {
  await until(async () => (await node.metric("rooms")) + (await node.metric("players")) === 0);
  for (const line of lines) line.heal();
  await node.says("200 ok", /no longer cut off/, { cut_off: 0, [DATABASE_FAILING]: 0, [REDIS_FAILING]: 0 });
  assert.deepEqual(names(await play(t, node.url, { name: "late" })), ["far", "late", "near"]);
  assert.equal(await cluster.coins(), COINS);
}

describe("silent lines", { concurrency: true }, () => {
  test("a node that alone has lost PostgreSQL gives its room up, and all players follow the new owner", async (t) => {
    const town = await startTown(t);
    const { cluster, node, other, near } = town;
    node.lines.database.silence();
    await node.says("503 the database is failing", /cut off from the database/, { cut_off: 1, [DATABASE_FAILING]: 1 });
    await gone(cluster, node, "town");
    await assertTogether(town);
    assert.ok((await cluster.owner("town")).epoch > town.epoch);
    assert.equal(await other.readiness(), "200 ok");
    await assertReturns(t, town, [node.lines.database]);

    await play(t, node.url, { token: near.token });
    assert.equal(await until(() => near.closed), "replaced");
  });

  test("a node that alone has lost Redis hands its room over, and is given no other", async (t) => {
    const town = await startTown(t);
    const { cluster, node, other } = town;
    node.lines.redis.silence();
    await node.says("503 the connection to Redis is failing", /alone is cut off from Redis/, { cut_off: 1, [REDIS_FAILING]: 1 });
    await gone(cluster, node, "town");
    await assertTogether(town);
    await play(t, other.url, { map: "cave" });
    assert.equal((await cluster.owner("cave")).node, other, "the idle node got the new room");
    await assertReturns(t, town, [node.lines.redis]);
  });

  test("a node that hears from nobody stops showing its room", async (t) => {
    const town = await startTown(t);
    const { cluster, node, other, near } = town;
    // Asks without pause, to show for how long the old copy of the room answers.
    const stayer = await play(t, node.url, { name: "stayer" });
    const asking = setInterval(() => stayer.moveTo(-1, -1), 50);
    t.after(() => clearInterval(asking));

    const lines = [...Object.values(node.lines), other.lines.peers];
    for (const line of lines) line.silence();
    await gone(cluster, node, "town");
    const firstAfter = stayer.moveTo(-1, -1) || Infinity;
    const answeredLate = [];
    stayer.on("refused", ({ sequence }) => sequence >= firstAfter && answeredLate.push(sequence));
    await node.says(BOTH_FAILING, /cut off from the database/, { cut_off: 1 });
    await until(() => stayer.drops > 0 && near.drops > 0);
    assert.deepEqual(answeredLate, []);

    stayer.close();
    (await play(t, other.url, { token: stayer.token })).close();
    await until(() => !names(town.far).includes("stayer"));
    await assertTogether(town);
    await assertReturns(t, town, lines);
  });

  test("while both services are away for all nodes, rooms tick on and stay where they are", async (t) => {
    const town = await startTown(t);
    const { cluster, node, epoch, near } = town;
    const lines = cluster.nodes.flatMap(({ lines }) => [lines.database, lines.redis]);
    for (const line of lines) line.silence();
    await sleep(2 * LEASE);
    for (const each of cluster.nodes) await each.says(BOTH_FAILING, /Redis is failing/, { cut_off: 0, [DATABASE_FAILING]: 1, [REDIS_FAILING]: 1 });
    await walk(near, { x: SPAWN.x + 2, y: SPAWN.y + 2 });
    await node.says(BOTH_FAILING, /save is overdue|the database is failing/, { unsaved_rooms: 1 });

    for (const line of lines) line.heal();
    await cluster.ready();
    await assertTogether(town);
    const now = await cluster.owner("town");
    assert.deepEqual([now.node.id, now.epoch, near.drops], [node.id, epoch, 0]);
  });
});

describe("crowds", { concurrency: true }, () => {
  test("players who wait for Redis put no load on the database", async (t) => {
    const { cluster, other, far } = await startTown(t, { grace: "10m" });
    const crowd = await Promise.all(Array.from({ length: 60 }, () => play(t, other.url)));
    // An idle node renews its lease four times a second, and reads the directory twice.
    const MOST_A_SECOND = 10;
    const [began, before] = [performance.now(), other.lines.database.requests];
    await cluster.redis.stop();
    await other.says("503 the connection to Redis is failing", /a node is silent/, { cut_off: 0, [REDIS_FAILING]: 1 });
    await sleep(LEASE);
    const [seconds, requests] = [(performance.now() - began) / 1000, other.lines.database.requests - before];
    assert.ok(requests > 0 && requests <= MOST_A_SECOND * seconds, `${requests} requests in ${seconds} s`);
    assert.ok((await other.metric("message_losses_total")) > 0);

    await cluster.redis.start();
    await Promise.all([far, ...crowd].map(roundTrip));
    assert.ok(crowd.every(({ drops }) => drops === 0));
  });

  test("with PostgreSQL 30 ms away, a room of 98 walkers stores items and checkpoints", async (t) => {
    const cluster = await startCluster(t, postgres, 1, {}, { relayed: true });
    const [node] = cluster.nodes;
    const [ada, ...crowd] = await Promise.all(Array.from({ length: 99 }, () => play(t, node.url)));
    node.lines.database.delay = 30;
    mill(t, crowd);
    await take(ada);
    const moved = `SELECT FROM rooms, json_array_elements(checkpoint::json->'entities') e WHERE e->'character' IS NOT NULL AND (e->'tile'->>'Y')::int > ${SPAWN.y}`;
    await until(async () => (await cluster.database.rows(moved)).length === crowd.length);
    await give(ada);
    assert.deepEqual([await node.readiness(), await node.metric("unsaved_rooms"), await cluster.coins()], ["200 ok", 0, COINS]);
  });
});
