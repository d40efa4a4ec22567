export const STEPS = [{ x: 0, y: -1 }, { x: 1, y: 0 }, { x: 0, y: 1 }, { x: -1, y: 0 }]; // by direction

const SWING_INTERVAL = 560; // a little over the server's cooldown
const NOTICE = 7; // how far off a key finds something to act on

/** @param {tilewire.Point} a @param {tilewire.Point} b */
export const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** Turns wishes into inputs. The server acts only on what is in reach, so this walks up to a thing first. */
export class Pilot {
  /** @type {tilewire.Entity | undefined} what the player is going to attack, use or pick up */
  goal;
  /** @type {tilewire.Entity | undefined} what the mouse is on */
  hovered;
  /** Whether a key began the present walk, and not a click. */
  isSteered = false;

  #client;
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
    this.#client.steer(direction ?? null);
    if (direction === undefined) return;
    this.#forget();
    this.isSteered = true;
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
    const { goal } = this;
    if (!self?.health || (goal && !entities.has(goal.id))) {
      this.#forget();
    } else if (goal) {
      const drawn = this.#client.pose(self);
      if (distance(drawn, goal) <= 1) this.#reach(goal, drawn);
      else this.#approach(goal, drawn);
    }
  }

  /** @param {tilewire.Entity} goal @param {tilewire.Pose} self */
  #reach(goal, self) {
    this.#walk = undefined;
    if (goal.type === "monster") {
      if (performance.now() - this.#swungAt < SWING_INTERVAL) return;
      this.#swungAt = performance.now();
      if (self.isWalking) this.#client.stop();
      this.#client.attack(goal.id);
      return;
    }
    if (goal.type === "item") this.#client.pickUp(goal.id);
    else this.#client.use(goal.id);
    this.#forget();
  }

  /** @param {tilewire.Entity} goal @param {tilewire.Point} self */
  #approach(goal, self) {
    if (this.#walk && distance(this.#walk.tile, goal) <= 1) return;
    const [side] = STEPS.map((step) => ({ x: goal.x + step.x, y: goal.y + step.y }))
      .filter((tile) => this.#isOpen(tile) && !this.#deadEnds.some((end) => distance(end, tile) === 0))
      .sort((a, b) => distance(a, self) - distance(b, self));
    if (side) this.#head(side);
    else this.#forget();
  }

  /** @param {tilewire.Point} tile */
  #head(tile) {
    this.isSteered = false;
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
