import { TILE } from "./art.js";

// The server tells of at least 16 tiles on each side, so a wider view would show the edge of what is known.
const WIDEST_VIEW = 30 * TILE;

/** Which part of the map the canvas shows. Its own numbers are in map pixels. */
export class Camera {
  left = 0;
  top = 0;
  width = 0;
  height = 0;
  /** Canvas pixels to a map pixel: a whole number, which keeps the art sharp. */
  zoom = 1;

  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** @param {tilewire.Point} tile @param {tilewire.GameMap} map */
  follow(tile, map) {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.zoom = Math.ceil(Math.max(2 * devicePixelRatio, width / WIDEST_VIEW, height / WIDEST_VIEW));
    this.width = width / this.zoom;
    this.height = height / this.zoom;
    this.left = this.snap(Math.max(0, Math.min((tile.x + 0.5) * TILE - this.width / 2, map.width * TILE - this.width)));
    this.top = this.snap(Math.max(0, Math.min((tile.y + 0.5) * TILE - this.height / 2, map.height * TILE - this.height)));
  }

  /** Rounds to a whole canvas pixel. @param {number} length */
  snap(length) {
    return Math.round(length * this.zoom) / this.zoom;
  }

  /** @param {number} x @param {number} y @param {number} margin */
  sees(x, y, margin) {
    return x > this.left - margin && y > this.top - margin && x < this.left + this.width + margin && y < this.top + this.height + margin;
  }

  /** The place under a pointer, in fractions of tiles. @param {{ clientX: number, clientY: number }} pointer */
  tileAt({ clientX, clientY }) {
    const scale = devicePixelRatio / this.zoom;
    return { x: (this.left + clientX * scale) / TILE, y: (this.top + clientY * scale) / TILE };
  }
}
