// Nodes that are killed or frozen.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { COINS, MAPS, SPAWN, coinAt, give, insist, names, play, roundTrip, seen, take, travel, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres();
after(() => postgres.stop());

const FIRST_COIN = { x: SPAWN.x + 1, y: SPAWN.y };

test("after kill -9, a room runs elsewhere from its checkpoint, with every acknowledged item change", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  const stranded = await play(t, cluster.roundRobin(), { name: "stranded" });
  const { node, others: [heir] } = await cluster.owner("town");
  const ada = await play(t, heir.url, { name: "Ada" });
  ada.use(seen(ada, "usable")[0].id);
  await until(async () => (await cluster.database.rows(`SELECT FROM rooms WHERE checkpoint LIKE '%"state":1%'`)).length);
  await take(ada);
  await give(ada);
  await walk(ada, FIRST_COIN);
  await take(ada, { x: FIRST_COIN.x + 1, y: FIRST_COIN.y });
  const items = () => seen(ada, "item").map(({ x, y }) => `${x},${y}`).sort();
  await roundTrip(ada);
  const before = items();

  await node.stop("SIGKILL");
  await Promise.all([roundTrip(ada), roundTrip(stranded)]);
  assert.equal((await cluster.owner("town")).node, heir);
  assert.deepEqual([items(), ada.inventory.size, seen(ada, "usable")[0].state], [before, 1, 1]);
  assert.deepEqual([names(ada), ada.drops], [["Ada", "stranded"], 0]);
  assert.equal(await cluster.coins(), COINS);
});

test("a short freeze loses nothing, and a node frozen past its lease cannot write", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  await play(t, cluster.nodes[0].url, { name: "first" });
  const { node, epoch, others: [heir] } = await cluster.owner("town");
  const [near, far] = [await play(t, node.url, { name: "near" }), await play(t, heir.url, { name: "far" })];
  const secondCoin = { x: FIRST_COIN.x + 1, y: FIRST_COIN.y };
  await Promise.all([walk(near, FIRST_COIN), walk(far, FIRST_COIN)]);

  node.freeze();
  near.pickUp(coinAt(near, FIRST_COIN).id);
  await sleep(1500); // longer than a node is waited for once its connections have closed
  node.thaw();
  await until(() => near.inventory.size === 1 && !coinAt(far, FIRST_COIN));
  assert.deepEqual(await cluster.owner("town"), { node, epoch, others: [heir] });

  // Both owners hand out the same coin.
  node.freeze();
  near.pickUp(coinAt(near, secondCoin).id);
  await roundTrip(far);
  await walk(far, FIRST_COIN);
  await take(far, secondCoin);
  let most = 0;
  near.on("belongings", () => (most = Math.max(most, near.inventory.size)));
  node.thaw();
  await node.logged(/has lost the room/);
  await node.logged(/joined again/);
  await roundTrip(near);

  assert.equal((await cluster.owner("town")).node, heir);
  assert.deepEqual([most, far.inventory.size, coinAt(near, secondCoin), near.drops, far.drops], [1, 1, undefined, 0, 0]);
  assert.deepEqual(names(near), ["far", "first", "near"]);
  assert.equal(await cluster.coins(), COINS);
});

// Every commit is slow, and that of a step waits for as long as the table `held` names it.
const SLOW_DATABASE = `
  CREATE TABLE held (step text);
  CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_sleep(0.03);
    WHILE EXISTS (SELECT FROM held WHERE step = TG_NAME) LOOP
      PERFORM pg_advisory_xact_lock_shared(0), pg_sleep(0.01);
    END LOOP;
    RETURN NULL;
  END $$;
  ${Object.entries({
    "picking up": ["INSERT ON spent_origins", "true"],
    "leaving": ["UPDATE ON characters", "OLD.room IS NOT NULL AND NEW.room IS NULL"],
    "taking a seat": ["UPDATE ON characters", "OLD.room IS NULL AND NEW.room IS NOT NULL"],
    "entering": ["UPDATE ON characters", "OLD.seat_expires IS NOT NULL AND NEW.seat_expires IS NULL"],
  }).map(([step, [event, condition]]) =>
    `CREATE CONSTRAINT TRIGGER "${step}" AFTER ${event} INITIALLY DEFERRED FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION hold();`).join("\n")}`;

test("one player and one item, whichever step of a pick-up and a portal its node dies in", async (t) => {
  const cluster = await startCluster(t, postgres, 3);
  const { database } = cluster;
  await database.run(SLOW_DATABASE);
  const ada = await play(t, cluster.roundRobin(), { name: "Ada" });
  let coins = 0;

  /** Kills the node whose commit of a step is under way. */
  async function killDuring(step, committed) {
    const { pid, name } = await until(async () => (await database.rows(`
      SELECT pid, application_name AS name FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND mode = 'ShareLock'`))[0]);
    const node = cluster.nodes.find(({ id }) => name.endsWith(id));
    await node.stop("SIGKILL");
    if (!committed) await database.run(`SELECT pg_terminate_backend(${pid}, 30000)`);
    await database.run(`DELETE FROM held WHERE step = '${step}'`);
    await database.run(`DELETE FROM nodes WHERE id = '${node.id}'`); // spares the wait for its lease
    await node.start();
  }

  for (const step of ["picking up", "leaving", "taking a seat", "entering"]) {
    for (const committed of [true, false]) {
      await t.test(`${step}, ${committed ? "committed but never answered" : "rolled back"}`, async () => {
        const tile = seen(ada, "item").reduce((a, b) => (a.x < b.x ? a : b));
        const from = ada.map.name;
        await walk(ada, tile);
        await database.run(`INSERT INTO held VALUES ('${step}')`);
        const killed = killDuring(step, committed);
        coins++;
        await insist(() => ada.pickUp(tile.id), () => ada.inventory.size === coins);
        await Promise.all([killed, travel(ada)]);
        await roundTrip(ada);

        assert.notEqual(ada.map.name, from);
        assert.deepEqual([names(ada), ada.inventory.size], [["Ada"], coins]);
        assert.deepEqual(await database.rows("SELECT room, (SELECT sum(count) FROM carried_items) AS coins FROM characters"), [{ room: `${ada.map.name}#1`, coins }]);
        assert.equal(await cluster.coins(), COINS);
      });
    }
  }

  // No room that it passed through has kept a copy of it.
  const visitor = await play(t, cluster.nodes[0].url, { name: "visitor", map: ada.map.name });
  for (let i = 1; i < MAPS.length; i++) {
    await travel(visitor);
    assert.deepEqual(names(visitor), ["visitor"]);
  }
});
