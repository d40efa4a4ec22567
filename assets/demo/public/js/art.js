// The pictures, and where in them each tile and sprite is.
import { download, downloadImage } from "./downloads.js";

export const TILE = 16;
export const ICONS = { sword: 0, potion: 1, bag: 13, quests: 14, people: 15, mail: 16, leaders: 17, gold: 18 };

const HERO_LOOKS = 8;
const FLIP_BITS = 0xf0000000;

/** @type {Promise<Record<string, Record<number, string>>>} the colours that tiles glow in, by tileset and id */
const lighting = download("art/lights.json", (answer) => answer.json());
const [heroes, monsters, icons] = await Promise.all(["art/heroes.png", "art/monsters.png", "art/icons.png"].map(downloadImage));
const lights = await lighting;
document.body.style.setProperty("--icons", `url(${icons.src})`);

/** @type {Map<string, Promise<HTMLImageElement>>} the tilesets' images by URL, which maps share */
const sheets = new Map();

/** The tiles of one map. The demo's maps flip none, and show an animation's frames equally long, so this needs no more. */
export class Tiles {
  #tilesets;
  /** @type {Map<tilewire.Tileset, HTMLImageElement>} those that have arrived */
  #images = new Map();

  /** @param {tilewire.GameMap} map @param {() => void} onArrival is called for each tileset's image. Until then its tiles draw nothing. */
  constructor(map, onArrival) {
    this.#tilesets = map.tilesets;
    for (const tileset of map.tilesets) {
      if (!tileset.image) continue;
      const sheet = sheets.get(tileset.image) ?? downloadImage(tileset.image);
      sheets.set(tileset.image, sheet);
      sheet.then((image) => this.#images.set(tileset, image)).then(onArrival);
    }
  }

  /** @param {number} tile */
  describe(tile) {
    const gid = tile & ~FLIP_BITS;
    const tileset = this.#tilesets.findLast(({ firstgid }) => firstgid <= gid) ?? this.#tilesets[0];
    const id = gid - tileset.firstgid;
    return { tileset, id, animation: tileset.animations?.[id], light: lights[tileset.name]?.[id] };
  }

  /** Draws a tile by its bottom left corner. @param {CanvasRenderingContext2D} pen @param {number} tile @param {number} x @param {number} y */
  draw(pen, tile, x, y, now = 0) {
    const { tileset, id, animation } = this.describe(tile);
    const { tilewidth: width, tileheight: height, columns } = tileset;
    const frame = animation ? animation[Math.floor(now / animation[0].duration) % animation.length].tileid : id;
    const image = this.#images.get(tileset);
    if (image) pen.drawImage(image, (frame % columns) * width, Math.floor(frame / columns) * height, width, height, x, y - height, width, height);
  }
}

/**
 * Draws a player with its feet at 0,0. Its looks follow from its name, which is all that lasts from room to room.
 * @param {CanvasRenderingContext2D} pen @param {string} name @param {number} direction @param {number} frame 0 is still; 1 and 2 are strides
 */
export function drawHero(pen, name, direction, frame) {
  const look = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 2) % HERO_LOOKS;
  pen.drawImage(heroes, (direction * 3 + frame) * 16, look * 24, 16, 24, -8, -24, 16, 24);
}

/** Draws a monster with its feet at 0,0. @param {CanvasRenderingContext2D} pen @param {number} sprite @param {number} frame 0 or 1 */
export function drawMonster(pen, sprite, frame) {
  pen.drawImage(monsters, frame * 32, sprite * 32, 32, 32, -16, -32, 32, 32);
}

/** Draws an icon by its middle. @param {CanvasRenderingContext2D} pen @param {number} index @param {number} x @param {number} y */
export function drawIcon(pen, index, x, y) {
  pen.drawImage(icons, index * 16, 0, 16, 16, x - 8, y - 8, 16, 16);
}
