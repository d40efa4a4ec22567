// Nodes that stop when they are told to, and nodes with another game.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startCluster } from "./support/cluster.mjs";
import { otherDictionary } from "./support/game.mjs";
import { COINS, HEIGHT, MAPS, SPAWN, give, insist, isAt, mill, play, realm, roundTrip, seen, take, travel, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { build, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const moreRules = build("./test/support/rules");
const postgres = await startPostgres();
after(() => postgres.stop());

/** What a player sees of itself and of all that is not another player. */
const scene = (player) => ({
  inventory: [...player.inventory],
  entities: [...player.entities.values()]
    .filter((entity) => entity.type !== "player" || entity === player.self)
    .map(({ id, type, x, y, state, health }) => ({ id, type, x, y, state, health }))
    .sort((a, b) => a.id - b.id),
});

/** Opens the door, hurts the monster, keeps one coin and drops another. */
async function leaveMarks(player) {
  const [door, monster] = [() => seen(player, "usable")[0], () => seen(player, "monster")[0]];
  player.use(door().id);
  player.attack(monster().id);
  await until(() => door().state === 1 && monster().health < monster().maxHealth);
  await take(player);
  await walk(player, { x: SPAWN.x + 2, y: SPAWN.y });
  await take(player, player.self);
  await walk(player, { x: SPAWN.x + 2, y: SPAWN.y + 1 });
  await give(player);
  await roundTrip(player);
}

test("restarting the nodes one by one under load leaves everything as it was", async (t) => {
  const cluster = await startCluster(t, postgres, 3);
  const url = cluster.roundRobin();
  const keepers = await Promise.all(MAPS.map((map) => play(t, url, { map })));
  await Promise.all(keepers.map(leaveMarks));
  const before = keepers.map(scene);

  const crowd = await Promise.all(Array.from({ length: 30 }, (_, i) => play(t, url, { map: MAPS[i % MAPS.length] })));
  mill(t, crowd);

  for (const node of cluster.nodes) {
    assert.equal(await node.stop(), 0);
    await node.start();
    await Promise.all([...keepers, ...crowd].map(roundTrip));
    assert.deepEqual(keepers.map(scene), before);
  }
  assert.ok([...keepers, ...crowd].every(({ drops }) => drops > 0));
  assert.equal(await cluster.coins(), COINS);
});

test("a handover keeps walks under way, and the connections to other nodes", async (t) => {
  const cluster = await startCluster(t, postgres, 2);
  await play(t, cluster.nodes[0].url);
  const { node, others: [heir] } = await cluster.owner("town");
  const walker = await play(t, heir.url);
  const goal = { x: SPAWN.x + 20, y: HEIGHT - 1 };
  await insist(() => walker.moveTo(goal.x, goal.y), () => walker.self.destination);

  // The last save waits, so that the node can be seen to drain.
  await cluster.database.run(`
    CREATE TABLE gate AS SELECT 1;
    CREATE FUNCTION wait_at_gate() RETURNS trigger AS 'BEGIN WHILE EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN NULL; END' LANGUAGE plpgsql;
    CREATE TRIGGER slow AFTER UPDATE OF checkpoint ON rooms EXECUTE FUNCTION wait_at_gate()`);
  const stopped = node.stop();
  await until(async () => (await node.readiness()).startsWith("503 draining"));
  await cluster.database.run("DELETE FROM gate");
  assert.equal(await stopped, 0);

  await until(() => isAt(walker.self, goal) && walker.mapInits > 1);
  assert.deepEqual([(await cluster.owner("town")).node, walker.drops], [heir, 0]);
});

test("a token works on another node after every node has restarted", async (t) => {
  const { nodes } = await startCluster(t, postgres, 2);
  const ada = await play(t, nodes[0].url, { name: "Ada" });
  await take(ada);
  await walk(ada, { x: SPAWN.x + 2, y: SPAWN.y + 1 });
  assert.deepEqual(await Promise.all(nodes.map((node) => node.stop())), [0, 0]);
  ada.close();
  await Promise.all(nodes.map((node) => node.start()));

  const { self, inventory } = await play(t, nodes[1].url, { token: ada.token });
  assert.deepEqual([self.name, self.x, self.y, inventory.size], ["Ada", SPAWN.x + 2, SPAWN.y + 1, 1]);
});

test("another dictionary, price, tile and set of maps roll out one node at a time, with nobody stopped", async (t) => {
  const resources = (price) => ({ items: { 1: { name: "Coin", price } }, monsters: { 1: { name: "Snail", speed: 0.0001 } } });
  const IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="16"/>';
  const next = {
    binary: moreRules,
    game: realm({
      maps: ["town", "isle", "cave"], walls: 1, images: { isle: "sand.svg" },
      files: { "resources.json": resources(2), "network.json": otherDictionary, "maps/sand.svg": IMAGE },
    }),
  };
  const [OLD, NEW] = [{ price: 1, wall: false, waves: false }, { price: 2, wall: true, waves: true }];
  const cluster = await startCluster(t, postgres, 3, { game: realm({ files: { "resources.json": resources(1) } }), "start-map": "town" });
  const solitary = serve({ game: realm(), database: cluster.database.url }).then((server) => server.stop(), (error) => error.message);

  // Each map goes to a node of its own, and has a player through every node.
  const [players, homes] = [[], []];
  for (const map of MAPS) {
    for (const node of cluster.nodes) players.push(await play(t, cluster.firstThrough(node), { map }));
    homes.push((await cluster.owner(map)).node);
  }
  assert.equal(new Set(homes).size, MAPS.length);
  const [woodcutter] = players.splice(-1);
  await take(woodcutter);
  mill(t, players);

  const replaced = new Set();
  async function assertVersion(player) {
    await roundTrip(player);
    let [waves, heard] = [true, false];
    const stop = player.on("event", ({ source, text }) => (heard ||= source === player.self.id && text.endsWith("waves")));
    await insist(() => player.send("wave"), () => heard).catch((error) => {
      assert.match(error.message, /the server has no input "wave"/);
      waves = false;
    });
    stop();
    const { node } = await cluster.owner(player.map.name);
    assert.deepEqual({ price: player.resources.items[1].price, wall: player.map.isBlocked(0, 0), waves }, replaced.has(node) ? NEW : OLD, player.map.name);
  }
  async function replace(node) {
    assert.equal(await node.stop(), 0);
    await node.start(next);
    replaced.add(node);
    await Promise.all([woodcutter, ...players].map(assertVersion));
  }
  const [first, second, third] = homes;

  // The town moves twice: to an old node, and from that to the new one.
  await replace(first);
  const { node: interim } = await cluster.owner("town");
  await replace(interim);
  const last = interim === second ? third : second;
  assert.ok(replaced.has((await cluster.owner("town")).node));
  for (const node of cluster.nodes) {
    for (const map of ["town", "isle", "wood"]) {
      const visitor = await play(t, node.url, { map });
      assert.equal(visitor.map.name, map);
      await assertVersion(visitor);
      visitor.close();
    }
  }

  // Through the old node alone: from the old wood to the new town, and on to the isle.
  const traveller = await play(t, last.url, { map: "wood" });
  for (const map of ["town", "isle"]) {
    await travel(traveller);
    assert.equal(traveller.map.name, map);
    await assertVersion(traveller);
  }
  const image = await fetch(new URL(traveller.map.tilesets[0].image, last.url), { headers: { connection: "close" } });
  assert.equal(await image.text(), IMAGE);

  await replace(last);
  assert.deepEqual([woodcutter.map.name, woodcutter.inventory.size], ["town", 1]);
  assert.deepEqual([woodcutter, ...players].filter(({ closed }) => closed), []);
  assert.match(await solitary, /nodes that share a database need --redis/);
});

test("a rule that never returns has its stack logged, and holds up neither its room nor a stop", async (t) => {
  const cluster = await startCluster(t, postgres, 1, { binary: moreRules });
  const [node] = cluster.nodes;
  for (const map of MAPS) await play(t, node.url, { map });
  const heir = await cluster.add();
  const [inTown, inCave, inWood] = await Promise.all(MAPS.map((map) => play(t, heir.url, { map })));

  inTown.send("hang");
  await node.logged(/the room is stuck.*town#1.*main\.hang/);
  await leaveMarks(inCave);
  await node.says("200 ok", /opens again from its last save.*town#1/, { room_failures_total: 1 });
  await roundTrip(inTown);

  const before = scene(inCave);
  inWood.send("hang");
  await node.logged(/the room is stuck.*wood#1.*main\.hang/);
  node.process.child.kill("SIGTERM");
  await until(() => node.process.child.exitCode !== null);
  await Promise.all([inTown, inCave, inWood].map(roundTrip));
  assert.deepEqual([scene(inCave), inCave.drops, inWood.drops], [before, 0, 0]);
  assert.doesNotMatch(heir.process.output.stderr, /lease has run out/);
});

test("a second process on the same --data is refused", async (t) => {
  const first = await serve({ game: realm(), admin: "off" });
  t.after(() => first.stop());
  await assert.rejects(serve({ game: realm(), admin: "off", data: first.data }), /another tilewire is using it/);
});
