/** @import { Options } from "../types.js" */

/** Who a client says that it is. */
export class Credentials {
  /** @type {Record<string, string>} What the next connection presents. It is updated in place. */
  presented = {};

  #source;
  #guest;
  #store;

  /** @param {Options} options */
  constructor({ name, map, socket, encoding = socket ? undefined : "packed", token, storage, storageKey = "tilewire.token" }) {
    const fixed = typeof token === "function" ? undefined : token;
    this.#source = typeof token === "function" ? token : undefined;
    this.#guest = fixed || storage?.getItem(storageKey) || "";
    this.#store = (/** @type {string} */ token) => storage?.setItem(storageKey, token);
    for (const [key, value] of Object.entries({ name, map, encoding, token: this.#source ? "" : this.#guest })) {
      if (value) this.presented[key] = value;
    }
  }

  /** Whether each connection must wait for `renew`. */
  get expire() { return this.#source !== undefined; }

  /** Asks the game for an account's token. With none, the player is a guest. */
  async renew() {
    const account = (await this.#source?.()) ?? "";
    if (typeof account !== "string") throw new TypeError(`tilewire: the token function must give a string or nothing, and gave a ${typeof account}`);
    return account ? { token: account, guest: this.#guest } : { token: this.#guest, guest: "" };
  }

  /** Keeps a new guest's token. @param {string} token */
  keep(token) {
    this.presented.token = this.#guest = token;
    try {
      this.#store(token);
    } catch (error) {
      console.warn("tilewire: the token could not be stored, so the character lasts only as long as this client", error);
    }
  }
}
