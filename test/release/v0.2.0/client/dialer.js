import { backoff } from "./backoff.js";
import { connectAfresh, present } from "./versions.js";

/** @import { Socket } from "../types.js" */
/** @import { Credentials } from "./credentials.js" */

const TOKEN_TIMEOUT = 20_000;

/** Connects a socket where it would not by itself: after a refusal, and when it needs a fresh token. */
export class Dialer {
  /** While it is true, the socket's ends and errors are the dialer's own doing. */
  busy = false;

  #socket;
  #credentials;
  #report;
  /** @type {ReturnType<typeof setTimeout> | undefined} starts the next attempt, or gives up on its token */
  #timer;
  #failures = 0;
  #stopped = false;

  /** @param {Socket} socket @param {Credentials} credentials @param {(error: unknown) => void} report is told why there is no token */
  constructor(socket, credentials, report) {
    this.#socket = socket;
    this.#credentials = credentials;
    this.#report = report;
  }

  dial() {
    this.busy = true;
    if (!this.#credentials.expire) return this.#connect();
    if (!this.#socket.connected) this.#socket.disconnect(); // It may be on its way without a token, and would make a guest.
    this.#fetchToken().then(
      (fresh) => this.#connect(fresh),
      (error) => {
        if (!this.#stopped) this.#report(error);
        this.dialLater();
      },
    );
  }

  /** Hangs up, and tries again after a pause that grows until `succeeded`. */
  dialLater() {
    if (this.#stopped) return;
    this.busy = true;
    this.#socket.disconnect();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.dial(), backoff(this.#failures++));
  }

  succeeded() {
    this.#failures = 0;
  }

  stop() {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  /** @returns {Promise<Record<string, string>>} */
  #fetchToken() {
    return new Promise((resolve, reject) => {
      this.#timer = setTimeout(() => reject(new Error(`tilewire: the token function took over ${TOKEN_TIMEOUT} ms`)), TOKEN_TIMEOUT);
      this.#credentials.renew().then(resolve, reject);
    });
  }

  /** @param {Record<string, string>} [fresh] */
  #connect(fresh) {
    if (this.#stopped) return;
    clearTimeout(this.#timer);
    present(this.#socket, Object.assign(this.#credentials.presented, fresh));
    connectAfresh(this.#socket, () => !this.#stopped);
    this.busy = false;
  }
}
