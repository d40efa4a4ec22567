// 100 bots trade coins and cross portals while nodes, services and the lines between them fail.
// CHAOS_FAULTS is the number of faults. CHAOS_SEED picks them and the bots' choices, but not the timing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { seeded } from "./support/random.mjs";
import { COINS, MAPS, play } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { Trader } from "./support/trader.mjs";
import { until } from "./support/wait.mjs";

const FAULTS = Number(process.env.CHAOS_FAULTS ?? 10);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const BOTS = 100;
const CHECK_EVERY = 2; // faults

test(`${FAULTS} faults with seed ${SEED} lose no item, no character and no change`, async (t) => {
  const random = seeded(SEED);
  const postgres = await startPostgres();
  t.after(() => postgres.stop());
  const cluster = await startCluster(t, postgres, 3, { "room-size": 25 }, { relayed: true });
  const { database, nodes, redis } = cluster;

  const evicted = (node) => until(async () => (await database.rows(`SELECT FROM nodes WHERE id = '${node.id}'`)).length === 0);
  async function restart(service) {
    await service.stop();
    await sleep(random(2000));
    await service.start();
  }
  /** Silences some of a node's lines until it has found that out, and a while longer. */
  async function partition(node, ...names) {
    for (const name of names) node.lines[name].silence();
    await until(async () => (await node.metric("cut_off")) === 1);
    await sleep(random(1500));
    for (const name of names) node.lines[name].heal();
  }
  const faults = {
    async kill(node) {
      await node.stop("SIGKILL");
      const gone = evicted({ id: node.id });
      await sleep(random(3000));
      await Promise.all([node.start(), gone]);
    },
    async stop(node) {
      assert.equal(await node.stop(), 0);
      await node.start();
    },
    async "short freeze"(node) {
      node.freeze();
      await sleep(random(2500));
      node.thaw();
    },
    async "long freeze"(node) {
      node.freeze();
      await evicted(node);
      await sleep(random(2000));
      node.thaw();
    },
    "partition from PostgreSQL": (node) => partition(node, "database"),
    "partition from Redis": (node) => partition(node, "redis"),
    "partition from both": (node) => partition(node, "database", "redis"),
    async delay({ lines }) {
      for (const line of Object.values(lines)) line.delay = 20 + random(200);
      await sleep(2000 + random(1000));
      for (const line of Object.values(lines)) line.delay = 0;
    },
    "restart of Redis": () => restart(redis),
    "restart of PostgreSQL": () => restart(postgres),
  };

  const url = cluster.roundRobin();
  const bots = await Promise.all(Array.from({ length: BOTS }, async (_, i) => {
    const [name, own] = [`bot${i}`, seeded(random(2 ** 32))];
    return new Trader(name, await play(t, url, { name, map: MAPS[i % MAPS.length] }), own);
  }));
  let [playing, turn] = [true, 0];
  const acting = setInterval(() => {
    for (let i = 0; playing && i < BOTS / 10; i++) bots[turn++ % BOTS].act();
  }, 30);
  t.after(() => clearInterval(acting));

  const readCharacters = () => database.rows(`
    SELECT traits::json->>'name' AS name, split_part(room, '#', 1) AS map, (SELECT count(*) FROM carried_items WHERE character_id = id) AS coins
    FROM characters ORDER BY 1`);

  async function checkEverything() {
    playing = false;
    // A save that was under way is told to a bot's neighbours too, so go on until a whole round changes nothing.
    const view = () => JSON.stringify(bots.map(({ player }) => [player.mapInits, [...player.inventory], [...player.entities.keys()]]));
    for (let before; before !== view(); ) {
      before = view();
      await Promise.all([...bots.map((bot) => bot.halt()), sleep(300)]);
    }
    await Promise.all(bots.map((bot) => bot.checkMirror()));
    const told = bots.map(({ name, player }) => ({ name, map: player.map.name, coins: player.inventory.size }));
    assert.deepEqual(await readCharacters(), told.sort((a, b) => (a.name < b.name ? -1 : 1)));
    for (const { player } of bots) {
      for (const { type, name } of player.entities.values()) {
        if (type === "player") assert.equal(told.find((bot) => bot.name === name).map, player.map.name, `${name} is in two places`);
      }
    }
    playing = true;
  }

  let deck = [];
  for (let dealt = 1; dealt <= FAULTS; dealt++) {
    if (deck.length === 0) deck = Object.keys(faults); // so that even a short run has every kind
    const [[name], victim] = [deck.splice(random(deck.length), 1), random(nodes.length)];
    await sleep(500 + random(1000));
    t.diagnostic(`${dealt}: ${name}${faults[name].length ? ` of node ${victim}` : ""}`);
    await faults[name](nodes[victim]);
    await cluster.ready();
    assert.equal(await cluster.coins(), COINS);
    if (dealt % CHECK_EVERY === 0 || dealt === FAULTS) {
      await sleep(1000);
      await checkEverything();
    }
    assert.deepEqual(bots.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`)), []);
  }

  for (const action of ["pickUp", "drop", "portal"]) {
    const count = bots.reduce((sum, { done }) => sum + done[action], 0);
    t.diagnostic(`${action}: ${count}`);
    assert.ok(count > 0, `no bot got a ${action} done`);
  }
});
