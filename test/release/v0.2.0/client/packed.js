// Reads the packed form, which docs/protocol.md specifies.

/** @import { Entity } from "../types.js" */
/** @import { Dictionary, Packet } from "./link.js" */

/** @typedef {string | [text: string, ...literals: unknown[]]} Part */

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const TURNS = [0, 0, 1, 3]; // by move, in quarters clockwise

/** @param {unknown} argument @returns {argument is Part} */
const isPart = (argument) => typeof argument === "string" || Array.isArray(argument);

/** @type {typeof import("../types.js").unpack} */
export function unpack(update) {
  return isPart(update) ? new PartReader(update).read("rows") : /** @type {any} */ (update);
}

/** Gives a connection's packets their JSON form, whichever they came in. */
export class Unpacker {
  #tick = 0;

  /** @param {unknown[]} args of the event @param {Dictionary} dictionary @returns {Packet} */
  mapInit([init], { mapInit }) {
    const packet = /** @type {Packet} */ (unpack(init));
    this.#tick = packet[mapInit.tick] ?? 0;
    return packet;
  }

  /** @param {any[]} args of the event @param {Dictionary} dictionary @param {ReadonlyMap<number, Entity>} entities as they were before it @returns {Packet} */
  game(args, { game, entity }, entities) {
    let [packet] = args;
    if (isPart(packet)) {
      const step = (/** @type {number} */ id, /** @type {number} */ turn) => stepRow(/** @type {Entity} */ (entities.get(id)), turn, entity.exports);
      const parts = args.filter(isPart).map((part) => new PartReader(part).read(game.entities, step));
      packet = Object.assign({ [game.tick]: args.find(Number.isInteger) ?? this.#tick + 1 }, ...parts);
    }
    this.#tick = packet[game.tick] ?? 0;
    return packet;
  }
}

/** The row of an entity that has arrived on the tile that it faced. @param {Entity} entity @param {number} turn @param {string[]} fields */
function stepRow({ id, x, y, direction }, turn, fields) {
  const changes = new Map(direction % 2 ? [["x", x + 2 - direction]] : [["y", y + direction - 1]]);
  if (turn) changes.set("direction", (direction + turn) % 4);
  const mask = fields.map((field) => (changes.has(field) ? "1" : "0")).join("").replace(/0+$/, "");
  return [id, mask, ...fields.flatMap((field) => changes.get(field) ?? [])];
}

class PartReader {
  #text;
  #literals;
  #at = 0;
  #literalsRead = 0;

  /** @param {Part} part */
  constructor(part) {
    this.#text = typeof part === "string" ? part : part[0];
    this.#literals = typeof part === "string" ? [] : part.slice(1);
  }

  /** @param {string | number} rowsKey @param {(id: number, turn: number) => unknown[]} [step] @returns {Packet} */
  read(rowsKey, step) {
    const rows = [];
    for (let id = 0; this.#at < this.#text.length && this.#text[this.#at] !== "{"; ) {
      const head = this.#number();
      id += Math.floor(head / 4);
      rows.push(head % 4 ? step?.(id, TURNS[head % 4]) : this.#row(id));
    }
    const object = this.#at < this.#text.length ? this.#value() : {};
    return rows.length > 0 ? { [rowsKey]: rows, ...object } : object;
  }

  /** @param {number} id */
  #row(id) {
    const mask = this.#mask();
    return [id, mask, ...Array.from(mask.replaceAll("0", ""), () => this.#value())];
  }

  /** @returns {any} */
  #value() {
    switch (this.#text[this.#at++]) {
      case "[": return this.#list();
      case "{": return this.#object();
      case "#": return this.#mask();
      case "$": return this.#literals[this.#literalsRead++];
      case "@": return this.#literals[this.#number()];
      case "-": return -this.#value();
      case ".": return this.#number() / 10;
      case ":": return this.#number() / 100;
      case ";": return this.#number() / 1000;
    }
    this.#at--;
    return this.#number();
  }

  #list() {
    /** @type {unknown[]} */
    const list = [];
    while (!this.#takes("]")) {
      if (!this.#takes("*")) list.push(this.#value());
      else for (let count = this.#number(); count > 0; count--) list.push(list.at(-1));
    }
    return list;
  }

  #object() {
    const members = [];
    while (!this.#takes("}")) members.push([this.#value(), this.#value()]);
    return Object.fromEntries(members); // Unlike an assignment, it keeps a key "__proto__" a key.
  }

  /** A mask can have 64 bits, which is more than a number holds. */
  #mask() {
    let mask = "";
    for (let digit = 32; digit >= 32; ) {
      digit = this.#digit();
      for (let bit = 0; bit < 5; bit++) mask += (digit >> bit) & 1;
    }
    return mask.replace(/0+$/, "");
  }

  #number() {
    let number = 0;
    for (let digit = 32, scale = 1; digit >= 32; scale *= 32) {
      digit = this.#digit();
      number += (digit % 32) * scale;
    }
    return number;
  }

  #digit() {
    const digit = BASE64.indexOf(this.#text[this.#at++] ?? "end");
    if (digit < 0) throw new SyntaxError(`tilewire: a packed packet cannot be read at character ${this.#at}`);
    return digit;
  }

  /** @param {string} mark */
  #takes(mark) {
    const found = this.#text[this.#at] === mark;
    if (found) this.#at++;
    return found;
  }
}
