const LONGEST_HOLD = 250; // milliseconds
const SAMPLE_LIFE = 10_000; // milliseconds
const MOST_SAMPLES = 100;
const ENOUGH_SAMPLES = 8; // to judge the jitter by
const OUTLIERS = 0.05; // the share of packets that are too slow to wait for
const JITTER_GAIN = 1 / 16;

/**
 * A jitter buffer's clock for one map. It holds each packet back until it is as late as the slowest recent ones were,
 * so that ticks are drawn as evenly as the server ran them.
 */
export class Playout {
  /**
   * Newest first. A transit is the arrival less the tick's time, so only differences mean anything.
   * @type {{ arrival: number, transit: number }[]}
   */
  #samples = [];
  /** How much quicker than the slow packets the average one is. A tick that the server skips makes none quicker, so it does not count. @type {number} */
  #jitter;
  #began;
  #lastArrival = -Infinity;

  /** @param {number} tickRate @param {number} now @param {Playout} [previous] the last map's, over the same line */
  constructor(tickRate, now, previous) {
    /** Milliseconds a tick. */
    this.period = 1000 / tickRate;
    this.#began = now;
    this.#jitter = previous ? previous.#jitter : 0;
  }

  /** Learns from a packet's arrival. @param {number} tick @param {number} now @returns {number} when to draw what it tells */
  schedule(tick, now) {
    const transit = now - tick * this.period;
    // What queued up behind a stall is one sample, or a single stall would pass for lasting jitter.
    const isSample = now - this.#lastArrival >= this.period / 2;
    this.#lastArrival = now;
    if (isSample) this.#remember(transit, now);

    const transits = this.#samples.map((sample) => sample.transit).sort((a, b) => b - a);
    const count = transits.length;
    const slow = transits[Math.min(count - 1, Math.ceil(count * OUTLIERS))];
    if (isSample && count >= ENOUGH_SAMPLES) this.#jitter += (limitHold(slow - transit) - this.#jitter) * JITTER_GAIN;
    const margin = this.#jitter * (0.5 + 2 / count); // A few samples understate how slow a packet can be.
    return now + limitHold(slow + margin - transit);
  }

  /** @param {number} transit @param {number} now */
  #remember(transit, now) {
    // A page that is busy with a new map reads its first packets late, so early samples are soon forgotten.
    const life = Math.min(SAMPLE_LIFE, (now - this.#began) / 2);
    this.#samples = [{ arrival: now, transit }, ...this.#samples.filter(({ arrival }) => now - arrival < life)].slice(0, MOST_SAMPLES);
  }
}

/** @param {number} milliseconds */
const limitHold = (milliseconds) => Math.max(0, Math.min(milliseconds, LONGEST_HOLD));
