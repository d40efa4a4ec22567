import { api } from "./api.js";
import { confirmThen, fill, find, showList } from "./dom.js";
import { counted, duration, roomName, traffic } from "./format.js";
import { Plot } from "./plot.js";

/** @import { NodeStatus, Overview, Room, RoomStatus } from "./api.js" */

const TINTS = ["#5eb1ff", "#4fd6a3", "#f5c35b", "#b99cff", "#ff9d6b", "#6be0ec", "#f58fd0"];

const sum = (/** @type {number} */ a, /** @type {number} */ b) => a + b;

/** The list of nodes and rooms, and the plots. */
export class ClusterPanel {
  #players = new Plot(find("#plot-players"), String, sum);
  #ticks = new Plot(find("#plot-tick"), duration, Math.max);
  #traffic = new Plot(find("#plot-traffic"), traffic, sum);
  /** @type {Map<string, string>} */ #tints = new Map();
  /** @type {Map<string, { time: number, bytes: number, rate?: number }>} */ #meters = new Map();
  #onChoose;

  /** @param {(room: Room) => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
  }

  /** @param {Overview} overview @param {number} time */
  measure({ nodes }, time) {
    const earlier = this.#meters;
    this.#meters = new Map();
    for (const node of nodes) {
      for (const { room, bytes } of roomsOf(node).filter(({ stalled }) => !stalled)) {
        const last = earlier.get(meterKey(node, room));
        // A room that has reopened counts from 0 again.
        const rate = last && ((bytes < last.bytes ? bytes : bytes - last.bytes) * 1000) / (time - last.time);
        this.#meters.set(meterKey(node, room), { time, bytes, rate });
      }
    }
    const sample = (/** @type {(node: NodeStatus) => number} */ valueOf) =>
      nodes.filter(({ silent }) => !silent).map((node) => ({ id: node.id, tint: this.#tint(node), value: valueOf(node) }));
    this.#players.add(time, sample((node) => node.connected));
    this.#ticks.add(time, sample((node) => Math.max(0, ...roomsOf(node).map(({ tickMicros }) => tickMicros))));
    if (earlier.size || !this.#meters.size) { // else this is the first of the two readings that a rate needs
      this.#traffic.add(time, sample((node) => roomsOf(node).map(({ room }) => this.#rate(node, room) ?? 0).reduce(sum, 0)));
    }
  }

  /** @param {Overview} overview @param {Room | undefined} chosen */
  show(overview, chosen) {
    const budget = 1e6 / overview.tickRate;
    fill(document, { "#budget": `${duration(budget)} available` });
    showList(find("#nodes"), "node", overview.nodes, ({ id }) => id, (element, node) => {
      const trouble = node.draining ? "draining" : node.silent ? "not answering" : "";
      fill(element, {
        ".id": node.id,
        ".state": trouble || (node.id === overview.self ? "this node" : ""),
        ".facts": node.silent ? node.address : `${node.address} · ${counted(node.connected, "player")} connected`,
      });
      find(".heading", element).classList.toggle("troubled", Boolean(trouble));
      find(".swatch", element).style.setProperty("--dot", this.#tint(node));
      Object.assign(find(".drain", element), { disabled: node.draining, onclick: () => offerDrain(node, overview) });

      showList(find(".rooms", element), "room-row", roomsOf(node), ({ room }) => roomName(room), (row, { room, stalled, players, tickMicros }) => {
        const rate = this.#rate(node, room);
        fill(row, {
          ".name": roomName(room),
          ".players": stalled ? "–" : players,
          ".tick": stalled ? "stalled" : duration(tickMicros),
          ".traffic": rate === undefined ? "–" : traffic(rate),
        });
        find(".tick", row).classList.toggle("troubled", stalled || tickMicros > budget);
        const current = chosen !== undefined && roomName(chosen) === roomName(room);
        Object.assign(find("button", row), { title: roomName(room), ariaCurrent: `${current}`, onclick: () => this.#onChoose(room) });
      });
    });
  }

  /** @param {NodeStatus} node @param {Room} room */
  #rate(node, room) {
    return this.#meters.get(meterKey(node, room))?.rate;
  }

  /** @param {NodeStatus} node */
  #tint({ id }) {
    const tint = this.#tints.get(id) ?? TINTS[this.#tints.size % TINTS.length];
    this.#tints.set(id, tint);
    return tint;
  }
}

/** @param {NodeStatus} node @returns {RoomStatus[]} */
export const roomsOf = (node) => node.rooms ?? [];

/** @param {NodeStatus} node @param {Room} room */
const meterKey = (node, room) => `${node.id} ${roomName(room)}`;

/** @param {NodeStatus} node @param {Overview} overview */
function offerDrain(node, { nodes, self }) {
  const effects = [
    nodes.some((other) => other !== node && !other.draining && !other.silent)
      ? "It saves its rooms, hands them to the other nodes and stops. Its players reconnect."
      : "It saves its rooms and stops. No other node is running, so the game is down until one starts.",
    node.id === self ? "This dashboard stops with it." : "",
  ];
  confirmThen({ question: `Drain node ${node.id}?`, effect: effects.join(" "), verb: "Drain" }, () => api.drain(node.id));
}
