import type Phaser from "phaser";
import type { Client, Entity, GameMap, Layer, Point, Pose } from "./types.js";

/** What can stand for an entity: an image, a sprite, a shape, a text or a container. */
export type Figure = Phaser.GameObjects.GameObject & Phaser.GameObjects.Components.Transform & Phaser.GameObjects.Components.Depth;

export interface MapViewOptions<F extends Figure = Phaser.GameObjects.Sprite> {
  /**
   * Makes the game object of an entity that comes into view. The view moves it into a container, keeps it at the middle of its
   * tile's bottom edge, and destroys it when the entity leaves. If this gives none, a usable is drawn with its tile, and other entities are not drawn.
   */
  createFigure?(entity: Entity): F | undefined;
  /** Is called in each frame for what `createFigure` gave, once it is in place. `now` is on the clock of `performance.now()`. */
  updateFigure?(figure: F, entity: Entity, pose: Pose, now: number): void;
  /** Is called when a map's layers are there: at the start, after a portal, and whenever else the server sends the map again. */
  onMap?(map: GameMap): void;
  /** Is told of an image that did not load, whose tiles are left out. The default is `console.error`. */
  onError?(error: Error): void;
  /**
   * The name of the layer of entities. They stand among an object layer's decorations, or just above a tile layer.
   * By default, and on a map that lacks it, it is the top object layer that is opaque and has no parallax, or else they are above all layers.
   */
  entityLayer?: string;
  /** Whether the main camera keeps the player in the middle, as far as the map's edges allow. It does by default. */
  follow?: boolean;
  /** What goes before the paths of the tilesets' images: the `url` that `connect` got, if any. */
  url?: string;
}

/** One of Tiled's layers in the scene. The containers' depths are whole numbers below 0, in the layers' order. */
export interface LayerView extends Layer {
  readonly container: Phaser.GameObjects.Container;
}

/** Draws a client's map and entities in a scene, until the scene shuts down. Tile 0,0 is at the world's 0,0. */
export class MapView<F extends Figure = Figure> {
  /** Call it in the scene's `create`, or later. The client need not have joined. */
  constructor(scene: Phaser.Scene, client: Client<any>, options?: MapViewOptions<F>);
  /** Bottom first. There are none while a map's images load. */
  readonly layers: readonly LayerView[];
  /** The lowest layer of a name. */
  layer(name: string): LayerView | undefined;
  /** What `createFigure` gave for an entity in view. */
  figureOf(entity: Entity): F | undefined;
  /** The foremost entity whose picture's bounds hold a pointer. A tall figure is hit on its head too, and a walking one where it is drawn. */
  entityAt(pointer: Phaser.Input.Pointer): Entity | undefined;
  /** The tile under a pointer, if that is on the map. */
  tileAt(pointer: Phaser.Input.Pointer): Point | undefined;
  /** Removes all that it has put in the scene, and its textures. The client stays connected. */
  destroy(): void;
}
