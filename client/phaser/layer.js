/** @import Phaser from "phaser" */
/** @import { GameMap, Layer, Point, Segment } from "../types.js" */
/** @import { Tiles } from "./tiles.js" */
import { Stamp } from "./tiles.js";

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area in the world's pixels */

/** Those of Tiled's that Phaser has under WebGL too. */
const BLEND_MODES = ["add", "multiply", "screen"];

/** @param {string} color */
export function parseColor(color) {
  return { rgb: parseInt(color.slice(-6), 16), alpha: color.length > 7 ? parseInt(color.slice(1, 3), 16) / 255 : 1 };
}

/** Keeps one layer's container filled with the segments that a camera can see, and no others. */
export class LayerPainter {
  /** @type {Map<Segment, { all: Stamp[], animated: Stamp[] }>} */
  #painted = new Map();
  #map;
  #tiles;
  #tint;

  /** @param {Phaser.Scene} scene @param {GameMap} map @param {Tiles} tiles @param {Layer} layer @param {number} depth */
  constructor(scene, map, tiles, layer, depth) {
    this.#map = map;
    this.#tiles = tiles;
    this.#tint = parseColor(layer.tintcolor ?? "#ffffff");
    this.layer = layer;
    this.container = scene.add.container().setName(layer.name).setDepth(depth).setAlpha(layer.opacity);
  }

  /** Moves the layer by its offset and parallax. @param {Point} centre of the main camera @param {(length: number) => number} snap */
  place(centre, snap) {
    const { parallaxoriginx, parallaxoriginy, origin, tileSize } = this.#map;
    const { offsetx, offsety, parallaxx, parallaxy } = this.layer;
    this.container.setPosition(
      snap(offsetx + (centre.x + origin[0] * tileSize[0] - parallaxoriginx) * (1 - parallaxx)),
      snap(offsety + (centre.y + origin[1] * tileSize[1] - parallaxoriginy) * (1 - parallaxy)),
    );
  }

  /** @param {Area[]} areas what the cameras see @param {number} age milliseconds since the map was built */
  paint(areas, age) {
    const seen = new Set(areas.flatMap((area) => this.#segmentsIn(area)));
    for (const [segment, { all, animated }] of this.#painted) {
      if (seen.delete(segment)) {
        for (const stamp of animated) stamp.draw(age);
      } else {
        for (const { image } of all) image.destroy();
        this.#painted.delete(segment);
      }
    }
    for (const segment of seen) {
      const all = this.layer.type === "tilelayer" ? this.#stampTiles(segment) : this.#stampDecorations(segment);
      for (const stamp of all) stamp.draw(age);
      this.#painted.set(segment, { all, animated: all.filter(({ animated }) => animated) });
    }
    if (seen.size > 0) this.container.sort("depth");
  }

  /** The known segments whose pictures may reach into an area. @param {Area} area */
  #segmentsIn({ left, top, right, bottom }) {
    const { width, height, segmentSize, tileSize } = this.#map;
    const { reach } = this.#tiles;
    /** The first tile of each segment along one axis. @param {number} from @param {number} to @param {number} pixels of a tile @param {number} limit */
    const along = (from, to, pixels, limit) => {
      const first = Math.max(0, Math.floor((from - reach) / pixels / segmentSize));
      const last = Math.floor(Math.min(limit - 1, (to + reach) / pixels) / segmentSize);
      return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * segmentSize);
    };
    const { x, y } = this.container;
    const columns = along(left - x, right - x, tileSize[0], width);
    return along(top - y, bottom - y, tileSize[1], height).flatMap((row) => columns.flatMap((column) => this.#map.segmentAt(column, row) ?? []));
  }

  /** Depths run row by row over the whole map, so that large tiles overlap across segments as within one. @param {Segment} segment */
  #stampTiles(segment) {
    const { width, segmentSize: size, tileSize } = this.#map;
    return (segment.layers[this.layer.index] ?? []).flatMap((gid, i) => {
      const [x, y] = [segment.x * size + (i % size), segment.y * size + Math.floor(i / size)];
      return gid ? this.#stamp(gid, x * tileSize[0], (y + 1) * tileSize[1], y * width + x) : [];
    });
  }

  /** @param {Segment} segment */
  #stampDecorations({ decorations, decorationLayers }) {
    const { index, draworder } = this.layer;
    return decorations.flatMap(([gid, left, bottom], i) => (decorationLayers[i] === index ? this.#stamp(gid, left, bottom, draworder === "topdown" ? bottom : 0) : []));
  }

  /** @param {number} gid @param {number} left @param {number} bottom @param {number} depth */
  #stamp(gid, left, bottom, depth) {
    const stamp = new Stamp(this.container.scene, this.#tiles, gid, left, bottom);
    stamp.image.setDepth(depth).setTint(this.#tint.rgb).setAlpha(this.#tint.alpha);
    if (BLEND_MODES.includes(this.layer.mode)) stamp.image.setBlendMode(this.layer.mode.toUpperCase());
    this.container.add(stamp.image);
    return stamp;
  }
}
