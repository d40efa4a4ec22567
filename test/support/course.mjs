// Courses for a predicting client, and a way to run one against the real rules on a fake clock.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { connect } from "../../client/src/client.js";
import { defaultDictionary, yard } from "./game.mjs";
import { seeded } from "./random.mjs";

export const [UP, RIGHT, DOWN, LEFT] = [0, 1, 2, 3];
const [TICK, FRAME] = [50, 10];

/** In a drawing, # is a wall, D a shut door and d an open one. The rules of ./course know the last three. */
const CLASSES = { S: "spawn", D: "door", d: "door", P: "portal", T: "trapdoor", M: "mud", N: "snare" };

const objectsOf = (rows) => rows.flatMap((row, y) => [...row].flatMap((sign, x) => (
  CLASSES[sign] ? [{ x, y, type: CLASSES[sign], properties: sign === "d" ? { open: "true" } : {} }] : []
)));

/** A drawing as a Tiled map, whose portals lead to the map `next`. */
export function tiledMap(rows, next) {
  const [width, height] = [rows[0].length, rows.length];
  const objects = objectsOf(rows).map(({ x, y, type, properties }, i) => ({
    id: i + 1, type, x: x * 16, y: y * 16, width: 16, height: 16,
    properties: Object.entries(type === "portal" ? { map: next } : properties).map(([name, value]) => ({ name, value })),
  }));
  const walls = { type: "tilelayer", name: "collision", width, height, data: [...rows.join("")].map((sign) => Number(sign === "#")) };
  return { ...yard(), width, height, layers: [walls, { type: "objectgroup", name: "objects", objects }] };
}

export const openField = (side) => Array.from({ length: side }, (_, y) => ".".repeat(side >> 1) + (y === side >> 1 ? "S" : ".") + ".".repeat((side - 1) >> 1));

export const tileOf = ({ x, y }) => ({ x, y });

export const gap = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** The tile or the two that a picture touches. */
const tilesUnder = ({ x, y }) => [Math.floor, Math.ceil].map((round) => ({ x: round(x), y: round(y) }));

export function assertInNoWall(client, point) {
  const isShut = (tile) => [...client.entities.values()].some((entity) => entity.solidSize && gap(entity, tile) === 0);
  assert.ok(Number.isInteger(point.x) || Number.isInteger(point.y), `${JSON.stringify(point)} cuts a corner`);
  assert.ok(!tilesUnder(point).some((tile) => client.map.isBlocked(tile.x, tile.y) || isShut(tile)), `${JSON.stringify(point)} is in a wall`);
}

const dictionary = { ...defaultDictionary, entity: { exports: ["x", "y", "direction", "destination", "speed", "solidSize"] } };
const pack = (section, values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [dictionary[section][name], value]));
const packRow = (row) => [row.id, "111111", ...dictionary.entity.exports.map((field) => row[field] ?? 0)];

/** One direction of a connection, in which nothing overtakes. */
class Wire {
  #travelling = [];
  blockedUntil = 0;

  constructor(delayOf) {
    this.delayOf = delayOf;
  }

  put(message, now) {
    this.#travelling.push({ message, due: now + this.delayOf() });
  }

  *take(now) {
    while (now >= this.blockedUntil && this.#travelling[0]?.due <= now) yield this.#travelling.shift().message;
  }
}

/** Starts ./course for the test `t`, and returns a function that begins a game on a drawing. It holds one game at a time. */
export function lockstep(t, program) {
  const child = spawn(program, ["lockstep"], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  let now = 0;
  performance.now = () => now; // A mock would keep each of its many calls.
  t.after(() => {
    delete performance.now;
    child.stdin.end();
  });
  async function step(turn, more) {
    child.stdin.write(`${JSON.stringify({ turn: { now: new Date(1e12 + now), ...turn }, ...more })}\n`);
    return JSON.parse((await answers.next()).value);
  }

  return async (rows, { delay = 80, jitter = 0, speed = 5, seed = 1, predict = true, inputs = dictionary.input } = {}) => {
    const [width, height, random] = [rows[0].length, rows.length, seeded(seed)];
    const [up, down] = [0, 1].map(() => new Wire(() => delay + random(jitter + 1)));
    const walls = [...rows.join("")].map((sign) => sign === "#");
    const objects = objectsOf(rows).map(({ x, y, type, properties }, i) => ({ id: i + 1, class: type, properties, area: { min: { x, y }, max: { x: x + 1, y: y + 1 } } }));
    const first = await step({ joins: [{ id: 1, traits: { speed, health: 1, maxHealth: 1 } }] }, { map: { name: "course", width, height, objects }, walls });

    const server = new EventEmitter();
    const sent = [];
    const emit = (event, input) => event === dictionary.game.clientToSeverData && sent.push(input) && up.put(input, now);
    const client = connect({ predict, socket: { connected: true, connect() {}, disconnect() {}, emit, on: server.on.bind(server), off: server.off.bind(server) } });
    const side = Math.max(width, height);
    const blocked = walls.flatMap((isWall, i) => (isWall ? [Math.floor(i / width) * side + (i % width)] : []));
    const segment = pack("segment", { static: pack("static", { blocked }), dynamic: first.rows.map(packRow) });
    server.emit("network-dict", { ...dictionary, input: inputs });
    server.emit(dictionary.handshakeResources.id, pack("handshakeResources", { tickRate: 1000 / TICK }));
    server.emit(dictionary.game.gameMapInit, pack("mapInit", { map: "course", tick: now / TICK, width, height, segmentSize: side, self: first.self, segments: [segment] }));

    const fromRules = [];
    async function tick() {
      const arrived = [...up.take(now)].map((input) => {
        const action = Object.keys(inputs).find((name) => name !== "sequence" && inputs[name] in input);
        return { character: 1, sequence: input[inputs.sequence], action, value: input[inputs[action]] };
      });
      const { rows, refused } = await step({ inputs: [...arrived, ...fromRules.splice(0)] });
      const own = rows.find(({ id }) => id === first.self);
      if (own && gap(own, game.walked.at(-1)) > 0) game.walked.push(tileOf(own));
      const playerSpecificData = pack("player", { sequence: arrived.at(-1)?.sequence, refused: refused?.map(({ Sequence, Reason }) => [Sequence, Reason]) });
      if (rows.length + arrived.length > 0 || refused?.length) down.put(pack("game", { tick: now / TICK, entities: rows.map(packRow), playerSpecificData }), now);
    }

    const game = {
      client, sent, up, down,
      /** Where the player was drawn in each frame, and the tiles that the server has had it on. */
      drawn: [client.position(client.self)],
      walked: [tileOf(client.self)],
      refused: [],
      swingDoors: () => fromRules.push({ character: 1, action: "swing" }),
      stall: (wire, time) => (wire.blockedUntil = now + time),
      async run(time, { draws = true } = {}) {
        for (const end = now + time; now < end;) {
          now += FRAME;
          if (now % TICK === 0) await tick();
          for (const packet of down.take(now)) server.emit(dictionary.game.id, packet);
          if (draws) game.drawn.push(client.position(client.self, now));
          if (draws) assertInNoWall(client, game.drawn.at(-1));
        }
      },
    };
    client.on("refused", ({ action, reason }) => game.refused.push(`${action} ${reason}`));
    return game;
  };
}
