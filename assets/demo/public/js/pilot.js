export const STEPS = [{ x: 0, y: -1 }, { x: 1, y: 0 }, { x: 0, y: 1 }, { x: -1, y: 0 }]; // by direction

const SWING_INTERVAL = 560; // a little over the server's cooldown
const HOLD_TO_RUN = 140; // a shorter press is one step
const RUN_AHEAD = 6;
const NOTICE = 7; // how far off a key finds something to act on

/** @param {tilewire.Point} a @param {tilewire.Point} b */
export const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** Turns wishes into inputs. The server acts only on what is in reach, so this walks up to a thing first. */
export class Pilot {
  /** @type {tilewire.Entity | undefined} what the player is going to attack, use or pick up */
  goal;
  /** @type {tilewire.Entity | undefined} what the mouse is on */
  hovered;

  #client;
  /** @type {{ step: tilewire.Point, since: number, running: boolean } | undefined} */
  #steering;
  /** @type {{ sequence: number, tile: tilewire.Point } | undefined} the last walk asked for */
  #walk;
  /** @type {tilewire.Point[]} the sides of the goal that the server found no way to */
  #deadEnds = [];
  #swungAt = -Infinity;

  /** @param {tilewire.Client} client */
  constructor(client) {
    this.#client = client;
    client.on("map", () => this.#forget());
    client.on("update", () => this.#act());
    client.on("add", (entity) => this.#gather(entity));
    client.on("refused", ({ sequence, reason }) => {
      if (sequence !== this.#walk?.sequence) return;
      if (reason !== "too-fast") this.#deadEnds.push(this.#walk.tile);
      if (this.goal) this.#walk = undefined;
    });
    setInterval(() => this.#act(), 40);
  }

  get isSteered() {
    return Boolean(this.#steering);
  }

  /** @param {tilewire.Point} tile */
  walkTo(tile) {
    this.#forget();
    this.#head(tile);
  }

  /** Attacks a monster until it dies, picks up an item, or uses a usable. @param {tilewire.Entity | undefined} entity */
  engage(entity) {
    this.#forget();
    this.goal = entity;
    this.#act();
  }

  /** Walks in a direction until it is called with none. @param {number | undefined} direction */
  steer(direction) {
    if (direction === undefined) {
      if (this.#steering?.running) this.#client.stop();
      this.#steering = undefined;
      return;
    }
    this.#forget();
    this.#steering = { step: STEPS[direction], since: performance.now(), running: false };
    this.#stride(STEPS[direction], 1);
  }

  /** The goal if it is of one of the types, else the nearest entity that is. @param {string[]} types */
  nearest(...types) {
    const { self, entities } = this.#client;
    if (!self) return undefined;
    if (this.goal && types.includes(this.goal.type)) return this.goal;
    const near = [...entities.values()].filter((entity) => types.includes(entity.type) && distance(entity, self) <= NOTICE);
    return near.sort((a, b) => distance(a, self) - distance(b, self))[0];
  }

  #forget() {
    this.goal = this.#walk = undefined;
    this.#deadEnds = [];
  }

  #act() {
    const { self, entities } = this.#client;
    const [goal, steering] = [this.goal, this.#steering];
    if (!self?.health || (goal && !entities.has(goal.id))) {
      this.#forget();
    } else if (goal) {
      if (distance(self, goal) <= 1) this.#reach(goal, self);
      else this.#approach(goal, self);
    } else if (steering && performance.now() - steering.since > HOLD_TO_RUN) {
      steering.running = true;
      if (!this.#walk || distance(self, this.#walk.tile) <= 2) this.#stride(steering.step, RUN_AHEAD);
    }
  }

  /** @param {tilewire.Entity} goal @param {tilewire.Entity} self */
  #reach(goal, self) {
    this.#walk = undefined;
    if (goal.type === "monster") {
      if (performance.now() - this.#swungAt < SWING_INTERVAL) return;
      this.#swungAt = performance.now();
      if (self.destination) this.#client.stop();
      this.#client.attack(goal.id);
      return;
    }
    if (goal.type === "item") this.#client.pickUp(goal.id);
    else this.#client.use(goal.id);
    this.#forget();
  }

  /** @param {tilewire.Entity} goal @param {tilewire.Entity} self */
  #approach(goal, self) {
    if (this.#walk && distance(this.#walk.tile, goal) <= 1) return;
    const [side] = STEPS.map((step) => ({ x: goal.x + step.x, y: goal.y + step.y }))
      .filter((tile) => this.#isOpen(tile) && !this.#deadEnds.some((end) => distance(end, tile) === 0))
      .sort((a, b) => distance(a, self) - distance(b, self));
    if (side) this.#head(side);
    else this.#forget();
  }

  /** Heads in a straight line, from where the step that is under way ends. @param {tilewire.Point} step @param {number} length */
  #stride(step, length) {
    const { self } = this.#client;
    if (!self) return;
    const ahead = self.destination ? STEPS[self.direction] : { x: 0, y: 0 };
    const along = (/** @type {number} */ n) => ({ x: self.x + ahead.x + step.x * n, y: self.y + ahead.y + step.y * n });
    let free = 0;
    while (free < length && this.#isOpen(along(free + 1))) free++;
    if (free > 0 || self.destination) this.#head(along(free));
  }

  /** @param {tilewire.Point} tile */
  #head(tile) {
    if (!this.#walk || distance(this.#walk.tile, tile) > 0) this.#walk = { sequence: this.#client.moveTo(tile.x, tile.y), tile };
  }

  /** @param {tilewire.Point} tile */
  #isOpen(tile) {
    const isShut = (/** @type {tilewire.Entity} */ entity) => entity.type === "usable" && !entity.state && distance(entity, tile) === 0;
    return !this.#client.map?.isBlocked(tile.x, tile.y) && ![...this.#client.entities.values()].some(isShut);
  }

  /** Takes the loot that falls at the player's feet in a fight. @param {tilewire.Entity} entity */
  #gather(entity) {
    const { self } = this.#client;
    const fighting = performance.now() - this.#swungAt < 2 * SWING_INTERVAL;
    if (fighting && entity.type === "item" && self && distance(self, entity) <= 1) this.#client.pickUp(entity.id);
  }
}
