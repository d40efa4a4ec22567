// How walkers are drawn over a line with jitter: on a fake clock, and then with the real server.
import assert from "node:assert/strict";
import { test } from "node:test";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { Mirror } from "../client/src/mirror.js";
import { Playout } from "../client/src/playout.js";
import { Mirror as ReleasedMirror } from "./release/v0.1.0/client/mirror.js";
import { defaultDictionary, gameFolder } from "./support/game.mjs";
import { seeded } from "./support/random.mjs";
import { startRelay } from "./support/relay.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const [TICK, FRAME] = [50, 16]; // milliseconds
const [UP, RIGHT, DOWN, LEFT] = [0, 1, 2, 3];
const SEEDS = [1, 2, 3, 4, 5, 6];
const FAR = [999, 999];

const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
const isBetween = (point, a, b) => distance(a, point) + distance(point, b) < distance(a, b) + 1e-9;
const assertWithin = (value, least, most, what = "it") => assert.ok(value >= least && value <= most, `${what} is ${value}, not from ${least} to ${most}`);

/** A mirror whose map init, at tick 0, has one entity at 0,0. */
function watch({ speed = 5, now = 0, previous, Kind = Mirror, exports = defaultDictionary.entity.exports } = {}) {
  const { game, mapInit, segment } = defaultDictionary;
  const row = (fields) => [1, exports.map((name) => Number(name in fields)).join(""), ...exports.filter((name) => name in fields).map((name) => fields[name])];
  const init = { [mapInit.segmentSize]: 16, [mapInit.segments]: [{ [segment.dynamic]: [row({ speed })] }] };
  const mirror = new Kind({ ...defaultDictionary, entity: { exports } }, init, now, 1000 / TICK, previous?.mirror);
  const entity = mirror.entities.get(1);
  return {
    mirror,
    at: (time) => mirror.position(entity, time),
    pose: (time) => mirror.pose(entity, time),
    receive: ({ tick, arrival = tick * TICK, ...fields }) => mirror.apply({ [game.tick]: tick, [game.entities]: [row(fields)] }, arrival),
  };
}

/** The packets of a walk along a staircase: right, down, right and so on. As on the server, each step is told at the tick on or after its start. */
function staircase(speed, seconds, firstTick = 2) {
  const steps = speed * seconds;
  return Array.from({ length: steps + 1 }, (_, i) => ({
    tick: firstTick + Math.ceil((i * 1000) / speed / TICK), x: Math.ceil(i / 2), y: Math.floor(i / 2), direction: i % 2 ? DOWN : RIGHT, destination: i < steps ? FAR : 0,
  }));
}

/** The same, with a packet in each tick between, as in a crowd. */
function inCrowd(packets) {
  return Array.from({ length: packets.at(-1).tick }, (_, i) => packets.find(({ tick }) => tick === i + 1) ?? { tick: i + 1 });
}

/** Gives each packet its arrival. None overtakes another. */
function carry(packets, delayOf = () => 0) {
  let arrival = 0;
  return packets.map((packet) => ({ ...packet, arrival: (arrival = Math.max(arrival, packet.tick * TICK + delayOf(packet))) }));
}

function jitter(most, seed) {
  const random = seeded(seed);
  return () => random(most + 1);
}

/** Draws each frame until a second after the last packet. On a staircase, `walked` is the tiles from its start. */
function film(view, packets) {
  const frames = [];
  for (let time = 0, next = 0; time < packets.at(-1).arrival + 1000; time += FRAME) {
    while (packets[next]?.arrival <= time) view.receive(packets[next++]);
    const { x, y } = view.at(time);
    frames.push({ time, x, y, walked: x + y, speed: ((x + y - (frames.at(-1)?.walked ?? 0)) * 1000) / FRAME });
  }
  return frames;
}

const between = (frames, from, to) => frames.filter(({ time }) => time >= from && time <= to);
const speedError = (frames, speed) => Math.max(...frames.map((frame) => Math.abs(frame.speed / speed - 1)));
/** How many milliseconds a frame is behind the server's walker. */
const delayAt = (frames, time, speed = 5) => {
  const [frame] = between(frames, time, Infinity);
  return Math.round(frame.time - 2 * TICK - (frame.walked * 1000) / speed);
};
const isOnStaircase = ({ x, y }) => (Number.isInteger(y) && x >= y && x <= y + 1) || (Number.isInteger(x) && y >= x - 1 && y <= x);

// A slow walker on its own gives few packets to learn the line from.
for (const [speed, percent] of [[2, 20], [3, 10], [5, 10], [7, 10], [20, 10]]) {
  test(`under 80 ms of jitter, a walker at speed ${speed} keeps within ${percent}% of it in every frame`, () => {
    for (const seed of SEEDS) {
      for (const packets of [staircase(speed, 40), inCrowd(staircase(speed, 40))]) {
        const arrivals = carry(packets, jitter(80, seed));
        const [frames, released] = [Mirror, ReleasedMirror].map((Kind) => film(watch({ speed, Kind }), arrivals));
        assertWithin(speedError(between(frames, 12_000, 40_000), speed), 0, percent / 100, `with seed ${seed}, the error`);
        assertWithin(speedError(between(released, 12_000, 40_000), speed), 0.9, Infinity, "the error of a glide that starts on arrival");
        assertWithin(delayAt(frames, 30_000, speed), 60, 170, "the delay");
        assert.ok(frames.every((frame) => isOnStaircase(frame) && frame.speed >= 0 && frame.speed < 1.25 * speed), "even while it learns the line");
        assert.equal(frames.at(-1).walked, speed * 40);
      }
    }
  });
}

test("on a steady line the pace is exact, and only steps that begin between ticks are drawn a tick late", () => {
  for (const [speed, delay] of [[2, 0], [5, 0], [20, 0], [3, TICK], [7, TICK], [13, TICK]]) {
    const frames = film(watch({ speed }), carry(staircase(speed, 10)));
    assertWithin(speedError(between(frames, 200, 10_000), speed), 0, 1e-6, `at speed ${speed}, the error`);
    assert.equal(Math.abs(delayAt(frames, 9000, speed)), delay);
  }
});

test("the delay has a cap, and goes when the jitter does", () => {
  const rough = jitter(600, 1);
  const packets = carry(inCrowd(staircase(5, 60)), ({ tick }) => (tick < 400 ? rough() : 0));
  const playout = new Playout(1000 / TICK, 0);
  assert.equal(Math.round(Math.max(...packets.map(({ tick, arrival }) => playout.schedule(tick, arrival) - arrival))), 250);
  const frames = film(watch(), packets);
  assertWithin(speedError(between(frames, 22_000, 60_000), 5), 0, 0.25, "the error");
  assertWithin(delayAt(frames, 40_000), 0, 2);
});

test("ticks that the server skips cost no delay and cause no hurry", () => {
  const frames = film(watch(), carry(staircase(5, 30), ({ tick }) => 150 * Math.floor(tick / 100)));
  assertWithin(Math.max(...frames.map(({ speed }) => speed)), 5, 5.001, "the top speed");
  assert.equal(delayAt(frames, 29_000), 5 * 150);
});

test("a clock that runs a little fast or slow is followed", () => {
  for (const drift of [-0.001, 0.001]) {
    const frames = film(watch(), carry(staircase(5, 300), ({ tick }) => tick * TICK * drift));
    assertWithin(speedError(between(frames, 1000, 299_000), 5), 0, 0.02, "the error");
    assertWithin(delayAt(frames, 290_000) - 290_000 * drift, -1, 30, "the delay");
  }
});

test("the next map starts with the jitter that the last one learnt", () => {
  const stalls = (isCarried) => SEEDS.flatMap((seed) => {
    const [previous, delay] = [watch(), jitter(80, seed)];
    film(previous, carry(inCrowd(staircase(5, 10)), delay));
    const frames = film(watch({ now: delay(), previous: isCarried ? previous : undefined }), carry(staircase(5, 3), delay));
    return between(frames, 400, 3000).filter(({ speed }) => speed < 4);
  }).length;
  assertWithin(stalls(true) / stalls(false), 0, 0.25, "the share of stalled frames that remain");
});

test("a page that was busy with its map, or an hour without packets, leaves no delay", () => {
  const playout = new Playout(1000 / TICK, 0);
  const holdOf = (tick, late) => playout.schedule(tick, tick * TICK + late) - (tick * TICK + late);
  for (const [tick, late] of [[0, 227], [2, 158], [11, 286], [15, 167], [16, 152]]) holdOf(tick, late);
  const holds = [24, 30, 37, 42, 46, 60].map((tick) => holdOf(tick, 0));
  assert.deepEqual([holds[0] > 0, holds.slice(-3)], [true, [0, 0, 0]]);
  assert.equal(holdOf(72_000, -200), 0, "although the clocks have drifted apart");
});

test("after a stall the walker hurries, after a long one it jumps, and neither leaves a delay", () => {
  for (const [stall, recovery, topSpeed] of [[300, 3000, 10], [700, 3000, 10], [1500, 0, Infinity], [60_000, 0, Infinity]]) {
    const end = 5000 + stall;
    const frames = film(watch(), carry(staircase(5, 80), ({ tick }) => (tick * TICK > 5000 ? Math.max(0, end - tick * TICK) : 0)));
    assert.ok(frames.every((frame) => isOnStaircase(frame) && frame.speed >= 0 && frame.speed <= topSpeed));
    assertWithin(delayAt(frames, end + recovery), 0, recovery ? 30 : 200, `after a stall of ${stall}, the delay`);
    assertWithin(delayAt(frames, end + 6000), 0, 1);
  }
});

test("drawing changes nothing, and the distant past is forgotten", () => {
  const packets = carry(staircase(5, 60), jitter(80, 1));
  const [drawn, hidden] = [watch(), watch()];
  film(drawn, packets);
  packets.forEach(hidden.receive);
  for (const time of [Infinity, 60_100, 0, 59_900, -Infinity]) assert.deepEqual(hidden.at(time), drawn.at(time));
  assert.deepEqual(hidden.at(Infinity), { x: 150, y: 150 });
  assertWithin(distance(hidden.at(-Infinity), hidden.at(Infinity)), 1, 5, "what is remembered");

  const flooded = watch();
  for (let tick = 1; tick <= 5000; tick++) flooded.receive({ tick, arrival: 0, x: tick * 2 });
  assertWithin(flooded.at(-Infinity).x, 9800, 10_000, "the oldest place");
});

test("a teleport snaps at its tick, however short it is and whatever step it cuts", () => {
  const view = watch();
  view.receive({ tick: 2, x: 1 });
  view.receive({ tick: 4, direction: RIGHT, destination: FAR });
  view.receive({ tick: 6, x: 3, y: 1, direction: DOWN });
  assert.deepEqual([99, 100, 250, 300, 400].map(view.at), [{ x: 0, y: 0 }, { x: 1, y: 0 }, { x: 1.25, y: 0 }, { x: 3, y: 1 }, { x: 3, y: 1.5 }]);
});

test("a new speed counts from the next step, even 0", () => {
  const view = watch();
  view.receive({ tick: 2, direction: RIGHT, destination: FAR });
  view.receive({ tick: 3, speed: 2 });
  view.receive({ tick: 6, x: 1 });
  view.receive({ tick: 7, speed: 0 });
  view.receive({ tick: 16, x: 2, destination: 0 });
  assert.deepEqual([200, 550, 800, 2000].map((time) => view.at(time).x), [0.5, 1.5, 2, 2]);
});

test("in a game that exports no destination, a step is drawn once it has ended", () => {
  const view = watch({ exports: ["x", "y", "speed"] });
  view.receive({ tick: 4, x: 1 });
  view.receive({ tick: 8, y: 1 });
  assert.deepEqual([300, 500, 600].map(view.pose).map(({ x, y, isWalking }) => [x, y, isWalking]), [[0.5, 0, true], [1, 0.5, true], [1, 1, false]]);
});

test("a step that is taken back returns to its tile, and a redirected one goes on from there", () => {
  const changes = [[{ destination: 0 }, { x: 0, y: 0 }], [{ direction: DOWN }, { x: 0, y: 1 }], [{ direction: LEFT }, { x: -1, y: 0 }], [{ direction: UP }, { x: 0, y: -1 }]];
  for (const [change, end] of changes) {
    const frames = film(watch({ speed: 4 }), carry([{ tick: 2, direction: RIGHT, destination: FAR }, { tick: 3, ...change }]));
    assert.ok(frames.every(({ x, y }) => x <= 0.2 && (x === 0 || y === 0)), "it cuts no corner");
    assertWithin(Math.max(...frames.slice(1).map((frame, i) => distance(frame, frames[i]))), 0, (1.501 * 4 * FRAME) / 1000, "the longest stride");
    assertWithin(distance(between(frames, 350, Infinity)[0], end), 0, 1e-9, "when the step was to end, what is left");
  }
});

test("a step that is taken back before it is drawn never shows", () => {
  const frames = film(watch({ now: 80 }), carry([{ tick: 1 }, { tick: 2 }, { tick: 3, direction: RIGHT, destination: FAR }, { tick: 4, direction: DOWN }], ({ tick }) => (tick < 3 ? 80 : 0)));
  assert.deepEqual([frames.filter(({ x }) => x !== 0), frames.at(-1).y], [[], 1]);
});

test("whatever a walker does and the line does to it, it is drawn on its steps, with no jump, and ends on its tile", () => {
  for (let seed = 1; seed <= 50; seed++) {
    const random = seeded(seed * 7919);
    const [packets, steps] = [[], []];
    let [tick, tile, speed] = [2, { x: 0, y: 0 }, 5];
    const step = (fields) => {
      const direction = random(4);
      steps.push([tile, { x: tile.x + [0, 1, 0, -1][direction], y: tile.y + [-1, 0, 1, 0][direction] }]);
      packets.push({ tick, direction, destination: FAR, ...fields });
    };
    while (tick < 400) {
      if (random(5) === 0) speed = 2 + random(5);
      step({ ...tile, speed });
      const ends = tick + Math.ceil(1000 / speed / TICK);
      const change = random(6);
      tick += 1 + random(2);
      if (change === 0) step();
      if (change !== 1) [tick, tile] = [ends, steps.at(-1)[1]];
      if (change === 1 || random(4) === 0) {
        packets.push({ tick, ...tile, destination: 0 });
        tick += 1 + random(8);
      }
    }
    packets.push({ tick, ...tile, destination: 0 });

    const frames = film(watch(), carry(packets, jitter(random(200), seed)));
    frames.forEach((frame, i) => {
      assert.ok(steps.some(([from, to]) => isBetween(frame, from, to)), `with seed ${seed}, ${frame.x},${frame.y} is on no step`);
      assertWithin((distance(frame, frames[i - 1] ?? frame) * 1000) / FRAME, 0, 2 * 6, `with seed ${seed}, the speed`);
    });
    assert.equal(distance(frames.at(-1), tile), 0);
  }
});

test("through a relay with jitter, a watcher draws a walker along its tiles, in order, to where it rests", async (t) => {
  const server = await serve({ game: gameFolder() });
  t.after(() => server.stop());
  const relay = Object.assign(await startRelay(t, server.url), { delay: 20, jitter: 80 });
  const [walker, watcher] = [[server.url, "Ada"], [relay.url, "Bo"]].map(([url, name]) => connect({ url, name, WebSocket }));
  t.after(() => [walker, watcher].forEach((client) => client.close()));
  await Promise.all([walker.ready, watcher.ready]);
  const seen = await until(() => watcher.entities.get(walker.self.id));

  const tiles = [{ x: seen.x, y: seen.y }];
  const drawn = [];
  const draw = () => drawn.push(watcher.pose(seen)) && drawn.at(-1);
  watcher.on("update", () => {
    if (distance(seen, tiles.at(-1))) tiles.push({ x: seen.x, y: seen.y });
    draw();
  });
  walker.moveTo(4, 1); // round the wall
  await until(() => !draw().isWalking && distance(drawn.at(-1), { x: 4, y: 1 }) === 0);

  assert.equal(tiles.length, 6);
  const walked = drawn.map((point) => {
    const step = tiles.findIndex((tile, i) => i > 0 && isBetween(point, tiles[i - 1], tile));
    assert.ok(step > 0, `${point.x},${point.y} is off the path`);
    return step - distance(point, tiles[step]);
  });
  assert.ok(walked.every((tiles, i) => i === 0 || tiles > walked[i - 1] - 1e-9), `it went backward: ${walked}`);
});
