/** @import { Entity, Point, Pose } from "../types.js" */

/**
 * A straight stretch of what is drawn. It holds until the next one starts, which may cut it short.
 * @typedef {{ from: Point, to: Point, start: number, end: number, direction: number, isWalking: boolean }} Leg
 */

const STEPS = [[0, -1], [1, 0], [0, 1], [-1, 0]]; // by direction
const LONGEST_LAG = 600; // milliseconds, beyond one step. A walker that far behind goes at double speed, and one further behind jumps.
const SLOWEST_RATE = 0.8; // of its speed, for a walker that is ahead of time
const REDIRECTED_RATE = 1.5; // at most, to end a redirected step on time
const KEPT_PAST = 500; // milliseconds, as a frame's time can lie before the latest packet
const KEPT_LEGS = 64;

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** @param {Entity} entity @returns {Point} where its step ends, or its tile if it stands */
function headingOf({ x, y, direction, destination }) {
  const [dx, dy] = (destination && STEPS[direction]) || [0, 0];
  return { x: x + dx, y: y + dy };
}

/**
 * Where an entity is drawn: along the steps that the server has told of, and never beyond them.
 * Each step begins where and when the last ended, and goes a little faster or slower to get back on time.
 */
export class Motion {
  /** Newest first. @type {Leg[]} */
  #legs;
  /** The row's tile. @type {Point} */
  #tile;
  #period;
  #areStepsAnnounced;
  #jumpedAt = -Infinity;

  /**
   * @param {Entity} entity @param {number} period milliseconds a tick
   * @param {boolean} areStepsAnnounced false in a game that exports no `destination`, where a step is drawn once it has ended
   */
  constructor({ x, y, direction }, period, areStepsAnnounced) {
    this.#period = period;
    this.#areStepsAnnounced = areStepsAnnounced;
    this.#tile = { x, y };
    this.#legs = [{ from: this.#tile, to: this.#tile, start: -Infinity, end: -Infinity, direction, isWalking: false }];
  }

  /** Takes in an entity's row. @param {Entity} entity @param {number} now @param {number} due when its tick should be drawn */
  follow(entity, now, due) {
    const { x, y, direction, speed } = entity;
    const [last, left, tile] = [this.#legs[0], this.#tile, { x, y }];
    const to = speed ? headingOf(entity) : tile;
    const [moved, wasStepping] = [distance(left, tile), distance(left, last.to) > 0];
    // A step under way ends even if the speed has dropped to 0.
    if (!moved && direction === last.direction && distance(headingOf(entity), last.to) === 0) return;
    this.#tile = tile;

    const stepTime = Math.max(this.#period, speed ? 1000 / speed : 0); // The server takes at most a step a tick.
    // A step that begins between ticks is told at the next, so such a walker is drawn up to a tick later.
    const ticks = stepTime / this.#period;
    const latest = Math.abs(ticks - Math.round(ticks)) < 1e-6 ? due : due + this.#period;
    const times = { now, due, latest };

    if (wasStepping && !moved) {
      this.#takeBack(to, direction, stepTime, now);
    } else if (wasStepping && distance(last.to, tile) === 0) {
      this.#walk(tile, to, direction, stepTime, Math.max(now, last.end), times);
    } else if (!moved) {
      this.#walk(tile, to, direction, stepTime, Math.max(latest, last.end), times);
    } else if (moved === 1 && !this.#areStepsAnnounced) {
      this.#walk(left, tile, direction, stepTime, Math.max(latest, last.end), times);
      this.#add(tile, tile, direction, this.#legs[0].end, 0);
    } else {
      this.#walk(tile, to, direction, stepTime, Math.max(latest, last.start), times); // a teleport
    }
    while (this.#legs.length > KEPT_LEGS || (this.#legs.at(-2)?.start ?? now) < now - KEPT_PAST) this.#legs.pop();
  }

  /** @param {number} now @returns {Pose} */
  at(now) {
    const { from, to, start, end, direction, isWalking } = this.#legs.find((leg) => leg.start <= now) ?? this.#legs[this.#legs.length - 1];
    const part = now >= end ? 1 : Math.max(0, (now - start) / (end - start));
    return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part, direction, isWalking };
  }

  /**
   * Adds a step, or a stand if it leads nowhere. It is on time if it starts from `due` to `latest`.
   * @param {Point} from @param {Point} to @param {number} direction @param {number} stepTime @param {number} start
   * @param {{ now: number, due: number, latest: number }} times
   */
  #walk(from, to, direction, stepTime, start, { now, due, latest }) {
    let lag = (start - Math.max(due, Math.min(start, latest))) / (LONGEST_LAG + stepTime);
    // After one jump, the rest of the same burst is skipped too.
    if (lag > 1 || now - this.#jumpedAt < this.#period / 2) {
      this.#legs = this.#legs.filter((leg) => leg.start < now);
      [this.#jumpedAt, start, lag] = [now, now, 0];
    }
    this.#add(from, to, direction, start, stepTime / Math.max(SLOWEST_RATE, 1 + lag));
  }

  /**
   * Undoes as much of the last step as has been drawn, and heads for `to` instead. It goes by way of the tile, so it cuts no corner.
   * @param {Point} to @param {number} direction @param {number} stepTime @param {number} now
   */
  #takeBack(to, direction, stepTime, now) {
    const [{ start, end }, tile] = [this.#legs[0], this.#tile];
    const turn = Math.max(now, start);
    const reached = this.at(turn);
    const onTime = distance(tile, to) ? (end - turn) / (distance(reached, tile) + 1) : stepTime;
    const tileTime = Math.max(onTime, stepTime / REDIRECTED_RATE);
    this.#add(reached, tile, direction, turn, tileTime);
    this.#add(tile, to, direction, this.#legs[0].end, tileTime);
  }

  /** @param {Point} from @param {Point} to @param {number} direction @param {number} start @param {number} tileTime milliseconds a tile */
  #add(from, to, direction, start, tileTime) {
    const length = distance(from, to);
    this.#legs.unshift({ from, to, start, end: start + length * tileTime, direction, isWalking: length > 0 });
  }
}
