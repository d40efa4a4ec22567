import { fill, find, instantiate } from "./dom.js";
import { bytes, counted } from "./format.js";

/** @import { Packet } from "./api.js" */
/** @import { LineReader } from "./lines.js" */

const MOST_ROWS = 200;
const MOST_NUMBERS = 24; // of a list such as a layer's tiles
const MOST_VALUES = 1000; // of one packet, which also bounds its depth
const MOST_TEXT = 4000; // of a string, and of a packet as it was sent

/** One player's packets, the newest last. */
export class PacketLog {
  #list = find("#packets");
  #pause = find("#pause");
  /** @type {LineReader | undefined} */ #read;
  #missed = 0;
  #noun;

  /** @param {string} noun for a packet */
  constructor(noun) {
    this.#noun = noun;
    this.#pause.onclick = () => (this.#pause.ariaPressed = `${!this.#paused}`);
    this.#list.onclick = () => (this.#pause.ariaPressed = "true"); // or the packet being read would scroll away
  }

  get #paused() {
    return this.#pause.ariaPressed === "true";
  }

  get empty() {
    return !this.#list.childElementCount;
  }

  /** @param {LineReader} read */
  use(read) {
    this.#read = read;
  }

  clear() {
    this.#list.replaceChildren();
    this.#pause.ariaPressed = "false";
    this.#missed = 0;
  }

  /** @param {Packet[]} packets @param {number} missed how many came before them and were not kept */
  add(packets, missed) {
    const [list, read] = [this.#list, this.#read];
    this.#missed += missed + (this.#paused ? packets.length : 0);
    if (this.#paused || !packets.length || !read) return;
    if (this.#missed) list.append(textElement("li", "gap", `${counted(this.#missed, this.#noun)} not shown`));
    this.#missed = 0;
    list.append(...packets.map((packet) => this.#row(packet, read)));
    while (list.childElementCount > MOST_ROWS) list.children[0].remove();
    list.scrollTop = list.scrollHeight;
  }

  /** @param {Packet} packet @param {LineReader} read */
  #row(packet, read) {
    const row = instantiate("packet");
    const { label, body, size, raw = "" } = read(packet);
    row.classList.toggle("up", Boolean(packet.up));
    fill(row, { ".arrow": packet.up ? "↑ " : "↓ ", ".label": label, ".size": size === undefined ? "" : bytes(size), pre: cut(raw) });
    if (body !== undefined) write(find(".named", row), body);
    return row;
  }
}

/** @param {string} text */
const cut = (text) => (text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text);

/** @param {string} tag @param {string} className @param {string} textContent */
const textElement = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

/** Writes a value as coloured text. @param {HTMLElement} line @param {unknown} value @param {{ left: number }} budget of values, for the whole line */
function write(line, value, budget = { left: MOST_VALUES }) {
  if (typeof value === "string") return line.append(textElement("bdi", "text", JSON.stringify(cut(value))));
  if (typeof value !== "object" || value === null) return line.append(`${value}`);
  const isList = Array.isArray(value);
  if (isList && value.length > MOST_NUMBERS && value.every(Number.isFinite)) return line.append(`[${value.length} numbers]`);
  line.append(isList ? "[" : "{");
  for (const [i, [key, member]] of Object.entries(value).filter(([, member]) => member !== undefined).entries()) {
    if (i) line.append(", ");
    if (budget.left-- <= 0) {
      line.append("…");
      break;
    }
    if (!isList) line.append(textElement("bdi", "key", cut(key)), textElement("span", "key", ": "));
    write(line, member, budget);
  }
  line.append(isList ? "]" : "}");
}
