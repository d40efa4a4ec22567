/** @import Phaser from "phaser" */
/** @import { Tileset } from "../types.js" */

/** Textures belong to the whole game, so each view has keys of its own. */
let serial = 0;

/** The images of the current map's tilesets, as Phaser's textures. */
export class Textures {
  /** @type {Map<string, { settled: boolean, texture?: Phaser.Textures.Texture }>} by the path on the server */
  #entries = new Map();
  #manager;
  #server;
  #onError;

  /** @param {Phaser.Textures.TextureManager} manager @param {string} server what goes before a path @param {(error: Error) => void} onError */
  constructor(manager, server, onError) {
    this.#manager = manager;
    this.#server = server;
    this.#onError = onError;
  }

  /** Whether every image has loaded or failed. */
  get settled() {
    return [...this.#entries.values()].every(({ settled }) => settled);
  }

  /** @param {string | undefined} path */
  get(path) {
    return path ? this.#entries.get(path)?.texture : undefined;
  }

  /** Loads what these tilesets need, and frees all else. Nothing in the scene may still show what it frees. @param {readonly Tileset[]} tilesets */
  use(tilesets) {
    /** @type {Set<string>} */
    const paths = new Set(tilesets.flatMap((tileset) => [tileset, ...(tileset.tiles ?? [])]).flatMap(({ image }) => image ?? []));
    for (const [path, { settled, texture }] of this.#entries) {
      const failed = settled && !texture;
      if (paths.has(path) && !failed) continue;
      if (texture) this.#manager.remove(texture);
      this.#entries.delete(path);
    }
    for (const path of paths) if (!this.#entries.has(path)) this.#load(path);
  }

  /** It does without the scene's loader, whose queue and events are the game's own. @param {string} path */
  #load(path) {
    const entry = { settled: false };
    this.#entries.set(path, entry);
    const image = new Image();
    image.onload = image.onerror = (event) => {
      if (this.#entries.get(path) !== entry) return; // its map has gone
      const loaded = /** @type {Event} */ (event).type === "load";
      const texture = loaded ? this.#manager.addImage(`tilewire:${++serial}`, image) : null;
      this.#entries.set(path, { settled: true, texture: texture ?? undefined });
      if (!texture) this.#onError(new Error(`tilewire: the tileset image ${image.src} did not load`));
    };
    image.crossOrigin = "anonymous";
    image.src = this.#server + path;
  }
}
