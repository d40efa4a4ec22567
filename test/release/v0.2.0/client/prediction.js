import { Easing } from "./easing.js";
import { Ground, beside, isSame, leadsTo } from "./ground.js";
import { LONGEST_SEARCH, Walker } from "./walker.js";

/** @import { Entity, GameMap, Point, Pose } from "../types.js" */
/** @import { Dictionary } from "./link.js" */
/** @import { Order } from "./walker.js" */

/**
 * What the server last said of the player. `to` is where its step ends, and `since` when the client heard of that step.
 * @typedef {{ tile: Point, to?: Point, destination?: Point, direction: number, stepTime: number, since: number, duration: number }} Truth
 */

const NEEDED_FIELDS = ["x", "y", "direction", "destination", "speed"];
const NEED_REACH = ["use", "attack", "pickUp", "ability", "trade"];
const LONGEST_LEAD = 1000; // milliseconds beyond the round trip that the player walks on with no word from the server
const LONGEST_ROUND_TRIP = 2000;
const FARTHEST_BACK = 8; // steps that the server walks back when a key has overshot, as in world/anchor.go
const MOST_ORDERS = 256; // that wait for a silent server

/** @param {string} action @param {unknown} value */
function isOrder(action, value) {
  if (action === "moveTo") return Array.isArray(value) && value.length === 2 && value.every(Number.isInteger);
  if (action === "steer") return [null, 0, 1, 2, 3].some((valid) => value === valid);
  return action === "stop" && (value === 1 || value === true);
}

/**
 * Runs one's own player ahead of the server, from one map init until the next.
 *
 * A Walker obeys each input at once, and the input tells the server on which tile, so both take the same steps, a trip apart.
 * While the server's tiles follow the walker's trail, its timing is left alone. When they do not, a new walker starts
 * from the server's word and the inputs that are still on their way, and the picture eases over to it.
 */
export class Prediction {
  #map;
  #ground;
  #tickRate;
  #roundTrip = 0;
  /** @type {Truth} */ #truth;
  /** @type {Walker} */ #walker;
  /** @type {Easing | undefined} */ #easing;
  /** Those whose effect the server has not shown yet. @type {Order[]} */
  #orders = [];
  /** The direction that the orders before those have left held. @type {number | null} */
  #heldBefore = null;
  #acknowledged = 0;
  /** How many of the trail's first tiles are the server's way back from an overshoot. */
  #detour = 0;

  /** Whether a server takes anchored inputs, and tells enough of a walk. @param {Dictionary} dictionary */
  static isPossible({ input, entity }) {
    return "atTile" in input && NEEDED_FIELDS.every((field) => entity.exports.includes(field));
  }

  /** @param {GameMap} map @param {Iterable<Entity>} entities @param {Entity} self @param {number} tickRate @param {number} now @param {Prediction} [before] */
  constructor(map, entities, self, tickRate, now, before) {
    this.#map = map;
    this.#tickRate = tickRate;
    this.#roundTrip = before ? before.#roundTrip : 0;
    this.#ground = new Ground(map);
    this.#ground.findSolids(entities);
    this.#truth = this.#read(self, now);
    this.#walker = this.#replay([], now);
    if (before && before.#map.name === map.name) this.#easeFrom(before.pose(now, now), now);
  }

  /** @param {number} time that of the frame @param {number} now @returns {Pose} */
  pose(time, now) {
    this.#run(Math.min(time, now));
    let walker = this.#walker;
    if (time >= (walker.step?.end ?? Infinity)) (walker = walker.fork()).run(time); // An input may yet come before then.
    const position = walker.positionAt(time);
    const { x, y } = this.#easing?.at(time, walker.wake ?? [], position) ?? position;
    return { x, y, direction: walker.direction, isWalking: Boolean(walker.step) };
  }

  /**
   * Takes an input that is about to be sent.
   * @param {number} sequence @param {string} action @param {unknown} value @param {number} now
   * @returns {Point | undefined} the tile to anchor it to, if it needs one
   */
  send(sequence, action, value, now) {
    this.#run(now);
    const walker = this.#walker;
    const isLevel = walker.trail.length === 0 && this.#orders.length === 0;
    const tile = walker.orders.at(-1)?.tile ?? walker.nextTile;
    if (isOrder(action, value) && this.#orders.length < MOST_ORDERS) {
      const order = { sequence, sentAt: now, tile, action, value: structuredClone(value) };
      this.#orders.push(order);
      walker.orders.push(order);
      walker.run(now);
    } else if (NEED_REACH.includes(action)) {
      const { x, y } = walker.positionAt(now);
      return isLevel ? undefined : { x: Math.round(x), y: Math.round(y) };
    } else {
      return undefined;
    }
    return isLevel ? undefined : tile;
  }

  /**
   * Takes a game packet, once the mirror holds it.
   * @param {Iterable<Entity>} entities @param {Entity} self
   * @param {number | undefined} acknowledged @param {number[]} refused sequences @param {number} now
   */
  receive(entities, self, acknowledged, refused, now) {
    const drawn = this.pose(now, now);
    const before = this.#truth;
    this.#ground.findSolids(entities);
    this.#truth = this.#read(self, now, before);
    if (acknowledged) this.#acknowledge(acknowledged, now);
    const granted = this.#orders.filter(({ sequence }) => !refused.includes(sequence));
    const wasRefused = granted.length < this.#orders.length;
    this.#orders = granted;

    if (this.#follow(before.tile) && !wasRefused && this.#agrees()) {
      this.#walker.longestTrail = this.#longestTrail();
    } else {
      this.#walker = this.#replay([...this.#walker.trail, ...this.#walker.path], now);
      this.#easeFrom(drawn, now);
    }
  }

  /** Ends the walk with its step, as no input can be sent to end it. @param {number} now */
  halt(now) {
    this.#run(now);
    Object.assign(this.#walker, { path: [], orders: [], key: undefined });
  }

  /** @param {number} now */
  #run(now) {
    if (this.#easing && now >= this.#easing.end) this.#easing = this.#walker.wake = undefined;
    this.#walker.run(now);
  }

  /** @param {Entity} self @param {number} now @param {Truth} [before] @returns {Truth} */
  #read({ x, y, direction, destination, speed, health, maxHealth }, now, before) {
    const tile = { x, y };
    const to = destination ? beside(tile, direction) : undefined;
    const stepTime = maxHealth && !health ? Infinity : 1000 / Math.min(speed, this.#tickRate); // The server takes at most a step a tick.
    const isOld = before && isSame(tile, before.tile) && isSame(to, before.to);
    const { since, duration } = isOld ? before : { since: now, duration: stepTime < Infinity ? stepTime : 0 };
    return { tile, to, destination: destination ? { x: destination[0], y: destination[1] } : undefined, direction, stepTime, since, duration };
  }

  /** @param {number} sequence @param {number} now */
  #acknowledge(sequence, now) {
    const order = sequence > this.#acknowledged && this.#orders.find((sent) => sent.sequence === sequence);
    this.#acknowledged = sequence;
    if (!order) return;
    const trip = Math.min(now - order.sentAt, LONGEST_ROUND_TRIP);
    this.#roundTrip += (trip - this.#roundTrip) / (this.#roundTrip ? 4 : 1);
  }

  #longestTrail() {
    return 1 + Math.ceil((this.#roundTrip + LONGEST_LEAD) / this.#truth.stepTime);
  }

  /** Whether the server has come as far as an order's tile. @param {Order} order */
  #isReached(order, detour = 0) {
    const { obeyed, stepsBegun, trail } = this.#walker;
    return (obeyed.get(order) ?? Infinity) <= stepsBegun - trail.length + detour;
  }

  /** Whether the server has come to the tile of an order that it has not got yet, and so walks on as it was. */
  #isOrderLate() {
    return this.#orders.some((order) => order.sequence > this.#acknowledged && this.#isReached(order, this.#detour));
  }

  /** Moves the start of the trail to the server's tile, and reports whether that is where it should be. @param {Point} left its tile before */
  #follow(left) {
    const [{ tile }, { trail }] = [this.#truth, this.#walker];
    if (isSame(tile, trail[0])) {
      trail.shift();
      this.#detour = Math.max(0, this.#detour - 1);
    } else if (!isSame(tile, left)) {
      const hasOvershot = this.#heldBefore !== null && isSame(tile, beside(left, this.#heldBefore)) && this.#isOrderLate();
      if (!hasOvershot || ++this.#detour > FARTHEST_BACK) return false;
      trail.unshift(left);
    }
    this.#settle((order) => this.#isReached(order));
    return true;
  }

  /** Forgets the first orders, as far as they are acknowledged and have had their effect. @param {(order: Order) => boolean} hasHadEffect */
  #settle(hasHadEffect) {
    for (let order; (order = this.#orders[0]) && order.sequence <= this.#acknowledged && hasHadEffect(order); this.#orders.shift()) {
      this.#heldBefore = order.action === "steer" ? order.value : null;
      this.#walker.obeyed.delete(order);
    }
  }

  /** Whether the server is going where the walker has gone. */
  #agrees() {
    const [{ to, destination, direction, stepTime }, walker] = [this.#truth, this.#walker];
    if (stepTime !== walker.stepTime || !walker.trail.every((tile) => this.#ground.isOpen(tile))) return false;
    if (this.#isOrderLate()) return true;
    if (!isSame(to, walker.trail[0])) return false;
    if (this.#orders.length > 0) return true;
    if (!to) return direction === walker.direction && walker.path.length === 0;
    return Boolean(walker.key) || isSame(destination, walker.path.at(-1) ?? walker.nextTile);
  }

  /** Starts a walker from the server's word, and runs it up to now. @param {Point[]} course the tiles that were expected @param {number} now */
  #replay(course, now) {
    const { tile, to, destination, direction, stepTime, since, duration } = this.#truth;
    // An input that was sent a round trip before that word came was just in time for it.
    const walker = new Walker(this.#ground, tile, direction, stepTime, (to ? since : now) - this.#roundTrip);
    walker.longestTrail = this.#longestTrail();
    this.#detour = 0;
    if (to) walker.beginStep(to, duration);
    if (to && destination) walker.path = this.#pathOf(to, destination, course);

    this.#settle((order) => !walker.isBoundFor(order.tile));
    const held = this.#heldBefore;
    // A rule may have ended the steering, which shows only in where the server goes.
    const isHeld = held !== null && (to && destination ? leadsTo(to, held, destination) : stepTime === Infinity || !this.#ground.isOpen(beside(tile, held)));
    if (isHeld) [walker.key, walker.path] = [{ direction: held, owesStep: false }, []];

    walker.orders = [...this.#orders];
    if (to && isSame(walker.orders[0]?.tile, tile) && !walker.isBoundFor(tile)) { // The server will take its step back.
      if (!isHeld) walker.path.unshift(to);
      Object.assign(walker, { step: undefined, trail: [], stepsBegun: 0 });
    }
    walker.run(now);
    return walker;
  }

  /** A search from halfway may break ties in another way, so the expected course is kept if it fits. @param {Point} from @param {Point} goal @param {Point[]} course */
  #pathOf(from, goal, course) {
    const found = this.#ground.findPath(from, goal, LONGEST_SEARCH) ?? [];
    const start = course.findIndex((tile) => isSame(tile, from)) + 1;
    const kept = course.slice(start, start + found.length);
    return start > 0 && isSame(kept.at(-1), goal) ? kept : found;
  }

  /** @param {Point} drawn @param {number} now */
  #easeFrom({ x, y }, now) {
    const walker = this.#walker;
    walker.wake = [];
    this.#easing = new Easing(this.#ground, now, { x, y }, walker.tile, walker.positionAt(now));
  }
}
