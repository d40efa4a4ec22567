/** @import { GameMap, Segment, Tileset } from "../types.js" */
/** @import { Dictionary, Packet } from "./link.js" */

/**
 * The ground, as far as the player has seen it.
 * @implements {GameMap}
 */
export class KnownMap {
  /** @type {Map<string, Segment>} */
  #segments = new Map();
  #dictionary;

  /** @param {Dictionary} dictionary @param {Packet} init */
  constructor(dictionary, init) {
    const keys = dictionary.mapInit;
    this.#dictionary = dictionary;
    /** @type {string} */ this.name = init[keys.map] ?? "";
    /** @type {number} */ this.width = init[keys.width];
    /** @type {number} */ this.height = init[keys.height];
    /** @type {number} */ this.segmentSize = init[keys.segmentSize];
    /** @type {[number, number]} */ this.origin = init[keys.origin] ?? [0, 0];
    /** @type {[number, number]} */ this.tileSize = init[keys.tileSize] ?? [0, 0];
    /** @type {Tileset[]} */ this.tilesets = init[keys.tilesets] ?? [];
  }

  /** A segment's ground is sent only the first time that it comes into view. @param {Packet} segment */
  learn(segment) {
    const { segment: keys, static: groundKeys } = this.#dictionary;
    const x = segment[keys.x] ?? 0;
    const y = segment[keys.y] ?? 0;
    if (this.#segments.has(`${x},${y}`)) return;
    const ground = segment[keys.static] ?? {};
    this.#segments.set(`${x},${y}`, {
      x,
      y,
      layers: ground[groundKeys.layers] ?? [],
      blocked: new Set(ground[groundKeys.blocked]),
      decorations: ground[groundKeys.decorations] ?? [],
    });
  }

  /** @param {number} x @param {number} y */
  segmentAt(x, y) {
    if (x >= this.width || y >= this.height) return undefined;
    return this.#segments.get(`${Math.floor(x / this.segmentSize)},${Math.floor(y / this.segmentSize)}`);
  }

  /** @param {number} x @param {number} y */
  isBlocked(x, y) {
    const size = this.segmentSize;
    return this.segmentAt(x, y)?.blocked.has((y % size) * size + (x % size)) ?? true;
  }
}
