// The predicting client and real servers, with a slow and jittery line between them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { DOWN, LEFT, RIGHT, UP, assertInNoWall, tileOf, tiledMap } from "./support/course.mjs";
import { insist, isAt, play, roundTrip, seen } from "./support/realm.mjs";
import { startRelay } from "./support/relay.mjs";
import { startPostgres } from "./support/services.mjs";
import { folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const gameOf = (maps) => folder(Object.fromEntries(Object.entries(maps).map(([name, rows]) => [`maps/${name}.tmj`, tiledMap(rows, "cave")])));

async function serveFor(t, maps) {
  const server = await serve({ game: gameOf(maps) });
  t.after(() => server.stop());
  return server;
}

/** Joins at a round trip of about 160 ms, and draws the player until the test `t` ends. No frame may be in a wall. */
async function predictor(t, url) {
  const relay = Object.assign(await startRelay(t, url), { delay: 60, jitter: 40 });
  const player = Object.assign(await play(t, relay.url, { predict: true }), { relay, drawn: [] });
  const frames = setInterval(() => {
    player.drawn.push(player.position(player.self));
    assertInNoWall(player, player.drawn.at(-1));
  }, 16);
  t.after(() => clearInterval(frames));
  return player;
}

/** Waits until the player and a watcher both hold it and draw it at rest on one tile, and returns that. */
function rest(player, watcher) {
  return until(() => {
    const [tile, other] = [tileOf(player.self), watcher.entities.get(player.self.id)];
    const views = other ? [player.self, other, player.pose(player.self), watcher.pose(other)] : [];
    return other && views.every((view) => isAt(view, tile) && !view.destination && !view.isWalking) && tile;
  });
}

const untilDrawn = (player, tile) => until(() => isAt(player.position(player.self), tile));

test("keys and clicks move at once, are never pulled back, and end where all have the player", async (t) => {
  // The server walks back from any overshoot that fits in this field, so no stall of the machine can fail the test.
  const { url } = await serveFor(t, { town: ["S.......", ...Array(7).fill("........")] });
  const [ada, watcher] = await Promise.all([predictor(t, url), play(t, url)]);
  ada.steer(RIGHT);
  const { x, isWalking } = ada.pose(ada.self, performance.now() + 16);
  assert.deepEqual([x > 0, isWalking, ada.self.destination], [true, true, null]);
  for (const direction of [DOWN, null, RIGHT, DOWN, RIGHT, null]) {
    await sleep(250);
    ada.steer(direction);
  }
  await until(() => !ada.pose(ada.self).isWalking);
  const stoppedOn = ada.position(ada.self);
  await roundTrip(ada);
  assert.deepEqual(await rest(ada, watcher), stoppedOn);
  assert.ok(ada.drawn.every((point, i, all) => i === 0 || (point.x >= all[i - 1].x && point.y >= all[i - 1].y)), JSON.stringify(ada.drawn));

  ada.moveTo(0, 1);
  assert.notDeepEqual(ada.position(ada.self, performance.now() + 16), stoppedOn);
  await until(() => isAt(ada.self, { x: 0, y: 1 }));
  assert.deepEqual(await rest(ada, watcher), { x: 0, y: 1 });
});

test("a held key goes on through a portal, and over a new connection", async (t) => {
  const { url } = await serveFor(t, { town: ["S..P...."], cave: ["#####.#", "S.....#", "#####.#"] });
  const [ada, watcher] = await Promise.all([predictor(t, url), play(t, url)]);
  watcher.moveTo(3, 0);
  ada.steer(RIGHT);
  await until(() => [ada, watcher].every(({ map }) => map.name === "cave") && ada.self.x === 5);
  assert.deepEqual(await rest(ada, watcher), { x: 5, y: 1 });

  ada.relay.cut();
  await until(() => ada.drops > 0);
  ada.steer(DOWN);
  await until(() => ada.self.y === 2);
  assert.deepEqual(await rest(ada, watcher), { x: 5, y: 2 });
});

test("a key that is let go as the map arrives takes no step there", async (t) => {
  const { url } = await serveFor(t, { town: ["S..P...."], cave: ["S..", "..."] });
  const ada = await predictor(t, url);
  ada.on("map", () => ada.steer(null));
  ada.steer(RIGHT);
  await until(() => ada.map.name === "cave");
  ada.steer(DOWN);
  await until(() => ada.self.y === 1);
  assert.equal(ada.self.x, 0);
});

test("a walk and a held key go on when the room moves to another node", async (t) => {
  const postgres = await startPostgres();
  const cluster = await startCluster(t, postgres, 2, { game: gameOf({ town: ["....S.D...#", "......#....", "......#...."] }) });
  t.after(() => postgres.stop());
  await play(t, cluster.nodes[0].url);
  const { node, others: [heir] } = await cluster.owner("town");
  const [holder, runner, watcher] = await Promise.all([predictor(t, heir.url), predictor(t, heir.url), play(t, heir.url)]);
  holder.steer(RIGHT);
  await until(() => holder.self.x === 5);
  assert.deepEqual(seen(holder, "usable")[0].solidSize, [1, 1]);

  const moves = [() => runner.steer(LEFT), () => runner.steer(DOWN), () => runner.moveTo(4, 1), () => runner.steer(UP)];
  let turn = 0;
  const running = setInterval(() => moves[turn++ % moves.length](), 300);
  t.after(() => clearInterval(running));
  await until(() => turn > 2);
  assert.equal(await node.stop(), 0);
  await until(() => [holder, runner, watcher].every(({ mapInits }) => mapInits > 1));
  clearInterval(running);
  runner.steer(null);
  await roundTrip(runner);
  await rest(runner, watcher);

  await insist(() => watcher.moveTo(5, 0), () => isAt(watcher.self, { x: 5, y: 0 }));
  watcher.use(seen(watcher, "usable")[0].id);
  await untilDrawn(holder, { x: 9, y: 0 });
  assert.deepEqual(await rest(holder, watcher), { x: 9, y: 0 });
  assert.deepEqual([(await cluster.owner("town")).node, holder.drops, runner.drops], [heir, 0, 0]);
});
