import { beside, isSame, leadsTo } from "./ground.js";

/** @import { Point } from "../types.js" */
/** @import { Ground } from "./ground.js" */

/**
 * An input that changes a walk, and the tile on which it does.
 * @typedef {{ sequence: number, sentAt: number, tile: Point, action: string, value: any }} Order
 */

export const LONGEST_SEARCH = 1 << 14; // tiles visited. For a harder path, the player follows the server step by step.

/** Walks as the server will, by the rules of world/walk.go and world/steer.go. Its times are the client's. */
export class Walker {
  /** The step under way. @type {{ to: Point, start: number, end: number } | undefined} */
  step;
  /** The tiles after that step. @type {Point[]} */
  path = [];
  /** The held key, which owes a step if it was pressed when none was held. @type {{ direction: number, owesStep: boolean } | undefined} */
  key;
  /** Those that wait for their tile or their time. @type {Order[]} */
  orders = [];
  /** How many steps had begun when each order was obeyed. @type {Map<Order, number>} */
  obeyed = new Map();
  stepsBegun = 0;
  /** The ends of the steps that have begun, and that the server has not finished yet. @type {Point[]} */
  trail = [];
  /** It waits when its trail is this long. */
  longestTrail = Infinity;
  /** The tiles on which it has arrived, if someone wants them. @type {Point[] | undefined} */
  wake;

  /** @param {Ground} ground @param {Point} tile @param {number} direction @param {number} stepTime Infinity if it cannot move @param {number} time */
  constructor(ground, tile, direction, stepTime, time) {
    this.ground = ground;
    this.tile = tile;
    this.direction = direction;
    this.stepTime = stepTime;
    this.time = time;
  }

  get nextTile() {
    return this.step?.to ?? this.tile;
  }

  /** @returns {Walker} one that can run on and leave this as it is */
  fork() {
    const lists = { path: [...this.path], orders: [...this.orders], obeyed: new Map(), trail: [...this.trail], wake: this.wake && [...this.wake] };
    return Object.assign(new Walker(this.ground, this.tile, this.direction, this.stepTime, this.time), this, lists);
  }

  /** @param {number} time @returns {Point} */
  positionAt(time) {
    const { tile, step } = this;
    if (!step) return { ...tile };
    const part = Math.max(0, (time - step.start) / (step.end - step.start));
    return { x: tile.x + (step.to.x - tile.x) * part, y: tile.y + (step.to.y - tile.y) * part };
  }

  /** @param {number} until */
  run(until) {
    for (;;) {
      this.#obeyDue();
      if (!this.step) this.#setOut();
      const sentAt = this.orders[0]?.sentAt ?? Infinity;
      const next = Math.min(this.step?.end ?? Infinity, sentAt > this.time ? sentAt : Infinity);
      if (next > until || next === Infinity) break;
      this.time = next;
      if (next === this.step?.end) {
        [this.tile, this.step] = [this.step.to, undefined];
        this.wake?.push(this.tile);
      }
    }
    this.time = Math.max(this.time, until);
  }

  /** Whether the walk passes a tile after the step under way. @param {Point} tile */
  isBoundFor(tile) {
    const { key, nextTile } = this;
    if (isSame(tile, nextTile)) return false;
    if (key) return leadsTo(nextTile, key.direction, tile) && this.ground.isOpen(beside(nextTile, key.direction));
    return this.path.some((ahead) => isSame(ahead, tile));
  }

  /** @param {Point} to @param {number} duration */
  beginStep(to, duration) {
    this.direction = [0, 1, 2, 3].find((direction) => isSame(beside(this.tile, direction), to)) ?? this.direction;
    this.step = { to, start: this.time, end: this.time + duration };
    this.trail.push(to);
    this.stepsBegun++;
  }

  #obeyDue() {
    for (let order; (order = this.orders[0]); this.orders.shift()) {
      if (!isSame(order.tile, this.nextTile) && (order.sentAt > this.time || this.isBoundFor(order.tile))) return;
      if (!this.step) this.time = Math.max(this.time, order.sentAt);
      this.obeyed.set(order, this.stepsBegun);
      this.#obey(order);
    }
  }

  /** @param {Order} order */
  #obey({ action, value }) {
    const { key, nextTile } = this;
    if (action === "stop") {
      [this.path, this.key] = [[], undefined];
    } else if (action === "moveTo") {
      const path = this.stepTime < Infinity && this.#pathTo({ x: value[0], y: value[1] });
      if (path) [this.path, this.key] = [path, undefined];
    } else if (value === null) {
      const owed = key?.owesStep && beside(nextTile, key.direction);
      if (key) [this.path, this.key] = [owed && this.ground.isOpen(owed) ? [owed] : [], undefined];
    } else if (value !== key?.direction) {
      [this.path, this.key] = [[], { direction: value, owesStep: !key }];
    }
  }

  /** The server keeps the path that it has to the same goal. @param {Point} goal */
  #pathTo(goal) {
    return isSame(goal, this.path.at(-1)) ? this.path : this.ground.findPath(this.nextTile, goal, LONGEST_SEARCH);
  }

  #setOut() {
    const { ground, key, tile } = this;
    if (this.stepTime === Infinity || this.trail.length >= this.longestTrail) return;
    if (this.path.length > 0 && !ground.isOpen(this.path[0])) { // a door has shut
      this.path = ground.findPath(tile, this.path[this.path.length - 1], LONGEST_SEARCH) ?? [];
    }
    if (key) this.direction = key.direction;
    const to = key ? beside(tile, key.direction) : this.path.shift();
    if (!to || !ground.isOpen(to)) return;
    this.key &&= { direction: this.direction, owesStep: false };
    this.beginStep(to, this.stepTime);
  }
}
