// The clients of the workload "keys". Each map has a player who presses keys, and another who watches, both behind a relay.
// It takes its plan as JSON, and prints a row of the table in keys.go.
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../client/src/client.js";
import { beside } from "../client/src/ground.js";

/** @import { Client, Entity, Point } from "../client/types.js" */

/** The tests' helpers have no types. @type {(name: string) => Promise<any>} */
const support = (name) => import(`../test/support/${name}.mjs`);
const { startRelay } = await support("relay");
const { until } = await support("wait");

/** @type {{url: string, maps: string[], roundTrip: number, predict: boolean, duration: number}} */
const plan = JSON.parse(process.argv[2]);

const FRAME = 1000 / 60;
const [UP, RIGHT, DOWN, LEFT] = /** @type {const} */ ([0, 1, 2, 3]);
const SHORTEST_HOLD = 150;
const LONGEST_HOLD = 400;
const LONGEST_WAY_BACK = plan.roundTrip + 150; // from a key to the news of it, with its wait for a tick
const ROUNDING = 1e-6; // tiles

/** Where one client draws one entity, frame by frame. */
class Picture {
  /** @type {(Point & {now: number})[]} */
  frames = [];

  /** @param {Client} client @param {number} id */
  constructor(client, id) {
    this.client = client;
    this.id = id;
  }

  get entity() {
    return /** @type {Entity} */ (this.client.entities.get(this.id));
  }

  /** @param {number} now */
  draw(now) {
    this.frames.push({ ...this.client.position(this.entity, now), now });
  }

  /** Whether the latest frame has it standing on the server's tile. */
  isAtRest() {
    const { x, y, destination } = this.entity;
    const drawn = this.frames.at(-1);
    return !destination && drawn !== undefined && Math.hypot(drawn.x - x, drawn.y - y) < ROUNDING;
  }

  /** Forgets all frames but the latest. */
  restart() {
    this.frames = this.frames.slice(-1);
  }

  /** The time of the first frame in which it had moved. */
  firstMove() {
    const [{ x, y }] = this.frames;
    const moved = this.frames.find((frame) => Math.hypot(frame.x - x, frame.y - y) > ROUNDING);
    if (!moved) throw new Error("a key moved nothing");
    return moved.now;
  }

  /** Whether any frame took it against a direction. @param {number} direction */
  wentAgainst(direction) {
    const { x: dx, y: dy } = beside({ x: 0, y: 0 }, direction);
    return this.frames.slice(1).some(({ x, y }, i) => (x - this.frames[i].x) * dx + (y - this.frames[i].y) * dy < -ROUNDING);
  }
}

/** @param {string} url @param {string} map @returns {Promise<[own: Picture, watched: Picture]>} */
async function joinPair(url, map) {
  const [player, watcher] = [connect({ url, map, predict: plan.predict }), connect({ url, map, predict: plan.predict })];
  await Promise.all([player.ready, watcher.ready]);
  const { id } = await until(() => player.self);
  await until(() => watcher.entities.has(id));
  return [new Picture(player, id), new Picture(watcher, id)];
}

/** Draws on a fixed beat, as a screen does. @param {Picture[]} pictures */
async function animate(pictures) {
  for (let due = performance.now(); ; due += FRAME) {
    await sleep(Math.max(0, due - performance.now()));
    const now = performance.now();
    for (const picture of pictures) picture.draw(now);
  }
}

/** Holds a key, turns, lets go and comes to rest. It heads for `home`, so it meets no edge. @param {Picture} own @param {Picture} watched @param {Point} home */
async function press(own, watched, home) {
  const { x, y } = own.entity;
  const directions = [x < home.x ? RIGHT : LEFT, y < home.y ? DOWN : UP];
  if (Math.random() < 0.5) directions.reverse();
  await sleep(Math.random() * 6 * FRAME); // A key keeps step with neither frames nor ticks.
  own.restart();
  watched.restart();
  const pressed = performance.now();
  for (const direction of directions) {
    own.client.steer(direction);
    await sleep(SHORTEST_HOLD + Math.random() * (LONGEST_HOLD - SHORTEST_HOLD));
  }
  own.client.steer(null);
  await sleep(LONGEST_WAY_BACK);
  await until(() => own.isAtRest() && watched.isAtRest());
  return { own: own.firstMove() - pressed, watched: watched.firstMove() - pressed, pulledBack: directions.some((direction) => own.wentAgainst(direction)) };
}

/** @param {Picture} own @param {Picture} watched */
async function play(own, watched) {
  await until(() => own.isAtRest() && watched.isAtRest());
  const home = { x: own.entity.x, y: own.entity.y };
  const presses = [];
  for (const end = performance.now() + plan.duration; performance.now() < end; ) presses.push(await press(own, watched, home));
  return presses;
}

/** @param {number[]} times */
function medianAndP95(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return [0.5, 0.95].map((share) => sorted[Math.floor(sorted.length * share)]);
}

const relay = await startRelay({ after() {} }, plan.url); // It ends with the process.
relay.delay = plan.roundTrip / 2;
const pairs = await Promise.all(plan.maps.map((map) => joinPair(relay.url, map)));
animate(pairs.flat());
const presses = (await Promise.all(pairs.map((pair) => play(...pair)))).flat();
console.log(JSON.stringify([
  ...medianAndP95(presses.map(({ own }) => own)),
  ...medianAndP95(presses.map(({ watched }) => watched)),
  presses.length,
  presses.filter(({ pulledBack }) => pulledBack).length,
]));
process.exit();
