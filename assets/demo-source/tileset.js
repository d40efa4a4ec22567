import { sheet } from "./picture.js";

/** @import { Picture } from "./picture.js" */

/** Tiled's form of custom properties. @param {Record<string, string | number | boolean>} values */
export function properties(values) {
  const types = /** @type {Record<string, string>} */ ({ string: "string", number: "int", boolean: "bool" });
  return Object.entries(values).map(([name, value]) => ({ name, type: types[typeof value], value }));
}

/** Pictures of one size, which become a Tiled tileset. */
export class Tileset {
  /** @type {Picture[]} */ #pictures = [];
  /** @type {object[]} */ #notes = [];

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
    const id = this.#pictures.length;
    const frames = [0, 1, 2, 3];
    this.#notes.push({ id, animation: frames.map((i) => ({ tileid: id + i, duration })), properties: light && properties({ light }) });
    return this.add(...frames.map(draw));
  }

  image() {
    return sheet(this.#pictures, this.columns);
  }

  toJSON() {
    const { name, columns } = this;
    const [{ width, height }] = this.#pictures;
    const rows = Math.ceil(this.#pictures.length / columns);
    return {
      type: "tileset", version: "1.10", name, columns, tilecount: rows * columns, tilewidth: width, tileheight: height, margin: 0, spacing: 0,
      image: `${name}.png`, imagewidth: columns * width, imageheight: rows * height, tiles: this.#notes,
    };
  }
}

export const ground = new Tileset("ground", 1, 20);
export const props = new Tileset("props", 401, 8);
export const houses = new Tileset("houses", 501, 3);
