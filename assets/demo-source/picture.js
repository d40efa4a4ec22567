import { crc32, deflateSync } from "node:zlib";
import { pick } from "./noise.js";
import { INK, SHADOW } from "./palette.js";

/** @typedef {string | undefined | false} Colour `#rrggbb`, `#rrggbbaa`, or none */
/** @typedef {Colour | ((x: number, y: number) => Colour)} Paint */

/** A few pixels to draw on. Drawing replaces pixels and does not blend them. */
export class Picture {
  /** @param {number} width @param {number} height @param {Paint} [paint] */
  constructor(width, height, paint) {
    this.width = width;
    this.height = height;
    /** @type {Colour[]} */
    this.pixels = new Array(width * height);
    if (paint) this.box(0, 0, width, height, paint);
  }

  /** @param {number} x @param {number} y */
  get(x, y) {
    return this.#holds(x, y) && this.pixels[y * this.width + x];
  }

  /** @param {number} x @param {number} y @param {Colour} colour */
  dot(x, y, colour) {
    if (colour && this.#holds(x, y)) this.pixels[y * this.width + x] = colour;
    return this;
  }

  /** A paint function counts from the box's corner. @param {number} left @param {number} top @param {number} width @param {number} height @param {Paint} paint */
  box(left, top, width, height, paint) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) this.dot(left + x, top + y, typeof paint === "function" ? paint(x, y) : paint);
    }
    return this;
  }

  /** A paint function gets -1 to 1 along each axis. @param {number} cx @param {number} cy @param {number} rx @param {number} ry @param {Paint} paint */
  oval(cx, cy, rx, ry, paint) {
    return this.box(0, 0, this.width, this.height, (x, y) => {
      const [u, v] = [(x + 0.5 - cx) / rx, (y + 0.5 - cy) / ry];
      return Math.hypot(u, v) <= 1 && (typeof paint === "function" ? paint(u, v) : paint);
    });
  }

  /** An oval that is lit from the top left. @param {number} cx @param {number} cy @param {number} rx @param {number} ry @param {string[]} ramp */
  ball(cx, cy, rx, ry, ramp) {
    return this.oval(cx, cy, rx, ry, (u, v) => pick(ramp, 1 - Math.hypot(u + 0.35, v + 0.5) / 1.65));
  }

  /** Draws words as rows, and their letters as colours. @param {number} left @param {number} top @param {string} rows @param {Record<string, string> | string[]} colours */
  text(left, top, rows, colours) {
    const byLetter = new Map(Object.entries(colours));
    rows.trim().split(/\s+/).forEach((row, y) => [...row].forEach((letter, x) => this.dot(left + x, top + y, byLetter.get(letter))));
    return this;
  }

  /** @param {number} left @param {number} top @param {Picture} other */
  stamp(left, top, other) {
    return this.box(left, top, other.width, other.height, (x, y) => other.get(x, y));
  }

  outlined(colour = INK) {
    const touches = (/** @type {number} */ x, /** @type {number} */ y) => this.get(x - 1, y) || this.get(x + 1, y) || this.get(x, y - 1) || this.get(x, y + 1);
    return new Picture(this.width, this.height, (x, y) => this.get(x, y) || (touches(x, y) && colour));
  }

  /** @param {number} cy @param {number} rx @param {number} ry */
  shadowed(cy, rx, ry) {
    return new Picture(this.width, this.height).oval(this.width / 2, cy, rx, ry, SHADOW).stamp(0, 0, this);
  }

  mirrored() {
    return new Picture(this.width, this.height, (x, y) => this.get(this.width - 1 - x, y));
  }

  png() {
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0]); // 8 bits each of RGBA
    header.writeUInt32BE(this.width, 0);
    header.writeUInt32BE(this.height, 4);
    const hex = Array.from(this.pixels, (colour, i) => (i % this.width ? "" : "00") + (colour || "#00000000").slice(1).padEnd(8, "f"));
    const pixels = deflateSync(Buffer.from(hex.join(""), "hex"), { level: 9 });
    return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), chunk("IHDR", header), chunk("IDAT", pixels), chunk("IEND", Buffer.alloc(0))]);
  }

  /** @param {number} x @param {number} y */
  #holds(x, y) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }
}

/** Lays out pictures of one size, row by row. @param {Picture[]} pictures @param {number} columns */
export function sheet(pictures, columns) {
  const { width, height } = pictures[0];
  const all = new Picture(width * columns, height * Math.ceil(pictures.length / columns));
  pictures.forEach((picture, i) => all.stamp((i % columns) * width, Math.floor(i / columns) * height, picture));
  return all;
}

/** @param {string} type @param {Buffer} data */
function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length, 0);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}
