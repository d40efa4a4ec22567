import { fill, find, instantiate } from "./dom.js";
import { bytes, counted } from "./format.js";
import { namer } from "./names.js";

/** @import { Dictionary, Packet } from "./api.js" */

const MOST_ROWS = 200;
const MOST_NUMBERS = 24; // of a list such as a layer's tiles
const MOST_TEXT = 4000; // of a packet as it was sent

/** One player's packets, the newest last. */
export class PacketLog {
  #list = find("#packets");
  #pause = find("#pause");
  /** @type {ReturnType<typeof namer> | undefined} */ #name;
  #missed = 0;

  constructor() {
    this.#pause.onclick = () => (this.#pause.ariaPressed = `${!this.#paused}`);
    this.#list.onclick = () => (this.#pause.ariaPressed = "true"); // or the packet being read would scroll away
  }

  get #paused() {
    return this.#pause.ariaPressed === "true";
  }

  get empty() {
    return !this.#list.childElementCount;
  }

  /** @param {Dictionary} dictionary */
  use(dictionary) {
    this.#name = namer(dictionary);
  }

  clear() {
    this.#list.replaceChildren();
    this.#pause.ariaPressed = "false";
    this.#missed = 0;
  }

  /** @param {Packet[]} packets @param {number} missed how many came before them and were not kept */
  add(packets, missed) {
    const list = this.#list;
    this.#missed += missed + (this.#paused ? packets.length : 0);
    if (this.#paused || !packets.length) return;
    if (this.#missed) list.append(textElement("li", "gap", `${counted(this.#missed, "packet")} not shown`));
    this.#missed = 0;
    list.append(...packets.map((packet) => this.#row(packet)));
    while (list.childElementCount > MOST_ROWS) list.children[0].remove();
    list.scrollTop = list.scrollHeight;
  }

  /** @param {Packet} packet */
  #row({ up, json }) {
    const [row, sent] = [instantiate("packet"), JSON.parse(json)];
    if (up) {
      const { sequence, action, value } = sent;
      row.className = "up";
      fill(row, { ".kind": "↑ input" });
      find(".named", row).append(...pieces({ sequence, [action || "unreadable"]: value ?? null }));
    } else if (this.#name) {
      const { kind, body } = this.#name(sent);
      fill(row, { ".kind": `↓ ${kind}`, ".size": bytes(new Blob([json]).size), pre: json.length > MOST_TEXT ? `${json.slice(0, MOST_TEXT)}…` : json });
      find(".named", row).append(...pieces(body));
    }
    return row;
  }
}

/** @param {string} tag @param {string} className @param {string} textContent */
const textElement = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

/** A value as coloured text. @param {unknown} value @returns {(string | Node)[]} */
function pieces(value) {
  if (typeof value === "string") return [textElement("bdi", "text", JSON.stringify(value))];
  if (typeof value !== "object" || value === null) return [`${value}`];
  if (!Array.isArray(value)) {
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    return ["{", ...joined(members.map(([key, member]) => [textElement("span", "key", `${key}: `), ...pieces(member)])), "}"];
  }
  if (value.length > MOST_NUMBERS && value.every(Number.isFinite)) return [`[${value.length} numbers]`];
  return ["[", ...joined(value.map(pieces)), "]"];
}

/** @param {(string | Node)[][]} parts */
const joined = (parts) => parts.flatMap((part, i) => (i ? [", ", ...part] : part));
