/** Turns readings of counters into rates. */
export class Rates {
  /** @type {Map<string, { time: number, count: number }[]>} */ #readings = new Map();
  #span;

  /** @param {number} span how many of the latest intervals a rate is the mean of */
  constructor(span) {
    this.#span = span;
  }

  /** Forgets the counters that are left out. @param {number} time in milliseconds @param {[key: string, count: number][]} counts */
  read(time, counts) {
    this.#readings = new Map(counts.map(([key, count]) => {
      const earlier = this.#readings.get(key)?.slice(-this.#span) ?? [];
      const last = earlier.at(-1);
      const restarted = last && count < last.count;
      return [key, [...(restarted ? [{ time: last.time, count: 0 }] : earlier), { time, count }]];
    }));
  }

  /** By the second. A counter has no rate until its second reading. @param {string} key */
  of(key) {
    const readings = this.#readings.get(key) ?? [];
    if (readings.length < 2) return undefined;
    const [first, last] = [readings[0], readings[readings.length - 1]];
    return ((last.count - first.count) * 1000) / (last.time - first.time);
  }
}
