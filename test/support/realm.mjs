// A game of three maps in a ring, and players for it.
import WebSocket from "ws";
import { connect } from "../../client/src/client.js";
import { folder } from "./tilewire.mjs";
import { until } from "./wait.mjs";

export const MAPS = ["town", "cave", "wood"];
export const [WIDTH, HEIGHT] = [56, 8]; // wider than a player sees
export const SPAWN = { x: 3, y: 3 };
export const PORTAL = { x: 0, y: 3 }; // to the next map
export const DOOR = { x: 3, y: 2 };
export const MONSTER = { x: 3, y: 4 };
export const COINS = MAPS.length * 30; // none is ever made or used up

const COIN = 1;

function map(next, walls, image) {
  const object = (type, { x, y }, properties = {}) => ({
    type, x: x * 16, y: y * 16, width: 16, height: 16,
    properties: Object.entries(properties).map(([name, value]) => ({ name, value })),
  });
  const coins = Array.from({ length: COINS / MAPS.length }, (_, i) => object("item", { x: SPAWN.x + 1 + i, y: SPAWN.y }, { item: COIN }));
  const objects = [object("spawn", SPAWN), object("portal", PORTAL, { map: next }), object("door", DOOR), object("monster", MONSTER, { monster: 1 }), ...coins];
  return {
    type: "map", orientation: "orthogonal", width: WIDTH, height: HEIGHT, tilewidth: 16, tileheight: 16,
    tilesets: [{ firstgid: 1, name: "plain", tilewidth: 16, tileheight: 16, tilecount: 4, columns: 4, image }],
    layers: [
      { type: "tilelayer", name: "collision", width: WIDTH, height: HEIGHT, data: Array.from({ length: WIDTH * HEIGHT }, (_, i) => Number(i < walls)) },
      { type: "objectgroup", name: "objects", objects: objects.map((each, i) => ({ id: i + 1, ...each })) },
    ],
  };
}

/** Returns the game's folder. Each map's first `walls` tiles are blocked. `images` names a tileset's image, by map. */
export function realm({ maps = MAPS, walls = 0, images = {}, files = {} } = {}) {
  return folder({
    ...Object.fromEntries(maps.map((name, i) => [`maps/${name}.tmj`, map(maps[(i + 1) % maps.length], walls, images[name])])),
    // The snail never finishes a step, so it is where it was left.
    "resources.json": { items: { [COIN]: { name: "Coin" } }, monsters: { 1: { name: "Snail", health: 1000, speed: 0.0001 } } },
    ...files,
  });
}

/** Joins, until the test `t` ends. `url` may be a function, which is asked at each connection. */
export async function play(t, url, options = {}) {
  const player = arrive(t, url, options);
  await Promise.all([player.ready, roundTrip(player)]);
  return player;
}

/** Starts to join as `play` does, and does not wait. `closed` becomes the reason for which the client has closed. */
export function arrive(t, url, options = {}) {
  const pick = typeof url === "function" ? url : () => url;
  class Wandering extends WebSocket {
    constructor(address) {
      super(Object.assign(new URL(address), { host: new URL(pick()).host }));
    }
  }
  // When it cannot connect, the client asks its url why. Fetch refuses port 1 without opening a socket.
  const player = connect({ url: "http://127.0.0.1:1", WebSocket: Wandering, map: "town", ...options });
  player.on("connectError", () => {}); // the tests take nodes away on purpose
  t.after(() => player.close());
  player.on("close", (reason) => (player.closed = reason));
  // `settled` is false from a map init until the next packet, which has the inventory.
  Object.assign(player, { drops: 0, mapInits: 0, settled: false });
  player.on("status", (status) => (player.drops += Number(status === "connecting")));
  player.on("map", () => Object.assign(player, { mapInits: player.mapInits + 1, settled: false }));
  player.on("update", () => (player.settled = true));
  return player;
}

export const seen = (player, type) => [...player.entities.values()].filter((entity) => entity.type === type);
export const names = (player) => seen(player, "player").map(({ name }) => name).sort();
export const isAt = (entity, { x, y }) => entity?.x === x && entity.y === y;
export const coinAt = (player, tile) => seen(player, "item").find((item) => isAt(item, tile));
export const firstSlot = (player) => player.inventory.keys().next().value;

/** Repeats an input until it has its effect, since one that is sent while a room moves is lost. */
export async function insist(input, done) {
  let next = 0;
  await until(Object.assign(() => {
    if (done()) return true;
    if (Date.now() < next) return false;
    if (input()) next = Date.now() + 500; // 0 means that it has no connection
  }, { toString: () => `${done}` }));
}

export const walk = (player, tile) => insist(() => player.moveTo(tile.x, tile.y), () => isAt(player.self, tile) && !player.self.destination);

export async function travel(player) {
  const from = player.map.name;
  await insist(() => player.moveTo(PORTAL.x, PORTAL.y), () => player.map.name !== from);
  await roundTrip(player);
}

/** Picks up the coin on a tile within reach, and waits for the receipt. */
export async function take(player, tile = { x: SPAWN.x + 1, y: SPAWN.y }) {
  const [{ id }, before] = [await until(() => coinAt(player, tile)), player.inventory.size];
  await insist(() => player.pickUp(id), () => player.inventory.size > before);
}

/** Keeps players walking along the bottom row, until the test `t` ends. */
export function mill(t, crowd) {
  let step = 0;
  const walking = setInterval(() => crowd[step++ % crowd.length].moveTo(1 + (step % 23), HEIGHT - 1), 20);
  t.after(() => clearInterval(walking));
}

/** Drops a coin, and waits for the receipt. */
export function give(player) {
  const slot = firstSlot(player);
  return insist(() => player.drop(slot, 1), () => player.settled && !player.inventory.has(slot));
}

/** Waits until the player's room answers an input. */
export async function roundTrip(player) {
  const sent = new Set();
  let answered = false;
  const stop = player.on("refused", ({ sequence }) => (answered ||= sent.has(sequence)));
  const ask = () => {
    if (player.closed) throw new Error(player.closed);
    const sequence = player.moveTo(-1, -1);
    sent.add(sequence);
    return sequence;
  };
  await insist(ask, () => answered && player.settled).finally(stop);
}
