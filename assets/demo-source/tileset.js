import { sheet } from "./picture.js";

/** @import { Picture } from "./picture.js" */

const FRAMES = [0, 1, 2, 3];

/** Pictures of one size, which become a Tiled tileset. */
export class Tileset {
  /** @type {Picture[]} */ #pictures = [];
  /** @type {Record<number, number>} of each animation's frames, by the id of the first within the tileset */
  #durations = {};
  /** @type {Record<number, string | undefined>} by the same ids */
  lights = {};

  /** @param {string} name @param {number} firstgid @param {number} columns */
  constructor(name, firstgid, columns) {
    this.name = name;
    this.firstgid = firstgid;
    this.columns = columns;
  }

  /** Adds tiles in a row, and returns the id of the first. @param {Picture[]} pictures */
  add(...pictures) {
    return this.firstgid + this.#pictures.push(...pictures) - pictures.length;
  }

  /** Adds one tile of four frames. @param {(frame: number) => Picture} draw @param {number} duration of a frame @param {string} [light] the colour that the page makes it glow in */
  animate(draw, duration, light) {
    this.#durations[this.#pictures.length] = duration;
    this.lights[this.#pictures.length] = light;
    return this.add(...FRAMES.map(draw));
  }

  image() {
    return sheet(this.#pictures, this.columns);
  }

  toJSON() {
    const { name, columns } = this;
    const [{ width, height }] = this.#pictures;
    const rows = Math.ceil(this.#pictures.length / columns);
    const tiles = Object.entries(this.#durations).map(([id, duration]) => ({ id: +id, animation: FRAMES.map((i) => ({ tileid: +id + i, duration })) }));
    return {
      type: "tileset", version: "1.10", name, columns, tilecount: rows * columns, tilewidth: width, tileheight: height, margin: 0, spacing: 0,
      image: `${name}.png`, imagewidth: columns * width, imageheight: rows * height, tiles,
    };
  }
}

export const ground = new Tileset("ground", 1, 20);
export const props = new Tileset("props", 401, 8);
export const houses = new Tileset("houses", 501, 3);
export const people = new Tileset("people", 601, 4);

export const tilesets = [ground, props, houses, people];
