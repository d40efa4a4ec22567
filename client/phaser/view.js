// The adapter for Phaser. It reaches Phaser only through the scene that it is given.
/** @import Phaser from "phaser" */
/** @import { Figure, LayerView, MapViewOptions } from "../phaser.js" */
/** @import { Client, Entity, GameMap, Layer } from "../types.js" */
import { Figures } from "./figures.js";
import { LayerPainter, parseColor } from "./layer.js";
import { Textures } from "./textures.js";
import { Tiles } from "./tiles.js";

/**
 * It compares the scene with the client in each frame and listens to no event
 * of the client's, so maps that follow each other quickly cannot race.
 * @template {Figure} F
 */
export class MapView {
  /** @type {readonly LayerView[]} */
  layers = [];
  /** @type {GameMap | undefined} the one that is built, or whose images are loading */
  #map;
  /** @type {{ since: number, painters: LayerPainter[], figures: Figures<F>, objects: Phaser.GameObjects.GameObject[] } | undefined} */
  #built;
  #scene;
  #client;
  #options;
  #textures;

  /** @param {Phaser.Scene} scene @param {Client<any>} client @param {MapViewOptions<F>} options */
  constructor(scene, client, options = {}) {
    this.#scene = scene;
    this.#client = client;
    this.#options = options;
    this.#textures = new Textures(scene.textures, options.url?.replace(/\/$/, "") ?? "", options.onError ?? console.error);
    scene.events.on("update", this.#update, this).on("shutdown", this.destroy, this).on("destroy", this.destroy, this);
  }

  /** @param {string} name */
  layer(name) {
    return this.layers.find((layer) => layer.name === name);
  }

  /** @param {Entity} entity */
  figureOf(entity) {
    return this.#built?.figures.of(entity);
  }

  /** @param {Phaser.Input.Pointer} pointer */
  entityAt(pointer) {
    return this.#built?.figures.at(this.#pointUnder(pointer));
  }

  /** @param {Phaser.Input.Pointer} pointer */
  tileAt(pointer) {
    if (!this.#map || !this.#built) return undefined;
    const { width, height, tileSize } = this.#map;
    const point = this.#pointUnder(pointer);
    const [x, y] = [Math.floor(point.x / tileSize[0]), Math.floor(point.y / tileSize[1])];
    return x >= 0 && y >= 0 && x < width && y < height ? { x, y } : undefined;
  }

  destroy() {
    this.#scene.events.off("update", this.#update, this).off("shutdown", this.destroy, this).off("destroy", this.destroy, this);
    this.#turnTo(undefined);
  }

  /** The pointer's own worldX is stale once the camera has moved under it. @param {Phaser.Input.Pointer} pointer */
  #pointUnder({ camera, x, y }) {
    return (camera?.scene === this.#scene ? camera : this.#scene.cameras.main).getWorldPoint(x, y);
  }

  /** @param {GameMap | undefined} map */
  #turnTo(map) {
    for (const object of this.#built?.objects ?? []) object.destroy();
    this.#built = undefined;
    this.layers = [];
    this.#map = map;
    this.#textures.use(map?.tilesets ?? []);
  }

  /** @param {number} now */
  #update(now) {
    const { map } = this.#client;
    if (map !== this.#map) this.#turnTo(map);
    if (map && !this.#built && this.#textures.settled) this.#build(map, now);
    if (!map || !this.#built) return;
    const { since, painters, figures } = this.#built;
    const { main, cameras } = this.#scene.cameras;
    // Between the screen's pixels, a tile would show a line of its neighbour in the tileset.
    const snap = (/** @type {number} */ length) => Math.round(length * main.zoom) / main.zoom;
    if (this.#options.follow ?? true) this.#follow(map, now, snap);
    const areas = cameras.map(areaOf);
    for (const painter of painters) {
      painter.place({ x: main.scrollX + main.width / 2, y: main.scrollY + main.height / 2 }, snap);
      painter.paint(areas, now - since);
    }
    figures.update(now, now - since, snap);
  }

  /** @param {GameMap} map @param {number} now */
  #build(map, now) {
    const { add } = this.#scene;
    const tiles = new Tiles(map.tilesets, this.#textures);
    const painters = map.layers.map((layer, i) => new LayerPainter(this.#scene, map, tiles, layer, i - map.layers.length));
    const host = painters.find(({ layer }) => layer.name === this.#options.entityLayer) ?? painters.findLast(({ layer }) => suitsEntities(layer));
    const crowd = host?.layer.type === "objectgroup" ? host.container : add.container().setDepth((host?.container.depth ?? -1) + 0.5);
    /** @type {Set<Phaser.GameObjects.GameObject>} */
    const objects = new Set([crowd, ...painters.map(({ container }) => container)]);
    if (map.backgroundcolor) {
      const { rgb, alpha } = parseColor(map.backgroundcolor);
      objects.add(add.rectangle(0, 0, map.width * map.tileSize[0], map.height * map.tileSize[1], rgb, alpha).setOrigin(0).setDepth(-map.layers.length - 1));
    }
    this.#built = { since: now, painters, figures: new Figures(crowd, this.#client, map, tiles, this.#options), objects: [...objects] };
    this.layers = painters.map(({ layer, container }) => ({ ...layer, container }));
    this.#options.onMap?.(map);
  }

  /** @param {GameMap} map @param {number} now @param {(length: number) => number} snap */
  #follow({ width, height, tileSize }, now, snap) {
    const { self } = this.#client;
    if (!self) return;
    const { x, y } = this.#client.position(self, now);
    const camera = this.#scene.cameras.main;
    /** A map that is smaller than the view lies in its middle. @param {number} tile @param {number} pixels of a tile @param {number} tiles @param {number} screen */
    const scroll = (tile, pixels, tiles, screen) => {
      const margin = Math.min(screen / camera.zoom, tiles * pixels) / 2;
      return snap(Math.max(margin, Math.min((tile + 0.5) * pixels, tiles * pixels - margin))) - Math.floor(screen / 2);
    };
    camera.setScroll(scroll(x, tileSize[0], width, camera.width), scroll(y, tileSize[1], height, camera.height));
  }
}

/** Entities would fade and drift with any other. @param {Layer} layer */
const suitsEntities = ({ type, opacity, parallaxx, parallaxy }) => type === "objectgroup" && opacity === 1 && parallaxx === 1 && parallaxy === 1;

/** A camera's own `worldView` is that of the last frame. @param {Phaser.Cameras.Scene2D.Camera} camera */
function areaOf({ scrollX, scrollY, width, height, zoomX, zoomY }) {
  const [x, y, across, down] = [scrollX + width / 2, scrollY + height / 2, width / zoomX / 2, height / zoomY / 2];
  return { left: x - across, top: y - down, right: x + across, bottom: y + down };
}
