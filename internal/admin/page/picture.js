import { colour, freshPen } from "./dom.js";
import { playerName } from "./format.js";

/** @import { Figure, Picture } from "./api.js" */

const PADDING = 8;
const CLOSE_UP = 12; // the least pixels for a tile, around a watched player
const REACH = 14; // pixels from a click to the player that it means
const MOST_LABELS = 20;

/** Draws a room: all of it, or what is around the watched player. */
export class RoomCanvas {
  #canvas;
  #walls = document.createElement("canvas");
  /** @type {{ player: Figure, x: number, y: number }[]} */ #spots = [];

  /** @param {HTMLCanvasElement} canvas @param {(player: Figure) => void} onPick */
  constructor(canvas, onPick) {
    this.#canvas = canvas;
    canvas.onclick = ({ offsetX, offsetY }) => {
      const distances = this.#spots.map(({ x, y }) => Math.hypot(x - offsetX, y - offsetY));
      const nearest = this.#spots[distances.indexOf(Math.min(REACH, ...distances))];
      if (nearest) onPick(nearest.player);
    };
  }

  clear() {
    this.#spots = [];
    freshPen(this.#canvas);
  }

  /** @param {Picture} picture */
  learnWalls({ width, height, blocked = "" }) {
    Object.assign(this.#walls, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#walls.getContext("2d"));
    const bits = atob(blocked);
    pen.fillStyle = colour("floor");
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = colour("wall");
    for (let i = 0; i < width * height; i++) {
      if (bits.charCodeAt(i >> 3) & (1 << i % 8)) pen.fillRect(i % width, Math.floor(i / width), 1, 1);
    }
  }

  /** @param {Picture} picture @param {Figure | undefined} watched */
  draw(picture, watched) {
    const { pen, width, height } = freshPen(this.#canvas);
    if (!width) return; // another view has taken its place
    const whole = Math.min((width - 2 * PADDING) / picture.width, (height - 2 * PADDING) / picture.height);
    const tile = watched ? Math.max(whole, CLOSE_UP) : whole;
    const left = offset(width, picture.width * tile, (watched?.x ?? 0) * tile);
    const top = offset(height, picture.height * tile, (watched?.y ?? 0) * tile);
    const centre = (/** @type {Figure} */ { x, y }) => ({ x: left + (x + 0.5) * tile, y: top + (y + 0.5) * tile });
    const radius = Math.max(2, tile * 0.4);

    pen.imageSmoothingEnabled = tile < 1;
    pen.drawImage(this.#walls, left, top, picture.width * tile, picture.height * tile);
    for (const figure of picture.entities) {
      const { x, y } = centre(figure);
      pen.fillStyle = colour(figure.dropped ? "dropped" : figure.type);
      pen.beginPath();
      pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, figure.type === "usable" ? 1 : radius);
      pen.fill();
    }
    if (watched) {
      const { x, y } = centre(watched);
      Object.assign(pen, { strokeStyle: colour("text"), lineWidth: 1.5 });
      pen.beginPath();
      pen.arc(x, y, radius + 3, 0, 2 * Math.PI);
      pen.stroke();
    }

    this.#spots = picture.entities.filter(({ character }) => character).map((player) => ({ player, ...centre(player) }));
    Object.assign(pen, { textAlign: "center", lineWidth: 3, lineJoin: "round", strokeStyle: colour("page") });
    const legible = this.#spots.length <= MOST_LABELS && tile >= CLOSE_UP;
    for (const { player, x, y } of this.#spots.filter(({ player }) => legible || player === watched)) {
      pen.fillStyle = colour(player === watched ? "text" : "muted");
      pen.strokeText(playerName(player), x, y - radius - 6);
      pen.fillText(playerName(player), x, y - radius - 6);
    }
  }
}

/** Where a map begins along one axis: centred if it fits, else around the focus. @param {number} view @param {number} map @param {number} focus */
const offset = (view, map, focus) => (map <= view ? (view - map) / 2 : Math.max(view - map, Math.min(0, view / 2 - focus)));
