import { drawIcon } from "./art.js";
import { feetOn, heightOf } from "./figures.js";
import { drawBubble, drawText } from "./labels.js";

/** @typedef {(pen: CanvasRenderingContext2D, progress: number) => void} Drawing */

const BLOW = 220; // milliseconds

/** Turns game events into short animations. */
export class Effects {
  /** @type {Map<unknown, { start: number, duration: number, draw: Drawing }>} */
  #running = new Map();
  /** @type {Map<number, tilewire.Entity>} those that the current packet removed, as its events may name them */
  #departed = new Map();
  /** @type {WeakMap<tilewire.Entity, number>} */ #struckAt = new WeakMap();
  /** @type {WeakMap<tilewire.Entity, number>} */ #hurtAt = new WeakMap();
  #client;

  /** @param {tilewire.Client} client */
  constructor(client) {
    this.#client = client;
    client.on("map", () => this.#running.clear());
    client.on("remove", (entity) => this.#departed.set(entity.id, entity));
    client.on("update", () => this.#departed.clear());
    // A hidden tab draws nothing, so its effects would pile up.
    client.on("event", (event) => document.hidden || this.#show(event));
  }

  /** @param {tilewire.Entity} entity @param {number} now */
  poseOf(entity, now) {
    const fade = (since = -Infinity) => Math.max(0, Math.min(1, 1 - (now - since) / BLOW));
    return { now, swing: fade(this.#struckAt.get(entity)), hurt: fade(this.#hurtAt.get(entity)) };
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} now */
  draw(pen, now) {
    for (const [key, { start, duration, draw }] of this.#running) {
      const progress = Math.max(0, now - start) / duration;
      if (progress >= 1) {
        this.#running.delete(key);
        continue;
      }
      pen.save();
      pen.globalAlpha = Math.min(1, (1 - progress) * 5);
      draw(pen, progress);
      pen.restore();
    }
  }

  /** @param {tilewire.GameEvent} event */
  #show({ kind, damage, isCritical, text, resource, ...ids }) {
    const [source, target] = [ids.source, ids.target].map((id) => this.#client.entities.get(id) ?? this.#departed.get(id));
    if (kind === "chat" && source) {
      this.#run(3000 + text.length * 40, (pen) => drawBubble(pen, text, this.#above(source).x, this.#above(source).y - 10), source);
    }
    if (!target) return;
    if (kind === "damage") {
      if (source) this.#struckAt.set(source, performance.now());
      this.#hurtAt.set(target, performance.now());
      const colour = target.type === "player" ? "#ff7a6b" : "#fffaf0";
      this.#float(target, isCritical ? `${damage}!` : `${damage}`, isCritical ? "#ffd666" : colour, isCritical ? 10 : 7);
    } else if (kind === "heal") {
      if (damage) this.#float(target, `+${damage}`, "#9bf08a", 7);
      this.#burst(target, "#b9f79b");
    } else if (kind === "death") {
      this.#burst(target, "#fffaf0");
    } else if (kind === "ability" && source && source !== target) {
      this.#throw(source, target, this.#client.resources.abilities[resource]?.icon ?? 0);
    }
  }

  /** @param {tilewire.Entity} entity @param {string} text @param {string} colour @param {number} size */
  #float(entity, text, colour, size) {
    const { x, y } = this.#above(entity);
    const start = y - (entity.type === "player" ? 12 : 5); // above the name and the health bar
    const drift = Math.random() * 16 - 8;
    this.#run(900, (pen, progress) => drawText(pen, text, x + drift * progress, start - Math.sqrt(progress) * 12, colour, size));
  }

  /** @param {tilewire.Entity} entity @param {string} colour */
  #burst(entity, colour) {
    const { x, y } = feetOn(this.#client.position(entity));
    this.#run(500, (pen, progress) => {
      pen.fillStyle = colour;
      for (let i = 0; i < 14; i++) {
        const reach = Math.sqrt(progress) * (8 + (i % 3) * 4);
        const size = Math.ceil(3 * (1 - progress));
        pen.fillRect(Math.round(x + Math.cos(i * 2.4) * reach), Math.round(y - 7 + Math.sin(i * 2.4) * reach - progress * 4), size, size);
      }
    });
  }

  /** @param {tilewire.Entity} source @param {tilewire.Entity} target @param {number} icon */
  #throw(source, target, icon) {
    const [from, to] = [source, target].map((entity) => feetOn(this.#client.position(entity)));
    this.#run(240, (pen, progress) => {
      pen.translate(from.x + (to.x - from.x) * progress, from.y + (to.y - from.y) * progress - 8);
      pen.rotate(Math.atan2(to.y - from.y, to.x - from.x) - Math.PI * 0.75); // The icon flies down and to the left.
      drawIcon(pen, icon, 0, 0);
    });
    this.#burst(target, "#f88c32");
  }

  /** @param {tilewire.Entity} entity */
  #above(entity) {
    const { x, y } = feetOn(this.#client.position(entity));
    return { x, y: y - heightOf(this.#client, entity) };
  }

  /** @param {number} duration @param {Drawing} draw @param {unknown} key an effect replaces one with the same */
  #run(duration, draw, key = draw) {
    this.#running.set(key, { start: performance.now(), duration, draw });
  }
}
