/** Listeners by event name. As on the wire, `3` and `"3"` are one name. */
export class Emitter {
  /** @type {Map<string, ((...values: any[]) => void)[]>} */
  #listeners = new Map();

  /** @param {string | number} name @param {(...values: any[]) => void} listener */
  on(name, listener) {
    this.#listeners.set(`${name}`, [...this.#of(name), listener]);
  }

  /** @param {string | number} name @param {(...values: any[]) => void} listener */
  off(name, listener) {
    this.#listeners.set(`${name}`, this.#of(name).filter((other) => other !== listener));
  }

  /**
   * A listener that throws is reported as uncaught, but later: it must not cost the others their call.
   * @param {string | number} name @param {unknown[]} values
   */
  notify(name, ...values) {
    for (const listener of this.#of(name)) {
      try {
        listener(...values);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** @param {string | number} name */
  isHeard(name) {
    return this.#of(name).length > 0;
  }

  /** @param {string | number} name */
  #of(name) {
    return this.#listeners.get(`${name}`) ?? [];
  }
}
