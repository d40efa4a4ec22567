// The pictures, and where in them each tile and sprite is.

export const TILE = 16;
export const ICONS = { sword: 0, potion: 1, bag: 13, quests: 14, people: 15, mail: 16, leaders: 17, gold: 18 };

const HERO_LOOKS = 8;
const FLIP_BITS = 0xf0000000;

/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

/** @type {Record<string, Record<number, string>>} the colours that tiles glow in, by tileset and id */
const lights = await (await fetch("art/lights.json")).json();

/** @param {string} url */
function image(url) {
  const known = images.get(url) ?? Object.assign(new Image(), { src: url });
  images.set(url, known);
  return known;
}

/** @param {string} url */
const load = (url) => new Promise((resolve, reject) => {
  if (image(url).naturalWidth) resolve(undefined);
  image(url).addEventListener("load", resolve);
  image(url).addEventListener("error", () => reject(new Error(`${url} did not load`)));
});

await Promise.all(["art/heroes.png", "art/monsters.png", "art/icons.png"].map(load));

/** The tiles of one map. The demo's maps flip none, and show an animation's frames equally long, so this needs no more. */
export class Tiles {
  #tilesets;

  /** @param {tilewire.GameMap} map */
  constructor(map) {
    this.#tilesets = map.tilesets;
    this.loaded = Promise.all(map.tilesets.map((tileset) => tileset.image && load(tileset.image)));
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
    if (tileset.image) pen.drawImage(image(tileset.image), (frame % columns) * width, Math.floor(frame / columns) * height, width, height, x, y - height, width, height);
  }
}

/**
 * Draws a player with its feet at 0,0. Its looks follow from its name, which is all that lasts from room to room.
 * @param {CanvasRenderingContext2D} pen @param {string} name @param {number} direction @param {number} frame 0 is still; 1 and 2 are strides
 */
export function drawHero(pen, name, direction, frame) {
  const look = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 2) % HERO_LOOKS;
  pen.drawImage(image("art/heroes.png"), (direction * 3 + frame) * 16, look * 24, 16, 24, -8, -24, 16, 24);
}

/** Draws a monster with its feet at 0,0. @param {CanvasRenderingContext2D} pen @param {number} sprite @param {number} frame 0 or 1 */
export function drawMonster(pen, sprite, frame) {
  pen.drawImage(image("art/monsters.png"), frame * 32, sprite * 32, 32, 32, -16, -32, 32, 32);
}

/** Draws an icon by its middle. @param {CanvasRenderingContext2D} pen @param {number} index @param {number} x @param {number} y */
export function drawIcon(pen, index, x, y) {
  pen.drawImage(image("art/icons.png"), index * 16, 0, 16, 16, x - 8, y - 8, 16, 16);
}
