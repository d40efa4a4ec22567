import { TILE } from "./art.js";
import { byId, element, penOf } from "./dom.js";

/** @import { Ground, Patch } from "./ground.js" */

const SCALE = 3; // pixels to a tile
const DOTS = new Map([["player", "#fffaf0"], ["monster", "#f2554a"], ["usable", "#ffd666"]]);

/** A small picture of all that the player has seen of one map. */
export class Minimap {
  /** @type {WeakSet<Patch>} */
  #charted = new WeakSet();
  #pen = penOf(byId("minimap"));
  #ground;
  #chart;

  /** @param {Ground} ground */
  constructor(ground) {
    this.#ground = ground;
    this.#chart = penOf(element("canvas", { width: ground.map.width * SCALE, height: ground.map.height * SCALE }));
    this.#chart.scale(SCALE / TILE, SCALE / TILE);
  }

  /** @param {tilewire.Client} client @param {tilewire.Entity} self @param {Patch[]} patches those in view */
  draw(client, self, patches) {
    const fresh = patches.filter((patch) => !this.#charted.has(patch));
    for (const { picture, left, top } of fresh) this.#chart.drawImage(picture, left, top);
    for (const [tile, x, y] of fresh.flatMap((patch) => patch.decorations)) this.#ground.tiles.draw(this.#chart, tile, x, y);
    for (const patch of fresh) this.#charted.add(patch);

    const pen = this.#pen;
    const size = pen.canvas.width;
    const chart = this.#chart.canvas;
    const corner = (/** @type {number} */ tile, /** @type {number} */ extent) => Math.round(Math.max(0, Math.min(tile * SCALE - size / 2, extent - size)));
    const { x, y } = client.position(self);
    pen.reset();
    pen.translate(-corner(x, chart.width), -corner(y, chart.height));
    pen.drawImage(chart, 0, 0);
    for (const entity of client.entities.values()) {
      const colour = DOTS.get(entity.type);
      if (colour) this.#dot(client.position(entity), entity === self ? 4 : 2, colour);
    }
  }

  /** @param {tilewire.Point} tile @param {number} size @param {string} colour */
  #dot(tile, size, colour) {
    const [x, y] = [tile.x, tile.y].map((n) => Math.round((n + 0.5) * SCALE - size / 2));
    this.#pen.fillStyle = "#221d33";
    this.#pen.fillRect(x - 1, y - 1, size + 2, size + 2);
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(x, y, size, size);
  }
}
