const LONGEST_HOLD = 250; // milliseconds
const SAMPLES = 100; // packets
const OUTLIERS = 0.05; // the share of packets that are too slow to wait for
const JITTER_GAIN = 1 / 16;

/**
 * A jitter buffer's clock for one room. It holds each packet back until it is as late as the slow ones of late were,
 * so that ticks are drawn as evenly as the server ran them.
 */
export class Playout {
  /** Arrival less the tick's time. Only differences mean anything, and each tick that the server skips adds to all that follow. @type {number[]} */
  #transits = [];
  /** How much quicker than the slow packets the average one is. Skipped ticks make none quicker, so they do not count. @type {number} */
  #jitter;
  #lastArrival = -Infinity;

  /** @param {number} tickRate @param {Playout} [previous] the last room's, over the same line */
  constructor(tickRate, previous) {
    /** Milliseconds a tick. */
    this.period = 1000 / tickRate;
    this.#jitter = previous ? previous.#jitter : 0;
  }

  /** Learns from a packet's arrival. @param {number} tick @param {number} now @returns {number} when to draw what it tells */
  schedule(tick, now) {
    const transit = now - tick * this.period;
    // What queued up behind a stall is one sample, or a single stall would pass for lasting jitter.
    const isSample = now - this.#lastArrival >= this.period / 2;
    this.#lastArrival = now;
    if (isSample) this.#transits = [transit, ...this.#transits.slice(0, SAMPLES - 1)];

    const count = this.#transits.length;
    const slow = [...this.#transits].sort((a, b) => b - a)[Math.min(count - 1, Math.ceil(count * OUTLIERS))];
    if (isSample) this.#jitter += (limitHold(slow - transit) - this.#jitter) * JITTER_GAIN;
    const margin = this.#jitter * (0.5 + 2 / count); // A few samples understate how slow a packet can be.
    return now + limitHold(slow + margin - transit);
  }
}

/** @param {number} milliseconds */
const limitHold = (milliseconds) => Math.max(0, Math.min(milliseconds, LONGEST_HOLD));
