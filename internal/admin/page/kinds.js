// What differs between a tile world, a hosted game and room types, in the panels that all have.

import { byName, bytes, duration, percent, playerName, roomName, traffic } from "./format.js";

/** @import { Figure, Overview, Picture, Room, RoomStatus } from "./api.js" */
/** @typedef {typeof TILES} Kind */
/** @typedef {{ bytes?: number, cpu?: number }} RoomRates */

const NONE = "–";

export const TILES = {
  /** The class of the page's body, which shows the parts that are marked `if-NAME`. */
  name: "tiles",
  words: {
    room: "room",
    rooms: "rooms",
    player: "player",
    connected: "player connected",
    allConnected: "players connected",
    packet: "packet",
    noRoom: "No room is open. One opens when a player joins.",
    closed: "This room is not open.",
    choose: "Choose a player to see its packets.",
    waiting: "Waiting for a packet. A still room is silent.",
    gone: "has left this room",
    was: "was in this room",
    search: "Find by name",
    kick: "The player leaves the room, and its client does not reconnect by itself. This is no ban: it can join again.",
    drain: "It saves its rooms, hands them to the other nodes and stops. Its players reconnect.",
    drainLast: "It saves its rooms and stops. No other node is running, so the game is down until one starts.",
  },
  /** @type {(room: Room) => string} */
  title: roomName,
  /** The cells of a room's row, by selector. @type {(status: RoomStatus, rates: RoomRates) => Record<string, string | number>} */
  cells: ({ room, stalled, players, tickMicros }, rates) => ({
    ".name": roomName(room),
    ".players": stalled ? NONE : players,
    ".health": stalled ? "stalled" : duration(tickMicros),
    ".traffic": rates.bytes === undefined ? NONE : traffic(rates.bytes),
  }),
  /** @type {(status: RoomStatus, tickBudget: number) => boolean} */
  troubled: ({ stalled, tickMicros }, tickBudget) => stalled || tickMicros > tickBudget,
  /** @type {(player: Figure) => string} */
  place: ({ dropped, x, y }) => (dropped ? "dropped" : `${x}, ${y}`),
  /** @type {(a: Figure, b: Figure) => number} */
  order: (a, b) => byName(playerName(a), playerName(b)) || a.id - b.id,
  /** Milliseconds between two looks at a room. @type {(latest: Picture | undefined) => number} */
  period: () => 200,
};

/** @type {Kind} */
export const HOSTED = {
  name: "hosted",
  words: {
    room: "copy",
    rooms: "copies",
    player: "connection",
    connected: "connection",
    allConnected: "connections",
    packet: "message",
    noRoom: "No copy is running.",
    closed: "This copy is not running.",
    choose: "Choose a connection to see its messages.",
    waiting: "Waiting for a message.",
    gone: "has disconnected",
    was: "was connected to this copy",
    search: "Find by id or address",
    kick: "The game disconnects it, and its client does not reconnect by itself. This is no ban: it can connect again.",
    drain: "It stops its copies, which lose what they hold in memory, and then itself. Its clients reconnect to the other nodes.",
    drainLast: "It stops its copies, and then itself. No other node is running, so the game is down until one starts.",
  },
  title: ({ instance }) => `Copy ${instance}`,
  cells: ({ room, players, process }, { cpu }) => ({
    ".name": room.instance,
    ".health": process?.state ?? "stalled",
    ".players": process ? players : NONE,
    ".cpu": cpu === undefined ? NONE : percent(cpu),
    ".memory": process?.memoryBytes ? bytes(process.memoryBytes) : NONE,
    ".delay": process ? duration(process.loopDelayMicros) : NONE,
    ".restarts": process?.restarts ?? NONE,
  }),
  troubled: ({ process }) => process?.state !== "running",
  place: ({ address = "" }) => address,
  order: (a, b) => (a.character ?? 0) - (b.character ?? 0),
  // Each look lists every connection, so a crowded copy is looked at less often.
  period: (latest) => Math.min(Math.max(200, (latest?.entities.length ?? 0) / 5), 2000),
};

/** @type {Kind} */
export const ROOM_TYPES = {
  ...TILES,
  name: "types",
  words: {
    ...TILES.words,
    connected: "connection",
    allConnected: "connections",
    packet: "event",
    noRoom: "No room is awake.",
    closed: "This room is not awake: it sleeps, or has closed.",
    choose: "Choose a player to see its events.",
    waiting: "Waiting for an event.",
    search: "Find by id",
    kick: "The player loses its seat, and its clients are disconnected and do not reconnect by themselves. This is no ban: it can join again.",
  },
  troubled: ({ stalled }) => Boolean(stalled),
  place: ({ dropped }) => (dropped ? "dropped" : ""),
  // Each look also has the room encode its whole state, so it waits a second more for each megabyte.
  period: (latest) => 300 + HOSTED.period(latest) + (latest?.contents?.stateBytes ?? 0) / 1000,
};

/** @param {Overview} overview */
export const kindOf = ({ hosted, roomTypes }) => (hosted ? HOSTED : roomTypes ? ROOM_TYPES : TILES);
