// Redis and PostgreSQL go away and come back.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { COINS, SPAWN, firstSlot, give, isAt, names, play, seen, take, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres();
after(() => postgres.stop());

const LEASE = 4000;
const ASIDE = { x: SPAWN.x + 1, y: SPAWN.y + 1 };

/** Starts two nodes, with a player on the room's node and one on the other. */
async function startTown(t) {
  const cluster = await startCluster(t, postgres, 2);
  await play(t, cluster.nodes[0].url, { name: "first" });
  const owner = await cluster.owner("town");
  return { cluster, owner, near: await play(t, owner.node.url, { name: "near" }), far: await play(t, owner.others[0].url, { name: "far" }) };
}

async function allSay(nodes, readiness, log) {
  for (const node of nodes) {
    await until(async () => (await node.readiness()) === readiness);
    await node.logged(log);
  }
}

test("while Redis is down, a room's own node plays on; afterwards all do", async (t) => {
  const { cluster, near, far } = await startTown(t);
  await cluster.redis.stop();
  await allSay(cluster.nodes, "503 the connection to Redis is failing", /Redis is failing/);
  await take(near);
  await walk(near, ASIDE);
  await cluster.nodes[0].logged(/a node is silent/);

  await cluster.redis.start();
  await allSay(cluster.nodes, "200 ok", /Redis works again/);
  await until(() => seen(far, "player").some((player) => isAt(player, ASIDE)));
  await walk(far, ASIDE);
  assert.deepEqual([names(far), near.drops, far.drops], [["far", "first", "near"], 0, 0]);
  for (const node of cluster.nodes) assert.doesNotMatch(node.process.output.stderr, /^redis: /m, "the library wrote past our log");
});

test("while PostgreSQL is down, rooms tick and items are refused; afterwards owners have time to renew", async (t) => {
  const { cluster, owner, near, far } = await startTown(t);
  await take(far);
  await sleep(LEASE); // so that the other node has been up for long enough to evict
  await postgres.stop();
  const leasesEnded = sleep(LEASE);
  let latecomer;
  try {
    await allSay(cluster.nodes, "503 the database is failing", /the database is failing/);
    await Promise.all([walk(near, ASIDE), walk(far, ASIDE)]);
    let refusal;
    far.on("refused", ({ action, reason }) => (refusal = `${action} ${reason}`));
    far.drop(firstSlot(far), 1);
    assert.equal(await until(() => refusal), "drop unavailable");
    latecomer = play(t, owner.node.url, { name: "late" });
    await leasesEnded;
    owner.node.freeze(); // the other is the first to find the database back, with the owner's lease run out
  } finally {
    await postgres.start();
  }
  await owner.others[0].logged(/the database works again/);
  await sleep(600);
  owner.node.thaw();

  await allSay(cluster.nodes, "200 ok", /the database works again/);
  await give(far);
  assert.deepEqual(names(await latecomer), ["far", "first", "late", "near"]);
  assert.deepEqual([await cluster.owner("town"), near.drops, far.drops], [owner, 0, 0]);
  assert.equal(await cluster.coins(), COINS);
});
