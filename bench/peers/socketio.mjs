// tilewire's protocol on Socket.IO, under Node or Bun. A room is one broadcast a tick, so a player sees the whole map.
import { readFileSync } from "node:fs";
import { Server } from "socket.io";
import { listen } from "./listen.mjs";
import { Ground, TICK, Walker } from "./walking.mjs";

const dictionary = JSON.parse(readFileSync("network.json", "utf8"));
const { handshakeResources, game, mapInit, segment, input, player } = dictionary;
const FIELDS = /** @type {const} */ (["x", "y", "direction", "destination", "type"]);

/** @typedef {import("./walking.mjs").Body & {id: number, destination: number | number[], type: string}} Entity */
/** @typedef {{walker: Walker<Entity>, told: unknown[], handled: number, socket: import("socket.io").Socket}} Player */

/** @type {Map<string, {ground: Ground, players: Set<Player>, removed: number[]}>} */
const rooms = new Map();
let lastId = 0;
let tick = 0;

/**
 * Returns the row of what differs from `told`, if anything does, and updates that.
 * @param {Entity} entity
 * @param {unknown[]} told
 */
function changes(entity, told) {
  /** @type {unknown[] | undefined} */
  let row;
  let mask = "";
  for (let i = 0; i < FIELDS.length; i++) {
    const value = entity[FIELDS[i]];
    if (value === told[i]) continue;
    (row ??= [entity.id, ""]).push((told[i] = value));
    row[1] = mask = `${mask.padEnd(i, "0")}1`;
  }
  return row;
}

const io = new Server({ serveClient: false });

io.on("connection", (socket) => {
  const { map } = socket.handshake.auth;
  const room = rooms.get(map) ?? { ground: new Ground(map), players: new Set(), removed: [] };
  rooms.set(map, room);
  const { ground, players } = room;
  /** @type {Player} */
  const self = { walker: new Walker({ ...ground.anywhere(), id: ++lastId, destination: 0, type: "player" }), told: [], handled: 0, socket };
  const { body } = self.walker;

  socket.on("echo", (acknowledge) => acknowledge());
  socket.on("network-dict", () => socket.emit("network-dict", dictionary));
  socket.on(handshakeResources.id, () => {
    players.add(self);
    socket.join(map);
    socket.emit(handshakeResources.id, {});
    const whole = {
      [segment.static]: { [dictionary.static.blocked]: ground.walls.flatMap((wall, tile) => (wall ? tile : [])) },
      [segment.dynamic]: Array.from(players, ({ walker }) => changes(walker.body, [])),
    };
    const { side } = ground;
    socket.emit(game.gameMapInit, {
      [mapInit.width]: side, [mapInit.height]: side, [mapInit.segmentSize]: side, [mapInit.self]: body.id, [mapInit.segments]: [whole],
    });
  });
  socket.on(game.clientToSeverData, (/** @type {any} */ packet) => {
    const target = packet[input.moveTo];
    self.walker.path = ground.path(body, target[0], target[1]);
    body.destination = target;
    self.handled = packet[input.sequence];
  });
  socket.on("disconnect", () => players.delete(self) && room.removed.push(body.id));
});

function step() {
  tick++;
  for (const [map, { players, removed }] of rooms) {
    const rows = [];
    for (const one of players) {
      one.walker.tick();
      const row = changes(one.walker.body, one.told);
      if (row) rows.push(row);
      if (one.handled) one.socket.emit(game.id, { [game.tick]: tick, [game.playerSpecificData]: { [player.sequence]: one.handled } });
      one.handled = 0;
    }
    if (removed.length > 0) io.to(map).emit(game.id, { [game.tick]: tick, [game.removed]: removed.splice(0) });
    if (rows.length > 0) io.to(map).emit(game.id, { [game.tick]: tick, [game.entities]: rows });
  }
}

setInterval(step, TICK);
await listen(io);
