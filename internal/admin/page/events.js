import { fill, find, showList } from "./dom.js";
import { byName, bytes, firstOf, number, traffic } from "./format.js";
import { Rates } from "./rates.js";

/** @import { Overview, Traffic } from "./api.js" */
/** @typedef {"messageRate" | "byteRate" | "messages" | "bytes"} Cost */
/** @typedef {Traffic & Record<Cost, number>} Row */

const MOST_ROWS = 100;
const SPAN = 5; // readings, so that rows of about the same cost do not swap places every second

/** A hosted game's events over the whole cluster, the costliest first. */
export class EventTable {
  #messages = new Rates(SPAN);
  #bytes = new Rates(SPAN);
  /** @type {Row[]} */ #rows = [];
  /** @type {Cost} */ #cost = "byteRate";
  #headings = [...find("#events").querySelectorAll("th[data-cost]")];

  constructor() {
    for (const heading of this.#headings) {
      find("button", heading).onclick = () => {
        this.#cost = /** @type {Cost} */ (heading.getAttribute("data-cost"));
        this.#show();
      };
    }
  }

  /** @param {Overview} overview @param {number} time */
  measure({ nodes }, time) {
    // Each node's counters have rates of their own, or a node that comes or goes would look like traffic.
    const counters = nodes.flatMap(({ id, traffic = [] }) => traffic.map((counter) => ({ ...counter, key: `${id} ${keyOf(counter)}` })));
    this.#messages.read(time, counters.map(({ key, messages }) => [key, messages]));
    this.#bytes.read(time, counters.map(({ key, bytes }) => [key, bytes]));

    /** @type {Map<string, Row>} */
    const rows = new Map();
    for (const counter of counters) {
      const row = rows.get(keyOf(counter)) ?? { event: counter.event, up: counter.up, messages: 0, bytes: 0, messageRate: 0, byteRate: 0 };
      row.messages += counter.messages;
      row.bytes += counter.bytes;
      row.messageRate += this.#messages.of(counter.key) ?? 0;
      row.byteRate += this.#bytes.of(counter.key) ?? 0;
      rows.set(keyOf(counter), row);
    }
    this.#rows = [...rows.values()];
    this.#show();
  }

  #show() {
    const cost = this.#cost;
    const rows = this.#rows.sort((a, b) => b[cost] - a[cost] || b.bytes - a.bytes || byName(keyOf(a), keyOf(b)));
    for (const heading of this.#headings) heading.ariaSort = heading.getAttribute("data-cost") === cost ? "descending" : null;
    fill(document, { "#events-facts": firstOf(MOST_ROWS, rows.length), "#events-hint": rows.length ? "" : "No event has been sent yet." });
    showList(find("#events tbody"), "event-row", rows.slice(0, MOST_ROWS), keyOf, (element, row) => {
      fill(element, {
        ".kind": row.up ? "↑ in" : "↓ out",
        ".event": row.event,
        ".message-rate": number(row.messageRate),
        ".byte-rate": traffic(row.byteRate),
        ".messages": number(row.messages),
        ".bytes": bytes(row.bytes),
      });
      element.classList.toggle("up", Boolean(row.up));
      find(".event", element).title = row.event;
    });
  }
}

/** @param {Traffic} traffic */
const keyOf = ({ up, event }) => `${up ? "in" : "out"} ${event}`;
