// The game that both walking peers run: shortest paths, at five tiles a second.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "./arguments.mjs";

export const TICK = 50;
const TICKS_A_STEP = 4;

/** @typedef {{x: number, y: number, direction: number}} Body */

export class Ground {
  /** @param {string} name */
  constructor(name) {
    const { width, layers } = JSON.parse(readFileSync(join(folder, "maps", `${name}.tmj`), "utf8"));
    /** @type {number} */
    this.side = width;
    /** @type {number[]} */
    this.walls = layers[0].data;
    this.offsets = [-width, 1, width, -1];
    this.seen = new Uint32Array(width * width);
    this.via = new Uint8Array(width * width);
    this.frontier = new Int32Array(width * width);
    this.searches = 0;
  }

  /** @returns {Body} */
  anywhere() {
    const tile = Math.floor(Math.random() * this.walls.length);
    return this.walls[tile] ? this.anywhere() : { x: tile % this.side, y: Math.floor(tile / this.side), direction: 0 };
  }

  /**
   * Searches breadth-first, and returns the directions, last first.
   * @param {Body} from
   * @param {number} x
   * @param {number} y
   */
  path(from, x, y) {
    const { side, walls, offsets, seen, via, frontier } = this;
    const [start, goal, search] = [from.y * side + from.x, y * side + x, ++this.searches];
    seen[(frontier[0] = start)] = search;
    for (let taken = 0, added = 1; taken < added && seen[goal] !== search; ) {
      const tile = frontier[taken++];
      for (let direction = 0; direction < 4; direction++) {
        const next = tile + offsets[direction];
        if (walls[next] !== 0 || seen[next] === search || Math.abs((next % side) - (tile % side)) > 1) continue;
        seen[next] = search;
        via[next] = direction;
        frontier[added++] = next;
      }
    }
    const directions = [];
    for (let tile = goal; seen[goal] === search && tile !== start; tile -= offsets[via[tile]]) directions.push(via[tile]);
    return directions;
  }
}

/** @template {Body} B */
export class Walker {
  /** @type {number[]} */
  path = [];
  #ticks = 0;

  /** @param {B} body */
  constructor(body) {
    this.body = body;
  }

  tick() {
    if (this.path.length === 0 || ++this.#ticks % TICKS_A_STEP) return;
    const { body } = this;
    const direction = (body.direction = this.path.pop() ?? 0);
    if (direction % 2) body.x += 2 - direction;
    else body.y += direction - 1;
  }
}
