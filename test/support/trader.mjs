// A bot that moves coins about the realm, and checks what it is told.
import assert from "node:assert/strict";
import { HEIGHT, PORTAL, WIDTH, firstSlot, insist, roundTrip, seen } from "./realm.mjs";

export class Trader {
  /** What it has had a receipt for. */
  done = { pickUp: 0, drop: 0, portal: 0 };
  faults = [];

  #random;
  #coins = 0;
  #map;
  /** The item inputs that have had no answer, by sequence. Each may take effect, or may have been lost. */
  #open = new Map();

  /** `random(n)` gives a whole number below n. */
  constructor(name, player, random) {
    Object.assign(this, { name, player });
    this.#random = random;
    this.#map = player.map.name;
    player.on("refused", ({ sequence }) => this.#open.delete(sequence));
    player.on("close", (reason) => this.faults.push(`closed: ${reason}`));
  }

  /** Does one thing, unless it is walking or has no connection. */
  act() {
    const { player } = this;
    if (player.status !== "playing" || !player.self) return;
    if (!player.settled) return void player.moveTo(-1, -1); // the refusal shows that no inventory is still to come
    this.#audit();
    if (player.self.destination) return;
    const distance = ({ x, y }) => Math.abs(x - player.self.x) + Math.abs(y - player.self.y);
    const [coin] = seen(player, "item").sort((a, b) => distance(a) - distance(b));
    const choice = this.#random(20);
    if (choice < 2) player.moveTo(PORTAL.x, PORTAL.y);
    else if (choice < 3) player.moveTo(1 + this.#random(WIDTH - 1), this.#random(HEIGHT));
    else if (choice < 11 && this.#coins > 0) this.#open.set(player.drop(firstSlot(player), 1), "drop");
    else if (coin && distance(coin) <= 1) this.#open.set(player.pickUp(coin.id), "pickUp");
    else if (coin) player.moveTo(coin.x, coin.y);
  }

  /** Every coin that comes or goes must answer an input. So a receipt that is taken back shows. */
  #audit() {
    const { player } = this;
    if (player.self.name !== this.name) this.faults.push(`it plays ${player.self.name}`);
    this.done.portal += Number(player.map.name !== this.#map);
    this.#map = player.map.name;
    while (this.#coins !== player.inventory.size) {
      const action = player.inventory.size > this.#coins ? "pickUp" : "drop";
      const [sequence] = [...this.#open].findLast(([, sent]) => sent === action) ?? [];
      if (!this.#open.delete(sequence)) this.faults.push(`its ${this.#coins} coins became ${player.inventory.size} with no ${action}`);
      this.#coins += action === "pickUp" ? 1 : -1;
      this.done[action]++;
    }
  }

  /** Resolves when it stands in a room that answers. */
  async halt() {
    const { player } = this;
    do {
      await insist(() => player.stop(), () => player.self && !player.self.destination);
      await roundTrip(player);
    } while (!player.self || player.self.destination);
  }

  /** Checks that what it has built from changes equals a fresh map init. The world must be still. */
  async checkMirror() {
    const { player } = this;
    const { entities, inventory, mapInits } = player; // these stay current until a map init replaces them
    await insist(() => player.resync(), () => player.mapInits > mapInits);
    await roundTrip(player);
    const lasting = (all) => new Map([...all].filter(([, { type }]) => type !== "monster")); // which turns when it likes
    assert.deepEqual(lasting(entities), lasting(player.entities), `${this.name}'s mirror`);
    assert.deepEqual(inventory, player.inventory, `${this.name}'s inventory`);
    this.#audit();
    this.#open.clear();
  }
}
