import { stepsBetween } from "./ground.js";

/** @import { Point } from "../types.js" */
/** @import { Ground } from "./ground.js" */

const EASE_TIME = 250; // milliseconds
const LONGEST_EASE = 10; // tiles; anything longer is a jump
const EASE_SEARCH = 512; // tiles visited

/** @param {Point} point @returns {Point[]} the tile that it is on, or the two that it is between, the nearer first */
function tilesUnder({ x, y }) {
  const tiles = [Math.floor, Math.ceil].map((round) => ({ x: round(x), y: round(y) }));
  return tiles.sort((a, b) => stepsBetween(a, { x, y }) - stepsBetween(b, { x, y }));
}

/** Joins points by as few straight lines as can be, so that a way there and back again cancels out. @param {Point[]} points */
function tighten(points) {
  /** @type {Point[]} */
  const corners = [];
  for (const point of points) {
    const isInLine = (/** @type {"x" | "y"} */ axis) => corners.slice(-2).every((corner) => corner[axis] === point[axis]);
    while (corners.length >= 2 && (isInLine("x") || isInLine("y"))) corners.pop();
    corners.push(point);
  }
  return corners;
}

/** Takes the picture from where it was to a corrected walk. It follows behind on open tiles, and catches up. */
export class Easing {
  #ground;
  #route;
  #lag;

  /**
   * @param {Ground} ground @param {number} now @param {Point} drawn
   * @param {Point} tile where the corrected walk last arrived @param {Point} position where that is now
   */
  constructor(ground, now, drawn, tile, position) {
    this.#ground = ground;
    this.end = now + EASE_TIME;
    const under = tilesUnder(drawn);
    const ways = under.filter((start) => ground.isOpen(start)).flatMap((start) => {
      const path = ground.findPath(start, tile, EASE_SEARCH);
      return path ? [[start, ...path]] : [];
    });
    const [way] = ways.filter(({ length }) => length <= LONGEST_EASE).sort((a, b) => a.length - b.length);
    // From inside a door that has shut, it starts on the tile beside that.
    this.#route = way && ways.length === under.length ? [drawn, ...way] : (way ?? []);
    const corners = tighten([...this.#route, position]);
    this.#lag = corners.slice(1).reduce((sum, corner, i) => sum + stepsBetween(corners[i], corner), 0);
  }

  /** @param {number} now @param {Point[]} wake the tiles on which the walk has arrived since @param {Point} position @returns {Point} */
  at(now, wake, position) {
    let lag = this.#lag * Math.min(1, Math.max(0, (this.end - now) / EASE_TIME));
    let point = position;
    for (const corner of tighten([...this.#route, ...wake, position]).reverse()) {
      const length = stepsBetween(point, corner);
      const part = lag / length;
      point = lag >= length ? corner : { x: point.x + (corner.x - point.x) * part, y: point.y + (corner.y - point.y) * part };
      if ((lag -= length) < 0) break;
    }
    return tilesUnder(point).every((tile) => this.#ground.isOpen(tile)) ? point : position;
  }
}
