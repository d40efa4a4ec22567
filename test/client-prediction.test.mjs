// The predicting client against the real rules, frame by frame on a fake clock. No frame may be in a wall.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Ground } from "../client/src/ground.js";
import { DOWN, LEFT, RIGHT, UP, gap, lockstep, openField, tileOf } from "./support/course.mjs";
import { defaultDictionary } from "./support/game.mjs";
import { seeded } from "./support/random.mjs";
import { build } from "./support/tilewire.mjs";

const program = build("./test/support/course");
const SEEDS = Number(process.env.SEEDS ?? 25);

const strides = ({ drawn }) => drawn.slice(1).map((point, i) => gap(point, drawn[i]));
const length = (game) => strides(game).reduce((sum, stride) => sum + stride);
const near = (a, b) => Math.abs(a - b) < 1e-6;

/** The tiles that the picture has passed, in order. */
function tilesDrawn({ drawn }) {
  return drawn.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) })).filter((tile, i, all) => i === 0 || gap(tile, all[i - 1]) > 0);
}

function assertRestsOn(game, tile = game.walked.at(-1)) {
  const { client, drawn, walked } = game;
  assert.deepEqual([drawn.at(-1), tileOf(client.self), walked.at(-1)], [tile, tile, tile]);
  assert.deepEqual([client.self.destination, client.pose(client.self).isWalking], [null, false]);
}

/** Presses keys, clicks and stops at random, and then lets all come to rest. */
async function play(game, seed, meddle = () => {}) {
  const [random, { client }] = [seeded(seed), game];
  for (let i = 0; i < 25; i++) {
    const { x, y } = tilesDrawn(game).at(-1);
    const moves = [() => client.steer(random(4)), () => client.steer(null), () => client.moveTo(x + random(9) - 4, y + random(9) - 4), () => client.stop()];
    moves[[0, 0, 0, 0, 1, 1, 2, 2, 3][random(9)]]();
    meddle(random);
    await game.run(10 * random([4, 25, 70][random(3)]));
  }
  client.steer(null);
  client.stop();
  await game.run(3000);
  // In mud, the server may still be far from the tile on which a fast player stopped.
  for (let i = 0; i < 10 && client.pose(client.self).isWalking; i++) await game.run(2000);
  await game.run(2000);
}

test("a key and a click move the player in the next frame, at full speed", async (t) => {
  const begin = lockstep(t, program);
  for (const delay of [0, 80, 400]) {
    for (const start of [(client) => client.steer(RIGHT), (client) => client.moveTo(30, 0)]) {
      const game = await begin(["S".padEnd(40, ".")], { delay });
      start(game.client);
      await game.run(4000);
      assert.ok(strides(game).every((stride) => near(stride, 0.05)), `with a delay of ${delay}`);
      assert.deepEqual([game.client.pose(game.client.self).direction, game.client.pose(game.client.self).isWalking, game.sent.length], [RIGHT, true, 1]);
    }
  }
});

test("at a round trip of 160 ms on open ground, the picture takes the server's very steps, and is never pulled back", async (t) => {
  const begin = lockstep(t, program);
  for (let seed = 1; seed <= SEEDS; seed++) {
    const speed = [5, 3.3, 7][seed % 3];
    const game = await begin(openField(101), { ...[{ delay: 80 }, { delay: 50, jitter: 60 }][seed % 2], speed, seed });
    await play(game, seed);
    assert.deepEqual(tilesDrawn(game), game.walked, `seed ${seed}`);
    assert.ok(strides(game).every((stride) => stride < speed / 100 + 1e-6), `seed ${seed}`);
    assertRestsOn(game);
  }
});

test("among walls, doors and traps, under heavy jitter, it comes to rest where the server has it", async (t) => {
  const begin = lockstep(t, program);
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seeded(seed);
    const rows = openField(15).map((row) => row.replaceAll(".", () => "####DdTMN"[random(45)] ?? "."));
    const game = await begin(rows, { jitter: 300, speed: [5, 12, 30][seed % 3], seed });
    await play(game, seed, (random) => random(5) === 0 && game.swingDoors());
    assertRestsOn(game);
  }
});

test("client and server find the same path", async (t) => {
  const begin = lockstep(t, program);
  let found = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seeded(seed);
    const rows = openField(5 + random(40)).map((row) => row.replaceAll(".", () => "####Dd"[random(14 + seed)] ?? "."));
    const game = await begin(rows, { delay: 0, speed: 20, predict: false });
    const { client } = game;
    const ground = new Ground(client.map);
    ground.findSolids(client.entities.values());
    for (let i = 0; i < 8; i++) {
      const goal = { x: random(rows.length), y: random(rows.length) };
      const path = ground.findPath(tileOf(client.self), goal, Infinity);
      const [walked, refused] = [game.walked.length, game.refused.length];
      client.moveTo(goal.x, goal.y);
      await game.run(50 * ((path?.length ?? 0) + 3), { draws: false });
      assert.deepEqual(game.refused.length > refused ? undefined : game.walked.slice(walked), path, `seed ${seed}`);
      if (path) found++;
    }
  }
  assert.ok(found > 3 * SEEDS);
});

test("a tap is one step, from rest or during a step, with prediction or without", async (t) => {
  const begin = lockstep(t, program);
  for (const predict of [true, false]) {
    const game = await begin(["S....", "....."], { predict });
    for (const direction of [RIGHT, DOWN]) {
      game.client.steer(direction);
      game.client.steer(null);
      await game.run(100);
    }
    await game.run(1000);
    assertRestsOn(game, { x: 1, y: 1 });
  }
});

test("a release that is held up for several steps is not seen: the server walks back", async (t) => {
  const game = await lockstep(t, program)(["S".padEnd(30, ".")]);
  game.client.steer(RIGHT);
  await game.run(900);
  game.stall(game.up, 800);
  game.client.steer(null);
  await game.run(3000);
  assertRestsOn(game, { x: 5, y: 0 });
  assert.ok(near(length(game), 5) && game.walked.some(({ x }) => x === 7));
});

test("a key waits at a shut door, and goes on when it opens", async (t) => {
  const game = await lockstep(t, program)(["S..D....#", "........."]);
  game.client.steer(RIGHT);
  await game.run(1500);
  assertRestsOn(game, { x: 2, y: 0 });
  game.swingDoors();
  await game.run(2000);
  assertRestsOn(game, { x: 7, y: 0 });
  assert.ok(near(length(game), 7) && Math.max(...strides(game)) < 0.1);
});

test("a door that shuts just ahead stops a key, and sends a click the other way", async (t) => {
  const begin = lockstep(t, program);
  for (let wait = 300; wait <= 650; wait += 50) {
    for (const [start, x] of [[(client) => client.steer(RIGHT), 3], [(client) => client.moveTo(6, 0), 6]]) {
      const game = await begin(["S...d..", "....#..", "......."]);
      start(game.client);
      await game.run(wait);
      game.swingDoors();
      await game.run(3000);
      assertRestsOn(game, { x, y: 0 });
      assert.ok(game.walked.every((tile) => gap(tile, { x: 4, y: 0 }) > 0));
    }
  }
});

test("the picture eases to where a rule teleports, slows or stops the player", async (t) => {
  const begin = lockstep(t, program);
  for (const [trap, end] of [["T", { x: 9, y: 2 }], ["M", { x: 9, y: 0 }], ["N", { x: 3, y: 0 }]]) {
    const game = await begin([`S..${trap}......`, "...#......", ".........."], { jitter: 30 });
    game.client.steer(RIGHT);
    await game.run(5000);
    assertRestsOn(game, end);
    assert.ok(Math.max(...strides(game)) < 0.25, trap);
  }
});

test("a refused click changes nothing", async (t) => {
  const game = await lockstep(t, program)(["S.......#."]);
  game.client.moveTo(6, 0);
  for (const x of [8, 9]) {
    await game.run(250);
    game.client.moveTo(x, 0);
  }
  await game.run(2000);
  assertRestsOn(game, { x: 6, y: 0 });
  assert.deepEqual(game.refused, ["moveTo blocked", "moveTo unreachable"]);
  assert.ok(near(length(game), 6));
});

test("what needs reach can be sent as soon as the picture arrives", async (t) => {
  const game = await lockstep(t, program)(["S....D"]);
  const door = [...game.client.entities.values()].find(({ solidSize }) => solidSize);
  game.client.moveTo(4, 0);
  await game.run(800);
  assert.deepEqual(game.drawn.at(-1), { x: 4, y: 0 });
  game.client.use(door.id);
  await game.run(500);
  assert.deepEqual([game.refused, door.solidSize], [[], 0]);
});

test("it runs only so far ahead of a silent server, and needs no frames", async (t) => {
  const game = await lockstep(t, program)(["S".padEnd(40, ".")]);
  const { client } = game;
  client.steer(RIGHT);
  await game.run(300);
  game.stall(game.down, 4000);
  await game.run(3900, { draws: false });
  assert.deepEqual(client.position(client.self), { x: 7, y: 0 });
  await game.run(6000, { draws: false });
  assert.deepEqual(client.position(client.self), { x: 39, y: 0 });
});

test("a look at a later time changes nothing", async (t) => {
  const game = await lockstep(t, program)(openField(21));
  const { client } = game;
  client.steer(UP);
  assert.deepEqual(client.position(client.self, performance.now() + 500), { x: 10, y: 7.5 });
  client.steer(LEFT);
  await game.run(300);
  client.steer(null);
  await game.run(1000);
  assertRestsOn(game, { x: 9, y: 9 });
});

test("a player with no speed is not moved", async (t) => {
  const game = await lockstep(t, program)(["S..."], { speed: 0 });
  game.client.moveTo(2, 0);
  game.client.steer(RIGHT);
  await game.run(1000);
  assert.equal(length(game), 0);
});

test("a server that has no steer is followed, and still steered", async (t) => {
  const inputs = Object.fromEntries(Object.entries(defaultDictionary.input).filter(([name]) => !["steer", "atTile"].includes(name)));
  const game = await lockstep(t, program)(["S".padEnd(20, ".")], { inputs });
  game.client.steer(RIGHT);
  await game.run(100);
  assert.equal(length(game), 0);
  await game.run(800);
  game.client.steer(null);
  await game.run(1000);
  assertRestsOn(game, { x: 5, y: 0 });
});
