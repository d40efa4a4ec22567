/** @import Phaser from "phaser" */
/** @import { Tileset } from "../types.js" */
/** @import { Textures } from "./textures.js" */

const [FLIP_X, FLIP_Y, FLIP_DIAGONAL] = [1 << 31, 1 << 30, 1 << 29];
const ID_BITS = (1 << 28) - 1;

/** One tile of a tileset: a still picture, or an animation. */
class Tile {
  /** @param {{ frame: Phaser.Textures.Frame, duration: number }[]} steps @param {{ x: number, y: number }} offset */
  constructor(steps, offset) {
    this.steps = steps;
    this.offset = offset;
    // As in Tiled, a frame of no duration ends the animation.
    this.period = steps.every(({ duration }) => duration > 0) ? steps.reduce((sum, { duration }) => sum + duration, 0) : Infinity;
  }

  /** All copies of a tile keep in step. @param {number} age milliseconds since the map was built */
  frameAt(age) {
    let left = age % this.period;
    return (this.steps.find(({ duration }) => duration === 0 || (left -= duration) < 0) ?? this.steps[0]).frame;
  }
}

/** Finds the tiles of one map by Tiled's ids. */
export class Tiles {
  /** @type {Map<number, Tile | undefined>} */
  #known = new Map();
  #tilesets;
  #textures;

  /** @param {readonly Tileset[]} tilesets @param {Textures} textures */
  constructor(tilesets, textures) {
    this.#tilesets = tilesets.map((tileset) => ({ tileset, collection: new Map(tileset.tiles?.map((/** @type {{ id: number }} */ tile) => [tile.id, tile])) }));
    this.#textures = textures;
    /** How far a picture may lie from its bottom left corner, in pixels. */
    this.reach = Math.max(0, ...tilesets.map(({ tilewidth, tileheight, tileoffset: { x = 0, y = 0 } = {} }) => Math.max(tilewidth, tileheight) + Math.hypot(x, y)));
  }

  /** Gives nothing for a tile that has no picture. @param {number} gid with or without flip bits */
  get(gid) {
    const id = gid & ID_BITS;
    if (!this.#known.has(id)) this.#known.set(id, this.#cut(id));
    return this.#known.get(id);
  }

  /** @param {number} gid */
  #cut(gid) {
    const owner = this.#tilesets.findLast(({ tileset }) => tileset.firstgid <= gid);
    if (!owner) return undefined;
    const { tileset, collection } = owner;
    const id = gid - tileset.firstgid;
    const steps = (tileset.animations?.[id] ?? [{ tileid: id, duration: 0 }]).flatMap(({ tileid, duration }) => {
      const frame = collection.has(tileid) ? this.#frameInCollection(collection.get(tileid)) : this.#frameInSheet(tileset, tileid);
      return frame ? { frame, duration } : [];
    });
    return steps.length > 0 ? new Tile(steps, tileset.tileoffset ?? { x: 0, y: 0 }) : undefined;
  }

  /** @param {Tileset} tileset @param {number} id */
  #frameInSheet({ image, tilewidth: width, tileheight: height, margin = 0, spacing = 0, columns }, id) {
    const texture = this.#textures.get(image);
    if (!texture) return undefined;
    const [sheet] = texture.source;
    columns ||= Math.floor((sheet.width - margin + spacing) / (width + spacing));
    const [x, y] = [margin + (id % columns) * (width + spacing), margin + Math.floor(id / columns) * (height + spacing)];
    return y < sheet.height ? frameOf(texture, x, y, width, height) : undefined;
  }

  /** @param {any} tile an entry of a tileset's `tiles` */
  #frameInCollection({ image, x = 0, y = 0, width, height }) {
    const texture = this.#textures.get(image);
    return texture && frameOf(texture, x, y, width ?? texture.source[0].width, height ?? texture.source[0].height);
  }
}

/** A frame is named by its rectangle, since tilesets may cut one image in different ways. @param {Phaser.Textures.Texture} texture @param {[number, number, number, number]} rectangle */
function frameOf(texture, ...rectangle) {
  const name = rectangle.join();
  return texture.add(name, 0, ...rectangle) ?? texture.get(name);
}

/** A tile's picture in the scene, placed by its bottom left corner as in Tiled. */
export class Stamp {
  #tiles;

  /** @param {Phaser.Scene} scene @param {Tiles} tiles @param {number} gid @param {number} left @param {number} bottom */
  constructor(scene, tiles, gid, left, bottom) {
    this.#tiles = tiles;
    this.gid = gid;
    this.left = left;
    this.bottom = bottom;
    this.image = scene.add.image(0, 0, "__DEFAULT");
  }

  get animated() {
    return (this.#tiles.get(this.gid)?.steps.length ?? 0) > 1;
  }

  /** Brings the image up to date. @param {number} age milliseconds since the map was built */
  draw(age) {
    const { gid, image } = this;
    const tile = this.#tiles.get(gid);
    image.setVisible(Boolean(tile));
    if (!tile) return;
    const frame = tile.frameAt(age);
    if (image.frame !== frame) image.setFrame(frame);
    const [flipX, flipY, diagonal] = [FLIP_X, FLIP_Y, FLIP_DIAGONAL].map((bit) => (gid & bit) !== 0);
    // Tiled swaps the axes and then flips. Phaser flips and then turns.
    if (diagonal) image.setFlip(flipY, !flipX).setAngle(90);
    else image.setFlip(flipX, flipY).setAngle(0);
    const [width, height] = diagonal ? [frame.height, frame.width] : [frame.width, frame.height];
    image.setPosition(this.left + tile.offset.x + width / 2, this.bottom + tile.offset.y - height / 2);
  }
}
