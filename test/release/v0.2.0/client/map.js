/** @import { GameMap, Layer, Properties, Segment, Tileset } from "../types.js" */
/** @import { Dictionary, Packet } from "./link.js" */

/** What the server leaves out of a layer. */
const PLAIN_LAYER = {
  name: "", class: "", groups: [], opacity: 1, offsetx: 0, offsety: 0, parallaxx: 1, parallaxy: 1, mode: "normal", draworder: "topdown", properties: {},
};

/** Fills in the defaults, and numbers the layers of each type. @param {Pick<Layer, "type">[]} sent @returns {Layer[]} */
function completeLayers(sent) {
  const counts = { tilelayer: 0, objectgroup: 0 };
  return sent.map((layer) => /** @type {Layer} */ ({ ...PLAIN_LAYER, ...layer, index: counts[layer.type]++ }));
}

/**
 * The ground, as far as the player has seen it.
 * @implements {GameMap}
 */
export class KnownMap {
  /** @type {Map<string, Segment>} */
  #segments = new Map();
  #dictionary;
  #described;

  /** @param {Dictionary} dictionary @param {Packet} init */
  constructor(dictionary, init) {
    const keys = dictionary.mapInit;
    this.#dictionary = dictionary;
    /** @type {string} */ this.name = init[keys.map] ?? "";
    /** @type {number} */ this.width = init[keys.width];
    /** @type {number} */ this.height = init[keys.height];
    /** @type {number} */ this.segmentSize = init[keys.segmentSize];
    /** @type {[number, number]} */ this.origin = init[keys.origin] ?? [0, 0];
    /** @type {[number, number]} */ this.tileSize = init[keys.tileSize] ?? [0, 0];
    /** @type {Tileset[]} */ this.tilesets = init[keys.tilesets] ?? [];
    const appearance = init[keys.appearance] ?? {};
    /** @type {string} */ this.class = appearance.class ?? "";
    /** @type {string | undefined} */ this.backgroundcolor = appearance.backgroundcolor;
    /** @type {number} */ this.parallaxoriginx = appearance.parallaxoriginx ?? 0;
    /** @type {number} */ this.parallaxoriginy = appearance.parallaxoriginy ?? 0;
    /** @type {Properties} */ this.properties = appearance.properties ?? {};
    this.layers = completeLayers(appearance.layers ?? []);
    this.#described = keys.appearance in init;
  }

  /** The server does not know under which folder a proxy shows it. @param {string} prefix */
  prefixImages(prefix) {
    /** @template {{ image?: string }} T @param {T} owner @returns {T} */
    const moved = (owner) => (owner.image ? { ...owner, image: prefix + owner.image } : owner);
    this.tilesets = this.tilesets.map((tileset) => moved(tileset.tiles ? { ...tileset, tiles: tileset.tiles.map(moved) } : tileset));
  }

  /** A segment's ground is sent only the first time that it comes into view. @param {Packet} segment */
  learn(segment) {
    const { segment: keys, static: groundKeys } = this.#dictionary;
    const x = segment[keys.x] ?? 0;
    const y = segment[keys.y] ?? 0;
    if (this.#segments.has(`${x},${y}`)) return;
    const ground = segment[keys.static] ?? {};
    /** @type {Segment["layers"]} */ const layers = ground[groundKeys.layers] ?? [];
    /** @type {Segment["decorations"]} */ const decorations = ground[groundKeys.decorations] ?? [];
    // A map that came without its appearance has plain tile layers, with the decorations on top.
    if (!this.#described && this.#segments.size === 0) this.layers = completeLayers([...layers.map(() => ({ type: /** @type {const} */ ("tilelayer") })), { type: "objectgroup" }]);
    this.#segments.set(`${x},${y}`, {
      x,
      y,
      layers,
      blocked: new Set(ground[groundKeys.blocked]),
      decorations,
      decorationLayers: ground[groundKeys.decorationLayers] ?? decorations.map(() => 0),
    });
  }

  /** @param {number} x @param {number} y */
  segmentAt(x, y) {
    if (x >= this.width || y >= this.height) return undefined;
    return this.#segments.get(`${Math.floor(x / this.segmentSize)},${Math.floor(y / this.segmentSize)}`);
  }

  /** @param {number} x @param {number} y */
  isBlocked(x, y) {
    const size = this.segmentSize;
    return this.segmentAt(x, y)?.blocked.has((y % size) * size + (x % size)) ?? true;
  }
}
