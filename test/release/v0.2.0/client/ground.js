/** @import { Entity, GameMap, Point } from "../types.js" */

const SIDES = [{ x: 0, y: -1 }, { x: 1, y: 0 }, { x: 0, y: 1 }, { x: -1, y: 0 }]; // by direction

/** @param {Point} tile @param {number} direction @returns {Point} */
export const beside = ({ x, y }, direction, count = 1) => ({ x: x + SIDES[direction].x * count, y: y + SIDES[direction].y * count });

/** @param {Point} a @param {Point} b */
export const stepsBetween = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** Two that are both missing are the same too. @param {Point | undefined} a @param {Point | undefined} b */
export const isSame = (a, b) => a?.x === b?.x && a?.y === b?.y;

/** Whether going straight on from a tile meets another, or is there already. @param {Point} from @param {number} direction @param {Point} tile */
export const leadsTo = (from, direction, tile) => isSame(beside(from, direction, stepsBetween(from, tile)), tile);

/** Where one can walk, as far as the client knows. What it has not seen counts as open. */
export class Ground {
  #map;
  /** @type {{ x: number, y: number, width: number, height: number }[]} */
  #solids = [];

  /** @param {GameMap} map */
  constructor(map) {
    this.#map = map;
  }

  /** @param {Iterable<Entity>} entities all that are in view */
  findSolids(entities) {
    this.#solids = [];
    for (const { x, y, solidSize } of entities) {
      if (solidSize) this.#solids.push({ x, y, width: solidSize[0], height: solidSize[1] });
    }
  }

  /** @param {Point} tile */
  isOpen({ x, y }) {
    const map = this.#map;
    if (x < 0 || y < 0 || x >= map.width || y >= map.height || (map.isBlocked(x, y) && map.segmentAt(x, y))) return false;
    return !this.#solids.some((solid) => x >= solid.x && x < solid.x + solid.width && y >= solid.y && y < solid.y + solid.height);
  }

  /**
   * Finds the very path that the server does: this is the search of world/path.go, and must break ties as that does.
   * @param {Point} start @param {Point} goal @param {number} limit how many tiles it may visit
   * @returns {Point[] | undefined} the tiles after `start`, in order
   */
  findPath(start, goal, limit) {
    if (!this.isOpen(goal)) return undefined;
    const indexOf = (/** @type {Point} */ { x, y }) => y * this.#map.width + x;
    /** The direction in which each visited tile was entered. @type {Map<number, number>} */
    const entered = new Map();
    /** @type {{ tile: Point, heading: number }[][]} */
    let [near, later] = [[], []];
    let [tile, heading] = [start, 0];
    while (!isSame(tile, goal)) {
      if (entered.size === limit) return undefined;
      for (let turn = 1; turn <= 4; turn++) {
        const direction = (heading + turn) % 4;
        const next = beside(tile, direction);
        if (entered.has(indexOf(next)) || !this.isOpen(next)) continue;
        (stepsBetween(next, goal) < stepsBetween(tile, goal) ? near : later).push({ tile: next, heading: direction });
      }
      do {
        if (near.length === 0) [near, later] = [later, near];
        const visit = near.pop();
        if (!visit) return undefined;
        ({ tile, heading } = visit);
      } while (entered.has(indexOf(tile)));
      entered.set(indexOf(tile), heading);
    }
    const path = [];
    for (; !isSame(tile, start); tile = beside(tile, entered.get(indexOf(tile)) ?? 0, -1)) path.push(tile);
    return path.reverse();
  }
}
