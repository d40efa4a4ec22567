// Nodes that stop when they are told to, and nodes with another game.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startCluster } from "./support/cluster.mjs";
import { COINS, HEIGHT, MAPS, SPAWN, WIDTH, give, insist, isAt, play, realm, roundTrip, seen, take, walk } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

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
  let step = 0;
  const load = setInterval(() => crowd[step++ % crowd.length].moveTo(1 + (step % 20), HEIGHT - 1), 20);
  t.after(() => clearInterval(load));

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

test("a node with another game is refused until the old nodes have stopped", async (t) => {
  const cluster = await startCluster(t, postgres, 1);
  const [old] = cluster.nodes;
  const ada = await play(t, old.url);
  await take(ada);
  await walk(ada, { x: SPAWN.x + 1, y: 0 });

  const walledIn = realm({ walls: WIDTH });
  const differences = async (flags) => {
    const { message } = await cluster.add(flags).then(() => assert.fail("it started"), (error) => error);
    assert.match(message, /another game.*stop the nodes with the old game/);
    const [theirs, ours] = message.match(/dictionary \w+, maps \w+, resources \w+/g).map((parts) => parts.split(", "));
    return ours.filter((part) => !theirs.includes(part)).map((part) => part.split(" ")[0]);
  };
  const [maps, dictionary] = await Promise.all([
    differences({ game: walledIn }),
    differences({ game: realm({ files: { "network.json": { game: { id: "tick" } } } }) }),
    assert.rejects(cluster.add({ redis: undefined }), /nodes that share a database need --redis/),
  ]);
  assert.deepEqual([maps, dictionary], [["maps"], ["dictionary"]]);

  assert.equal(await old.stop(), 0);
  await old.start({ game: walledIn });
  await roundTrip(ada);
  assert.deepEqual([ada.map.isBlocked(SPAWN.x + 1, 0), ada.self.y > 0, ada.inventory.size], [true, true, 1]);
});

test("a second process on the same --data is refused", async (t) => {
  const first = await serve({ game: realm(), admin: "off" });
  t.after(() => first.stop());
  await assert.rejects(serve({ game: realm(), admin: "off", data: first.data }), /another tilewire is using it/);
});
