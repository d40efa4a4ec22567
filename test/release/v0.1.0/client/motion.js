/** @import { Entity, Point } from "../types.js" */

const STEPS = [[0, -1], [1, 0], [0, 1], [-1, 0]]; // by direction
const LONGEST_GLIDE = 3; // tiles; anything longer is a teleport

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/**
 * Where an entity is drawn. The server tells of a step as it begins, so the picture
 * heads for the next tile with no delay, and never beyond it.
 */
export class Motion {
  /** @type {Point} */ #from;
  /** @type {Point} */ #to;
  #start = 0;
  #duration = 0;

  /** @param {Point} tile */
  constructor({ x, y }) {
    this.#from = this.#to = { x, y };
  }

  /** Sets out from where the picture is, so that an early or late packet causes no jump. @param {Entity} entity @param {number} now */
  follow({ x, y, direction, destination, speed }, now) {
    const [dx, dy] = (destination && speed && STEPS[direction]) || [0, 0];
    const to = { x: x + dx, y: y + dy };
    if (distance(to, this.#to) === 0) return;
    const drawn = this.at(now);
    this.#from = distance(drawn, to) > LONGEST_GLIDE ? { x, y } : drawn;
    this.#to = to;
    this.#start = now;
    this.#duration = speed ? (1000 / speed) * (destination ? 1 : Math.min(1, distance(this.#from, to))) : 0;
  }

  /** @param {number} now @returns {Point} */
  at(now) {
    const elapsed = Math.max(0, now - this.#start);
    if (elapsed >= this.#duration) return { ...this.#to };
    const part = elapsed / this.#duration;
    return { x: this.#from.x + (this.#to.x - this.#from.x) * part, y: this.#from.y + (this.#to.y - this.#from.y) * part };
  }
}
