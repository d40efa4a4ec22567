import { spell } from "./spelling.js";

/** @import { Packet } from "./api.js" */
/** @import { LineReader } from "./lines.js" */

/**
 * @typedef {object} Entry
 * @property {number} number counts from 1, in the order of arrival
 * @property {Packet} packet
 * @property {LineReader} read as of its arrival, since a restart may bring another dictionary
 * @property {string} text as the log shows it, in lower case
 * @typedef {{ number: number, gap: string }} Gap says what was lost in its place
 */

const MOST_KEPT = 5000; // of each direction, so that a flood one way leaves the other whole

/** The packets of a followed player, whether or not the log shows them. */
export class PacketHistory {
  /** The number of the newest entry or gap. */ latest = 0;
  /** Whether some of the oldest were let go. */ overflowed = false;
  /** @type {{ in: Entry[], out: Entry[], gaps: Gap[] }} */ #kept = { in: [], out: [], gaps: [] };

  /** @param {Packet} packet @param {LineReader} read */
  add(packet, read) {
    const { label, body } = read(packet);
    const text = `${label} ${spell(body).map((piece) => piece.text).join("")}`.toLowerCase();
    this.#keep(this.#kept[packet.up ? "in" : "out"], { number: ++this.latest, packet, read, text });
  }

  /** @param {string} gap */
  addGap(gap) {
    this.#keep(this.#kept.gaps, { number: ++this.latest, gap });
  }

  /**
   * Returns the entries that have every word of a filter, and none that it gives as -word, oldest first.
   * A gap may have held a match, so all are returned.
   * @param {string} filter @param {string} direction "in", "out", or empty for both
   */
  matching(filter, direction) {
    const words = filter.toLowerCase().split(/\s+/).filter((word) => word !== "-");
    const entries = [...(direction === "out" ? [] : this.#kept.in), ...(direction === "in" ? [] : this.#kept.out)];
    const matches = entries.filter(({ text }) => words.every((word) => (word.startsWith("-") ? !text.includes(word.slice(1)) : text.includes(word))));
    return [...matches, ...this.#kept.gaps].sort((a, b) => a.number - b.number);
  }

  /** @template T @param {T[]} list @param {T} item */
  #keep(list, item) {
    if (list.push(item) <= MOST_KEPT) return;
    list.shift();
    this.overflowed = true;
  }
}
