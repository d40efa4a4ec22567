import { api } from "./api.js";
import { confirmThen, fill, find, showList } from "./dom.js";
import { byName, counted, duration, firstOf, percent, roomName, traffic } from "./format.js";
import { Plot } from "./plot.js";
import { Rates } from "./rates.js";

/** @import { NodeStatus, Overview, Room, RoomStatus } from "./api.js" */
/** @import { Kind } from "./kinds.js" */

const TINTS = ["#5eb1ff", "#4fd6a3", "#f5c35b", "#b99cff", "#ff9d6b", "#6be0ec", "#f58fd0"];
const MOST_LISTED = 100; // of a node's named rooms
const CPU_SPAN = 5; // readings, since a copy's reports are not in step with them

const sum = (/** @type {number} */ a, /** @type {number} */ b) => a + b;

/** The list of nodes and their rooms or copies, and the plots. */
export class ClusterPanel {
  #plots = {
    players: new Plot(find("#plot-players"), String, sum),
    tick: new Plot(find("#plot-tick"), duration, Math.max),
    cpu: new Plot(find("#plot-cpu"), percent, sum),
    delay: new Plot(find("#plot-delay"), duration, Math.max),
    traffic: new Plot(find("#plot-traffic"), traffic, sum),
  };
  #bytes = new Rates(1);
  #cpu = new Rates(CPU_SPAN);
  #hasRates = false;
  /** @type {Map<string, string>} */ #tints = new Map();
  /** The ids of the nodes that this page has drained. The one that served it stops before it can say so. @type {Set<string>} */
  #drained = new Set();
  #kind;
  #onChoose;

  /** @param {Kind} kind @param {(room: Room) => void} onChoose */
  constructor(kind, onChoose) {
    this.#kind = kind;
    this.#onChoose = onChoose;
  }

  /** @param {Overview} overview @param {number} time */
  measure({ nodes, hosted, roomTypes }, time) {
    const rooms = nodes.flatMap((node) => roomsOf(node).filter(({ stalled }) => !stalled).map((status) => ({ ...status, key: rateKey(node, status.room) })));
    const wholeNodes = nodes.flatMap(({ id, census }) => (census ? [{ key: id, bytes: census.bytes }] : []));
    this.#bytes.read(time, [...rooms, ...wholeNodes].map(({ key, bytes }) => [key, bytes]));
    this.#cpu.read(time, rooms.map(({ key, process }) => [key, 100 * (process?.cpuSeconds ?? 0)]));

    const sample = (/** @type {(node: NodeStatus) => number} */ valueOf) =>
      nodes.filter(({ silent }) => !silent).map((node) => ({ id: node.id, tint: this.#tint(node), value: valueOf(node) }));
    const worst = (/** @type {(status: RoomStatus) => number} */ valueOf) => sample((node) => Math.max(0, ...roomsOf(node).map(valueOf)));
    const total = (/** @type {Rates} */ rates) => sample((node) => roomsOf(node).map(({ room }) => rates.of(rateKey(node, room)) ?? 0).reduce(sum, 0));
    this.#plots.players.add(time, sample((node) => node.connected));
    if (hosted) this.#plots.delay.add(time, worst(({ process }) => process?.loopDelayMicros ?? 0));
    else if (roomTypes) this.#plots.tick.add(time, sample(({ census }) => census?.slowestMicros ?? 0));
    else this.#plots.tick.add(time, worst(({ tickMicros }) => tickMicros));
    if (this.#hasRates || !rooms.length) { // else this is the first of the two readings that a rate needs
      this.#plots.traffic.add(time, roomTypes ? sample(({ id }) => this.#bytes.of(id) ?? 0) : total(this.#bytes));
      if (hosted) this.#plots.cpu.add(time, total(this.#cpu));
    }
    this.#hasRates = rooms.length > 0;
  }

  /** @param {NodeStatus} node */
  isDraining({ id, draining }) {
    return draining || this.#drained.has(id);
  }

  /** @param {Overview} overview @param {Room | undefined} chosen @param {boolean} reachable whether the node that served the page still answers */
  show(overview, chosen, reachable) {
    const { words } = this.#kind;
    const budget = 1e6 / overview.tickRate;
    if (overview.tickRate) fill(document, { "#budget": `${duration(budget)} available` });
    showTypes(overview);
    showList(find("#nodes"), "node", overview.nodes, ({ id }) => id, (element, node) => {
      const [isSelf, draining] = [node.id === overview.self, this.isDraining(node)];
      const lost = isSelf && !reachable;
      const trouble = draining ? (lost ? "drained" : "draining") : node.silent ? "not answering" : "";
      fill(element, {
        ".id": node.id,
        ".state": trouble || (isSelf ? "this node" : ""),
        ".facts": node.silent || lost ? node.address : `${node.address} · ${counted(node.connected, words.connected, words.allConnected)}`,
        ".faults": faultsOf(node, this.#kind),
        ".cut": node.census?.found === 0 && countRooms([node]) ? "No room matches." : firstOf(MOST_LISTED, node.census?.found ?? 0),
      });
      find(".heading", element).classList.toggle("troubled", Boolean(trouble));
      find(".swatch", element).style.setProperty("--dot", this.#tint(node));
      Object.assign(find(".drain", element), { disabled: draining || !reachable, onclick: () => this.#offerDrain(node, overview) });
      this.#showRooms(find(".rooms", element), node, chosen, budget);
    });
  }

  /** @param {HTMLElement} list @param {NodeStatus} node @param {Room | undefined} chosen @param {number} budget of a tick */
  #showRooms(list, node, chosen, budget) {
    const kind = this.#kind;
    showList(list, `${kind.words.room}-row`, roomsOf(node), ({ room }) => roomName(room), (row, status) => {
      const { room } = status;
      fill(row, kind.cells(status, { bytes: this.#bytes.of(rateKey(node, room)), cpu: this.#cpu.of(rateKey(node, room)) }));
      find(".health", row).classList.toggle("troubled", kind.troubled(status, budget));
      const current = chosen !== undefined && roomName(chosen) === roomName(room);
      Object.assign(find("button", row), { title: kind.title(room), ariaCurrent: `${current}`, onclick: () => this.#onChoose(room) });
    });
  }

  /** @param {NodeStatus} node @param {Overview} overview */
  #offerDrain(node, { nodes, self }) {
    const { words } = this.#kind;
    const effects = [
      nodes.some((other) => other !== node && !other.draining && !other.silent) ? words.drain : words.drainLast,
      node.id === self ? "This dashboard stops with it." : "",
    ];
    confirmThen({ question: `Drain node ${node.id}?`, effect: effects.join(" "), verb: "Drain" }, async () => {
      await api.drain(node.id);
      this.#drained.add(node.id);
    });
  }

  /** @param {NodeStatus} node */
  #tint({ id }) {
    const tint = this.#tints.get(id) ?? TINTS[this.#tints.size % TINTS.length];
    this.#tints.set(id, tint);
    return tint;
  }
}

/** By name, but named rooms, of which a node lists only some, have the stalled and the fullest first. @param {NodeStatus} node @returns {RoomStatus[]} */
export function roomsOf({ rooms, census }) {
  const urgency = (/** @type {RoomStatus} */ { stalled, players }) => (!census ? 0 : stalled ? Number.MAX_SAFE_INTEGER : players);
  return (rooms ?? []).toSorted((a, b) => urgency(b) - urgency(a) || byName(roomName(a.room), roomName(b.room)));
}

/** @param {NodeStatus[]} nodes */
export const countRooms = (nodes) =>
  nodes.flatMap((node) => (node.census ? Object.values(node.census.types).map(({ rooms }) => rooms) : roomsOf(node).length)).reduce(sum, 0);

/** Lists a game's room types with their counts over the cluster. A click searches for that type's rooms. @param {Overview} overview */
function showTypes({ nodes, roomTypes = [] }) {
  const search = /** @type {HTMLInputElement} */ (find("#room-search"));
  showList(find("#types ul"), "type-row", roomTypes, String, (row, name) => {
    const total = (/** @type {"rooms" | "players"} */ what) => nodes.map(({ census }) => census?.types[name]?.[what] ?? 0).reduce(sum, 0);
    const sought = search.value === `${name}/`;
    fill(row, { ".name": name, ".count": total("rooms"), ".players": total("players") });
    Object.assign(find("button", row), { ariaCurrent: `${sought}`, onclick: () => (search.value = search.value === `${name}/` ? "" : `${name}/`) });
  });
}

/** @param {NodeStatus} node @param {Room} room */
const rateKey = (node, room) => `${node.id} ${roomName(room)}`;

/** What keeps a node from serving its players well. @param {NodeStatus} node @param {Kind} kind */
function faultsOf({ health: { databaseFailing, busFailing, cutOff, unsavedRooms, brokenRooms } }, { words }) {
  return [
    databaseFailing && "Its calls to the database fail.",
    busFailing && "Its messages through Redis fail.",
    cutOff && `It is cut off, and runs no ${words.rooms}.`,
    unsavedRooms && `It cannot save ${counted(unsavedRooms, words.room, words.rooms)}.`,
    brokenRooms && `It has shut ${counted(brokenRooms, `failing ${words.room}`, `failing ${words.rooms}`)}.`,
  ].filter(Boolean).join(" ");
}
