import { TILE, Tiles } from "./art.js";
import { element, penOf } from "./dom.js";

/**
 * @typedef {object} Patch a segment, ready to draw
 * @property {number} left in map pixels, as is `top`
 * @property {number} top
 * @property {HTMLCanvasElement} picture its layers
 * @property {tilewire.Segment["decorations"]} animated the tiles to draw over the picture in each frame
 * @property {tilewire.Segment["decorations"]} decorations
 */

/** Draws each segment's layers once, and keeps the result. */
export class Ground {
  /** @type {Map<tilewire.Segment, Patch>} */
  #patches = new Map();

  /** @param {tilewire.GameMap} map */
  constructor(map) {
    this.map = map;
    this.tiles = new Tiles(map, () => this.#patches.clear());
  }

  /** The patches that a player on a tile sees. @param {tilewire.Point} tile */
  around({ x, y }) {
    const steps = [-this.map.segmentSize, 0, this.map.segmentSize];
    const segments = steps.flatMap((dy) => steps.flatMap((dx) => this.map.segmentAt(x + dx, y + dy) ?? []));
    return segments.map((segment) => this.#patches.get(segment) ?? this.#paint(segment));
  }

  /** @param {tilewire.Segment} segment @returns {Patch} */
  #paint(segment) {
    const size = this.map.segmentSize;
    const [left, top] = [segment.x * size * TILE, segment.y * size * TILE];
    const picture = element("canvas", { width: size * TILE, height: size * TILE });
    const pen = penOf(picture);
    /** @type {Map<number, [number, number, number]>} */
    const animated = new Map();
    for (const layer of segment.layers) {
      layer.forEach((tile, i) => {
        if (!tile) return;
        const [x, y] = [(i % size) * TILE, (Math.floor(i / size) + 1) * TILE];
        this.tiles.draw(pen, tile, x, y);
        // Only a place's top tile moves: water must not be drawn over its bridge.
        if (this.tiles.describe(tile).animation) animated.set(i, [tile, left + x, top + y]);
        else animated.delete(i);
      });
    }
    const patch = { left, top, picture, animated: [...animated.values()], decorations: segment.decorations };
    this.#patches.set(segment, patch);
    return patch;
  }
}
