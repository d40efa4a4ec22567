import { beside } from "./ground.js";

/** @import { Client } from "../types.js" */

/** The key that the player holds. A server forgets it with each link, so it is sent again after a map init. */
export class Steering {
  /** @type {number | null} */
  #direction = null;
  #hasYielded = false;
  #client;
  #isOffered;

  /** @param {Pick<Client, "status" | "map" | "self" | "send">} client @param {() => boolean} isOffered whether the server has the input */
  constructor(client, isOffered) {
    this.#client = client;
    this.#isOffered = isOffered;
  }

  /** @param {number | null} direction */
  hold(direction) {
    if (direction === this.#direction && (direction === null || !this.#hasYielded)) return 0;
    this.#direction = direction;
    return this.#send();
  }

  /** A moveTo or a stop ends steering. As it may be refused, the release is still sent. */
  yieldToWalk() {
    this.#hasYielded = true;
  }

  /** It waits for the map's listeners, so that one can let go of the key before it costs a step. */
  renew() {
    queueMicrotask(() => this.#direction !== null && !this.#hasYielded && this.#send());
  }

  #send() {
    const client = this.#client;
    const sequence = client.status !== "playing" ? 0 : this.#isOffered() ? client.send("steer", this.#direction) : this.#walkToWall();
    this.#hasYielded = false;
    return sequence;
  }

  /** An older server has no steer, and gets a walk to the last open tile in sight. */
  #walkToWall() {
    const [direction, { map, self }] = [this.#direction, this.#client];
    if (direction === null || !map || !self) return this.#hasYielded ? 0 : this.#client.send("stop");
    let tile = beside(self, self.direction, self.destination ? 1 : 0);
    for (let next = beside(tile, direction); !map.isBlocked(next.x, next.y); next = beside(next, direction)) tile = next;
    return this.#client.send("moveTo", [tile.x, tile.y]);
  }
}
