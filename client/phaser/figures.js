/** @import Phaser from "phaser" */
/** @import { Figure, MapViewOptions } from "../phaser.js" */
/** @import { Client, Entity, GameMap, Point } from "../types.js" */
/** @import { Tiles } from "./tiles.js" */
import { Stamp } from "./tiles.js";

/** What shares a row with a decoration stands before it, and what walks stands before what lies there. */
const [LYING, WALKING] = [0.25, 0.5];

/**
 * Keeps a game object for each entity on one map.
 * @template {Figure} F
 */
export class Figures {
  /** @type {Map<Entity, { figure?: F, stamp?: Stamp }>} */
  #shown = new Map();
  #container;
  #client;
  #map;
  #tiles;
  #options;

  /** @param {Phaser.GameObjects.Container} container @param {Client<any>} client @param {GameMap} map @param {Tiles} tiles @param {MapViewOptions<F>} options */
  constructor(container, client, map, tiles, options) {
    this.#container = container;
    this.#client = client;
    this.#map = map;
    this.#tiles = tiles;
    this.#options = options;
  }

  /** @param {Entity} entity */
  of(entity) {
    return this.#shown.get(entity)?.figure;
  }

  /** The foremost entity that is drawn at a point of the world. @param {Point} point */
  at({ x, y }) {
    const hits = [...this.#shown].flatMap(([entity, { figure, stamp }]) => {
      const object = /** @type {Partial<Phaser.GameObjects.Image> | undefined} */ (figure ?? stamp?.image);
      return object?.scene && object.visible && object.getBounds?.().contains(x, y) ? { entity, depth: object.depth ?? 0 } : [];
    });
    return hits.sort((a, b) => a.depth - b.depth).at(-1)?.entity;
  }

  /** @param {number} now @param {number} age milliseconds since the map was built @param {(length: number) => number} snap */
  update(now, age, snap) {
    const { entities } = this.#client;
    const [width, height] = this.#map.tileSize;
    for (const [entity, { figure, stamp }] of this.#shown) {
      if (entities.get(entity.id) === entity) continue;
      (figure ?? stamp?.image)?.destroy();
      this.#shown.delete(entity);
    }
    for (const entity of entities.values()) {
      const { figure, stamp } = this.#shown.get(entity) ?? this.#add(entity);
      const pose = this.#client.pose(entity, now);
      const [left, bottom] = [snap(pose.x * width), snap((pose.y + 1) * height)];
      const depth = bottom + (entity.type === "item" || entity.type === "usable" ? LYING : WALKING);
      if (stamp) {
        Object.assign(stamp, { gid: entity.resource && entity.resource + entity.state, left, bottom }).draw(age);
        stamp.image.setDepth(depth);
      } else if (figure?.scene) { // it has none if the game has destroyed it
        figure.setPosition(left + width / 2, bottom).setDepth(depth);
        this.#options.updateFigure?.(figure, entity, pose, now);
      }
    }
    this.#container.sort("depth");
  }

  /** @param {Entity} entity */
  #add(entity) {
    const figure = this.#options.createFigure?.(entity);
    const stamp = !figure && entity.type === "usable" ? new Stamp(this.#container.scene, this.#tiles, 0, 0, 0) : undefined;
    const object = figure ?? stamp?.image;
    if (object) this.#container.add(object);
    this.#shown.set(entity, { figure, stamp });
    return { figure, stamp };
  }
}
