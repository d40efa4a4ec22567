// Draws what the client knows, around the player, and tells what is drawn where.
import { drawSprite, fillBox } from "./sprites.js";
import { drawTile } from "./tiles.js";

const TILE_ON_SCREEN = 40; // pixels, roughly
const OVERHANG = 8; // tiles by which a tall or wide picture may reach into the window

/** @typedef {{ x: number, y: number, segment: tilewire.Segment, index: number }} Cell a tile, and its place in its segment's lists */

export class View {
  #pen;
  #client;
  /** The entities of the latest frame, each with the box that it fills, in the map's pixels. @type {{ entity: tilewire.Entity, box: DOMRect }[]} */
  #drawn = [];

  /** @param {HTMLCanvasElement} canvas @param {tilewire.Client} client */
  constructor(canvas, client) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#client = client;
    const frame = () => {
      if (client.map && client.self) this.#draw(client.map, client.self);
      requestAnimationFrame(frame);
    };
    frame();
  }

  /** The tile under a point of the canvas. @param {number} x @param {number} y */
  tileAt(x, y) {
    const point = this.#onMap(x, y);
    const [width, height] = this.#client.map?.tileSize ?? [1, 1];
    return { x: Math.floor(point.x / width), y: Math.floor(point.y / height) };
  }

  /** The entities under a point, the front one first. A walker is where it is drawn, between two tiles. @param {number} x @param {number} y */
  entitiesAt(x, y) {
    const point = this.#onMap(x, y);
    const hits = this.#drawn.filter(({ box }) => box.left <= point.x && point.x < box.right && box.top <= point.y && point.y < box.bottom);
    return hits.map(({ entity }) => entity).reverse();
  }

  /** @param {number} x @param {number} y */
  #onMap(x, y) {
    return this.#pen.getTransform().inverse().transformPoint({ x: x * devicePixelRatio, y: y * devicePixelRatio });
  }

  /** @param {tilewire.GameMap} map @param {tilewire.Entity} self */
  #draw(map, self) {
    const client = this.#client;
    this.#aim(map, client.position(self));
    this.#drawGround(map, this.#cellsInWindow(map));
    const entities = [...client.entities.values()].sort((a, b) => client.position(a).y - client.position(b).y);
    this.#drawn = entities.map((entity) => ({ entity, box: this.#drawEntity(map, entity) }));
  }

  /** Clears the canvas, and makes it count in the map's pixels. @param {tilewire.GameMap} map @param {tilewire.Point} focus */
  #aim(map, focus) {
    const { canvas } = this.#pen;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const [width, height] = map.tileSize;
    // The server sends only the 3×3 segments around the player, so the window must not reach beyond them.
    const inSight = 2 * map.segmentSize - 2;
    const zoomToFill = Math.max(map.width > inSight ? canvas.width / inSight / width : 0, map.height > inSight ? canvas.height / inSight / height : 0);
    const wanted = (TILE_ON_SCREEN * devicePixelRatio) / width;
    const zoom = Math.ceil(width * Math.max(zoomToFill, wanted < 1 ? wanted : Math.round(wanted))) / width; // whole pixels for a tile
    const left = firstInWindow(canvas.width / zoom / width, map.width, map.segmentSize, focus.x);
    const top = firstInWindow(canvas.height / zoom / height, map.height, map.segmentSize, focus.y);
    this.#pen.setTransform(zoom, 0, 0, zoom, Math.round(-left * width * zoom), Math.round(-top * height * zoom));
    this.#pen.imageSmoothingEnabled = false;
  }

  /** @param {tilewire.GameMap} map @returns {Cell[]} */
  #cellsInWindow(map) {
    const { clientWidth, clientHeight } = this.#pen.canvas;
    const [first, last, side] = [this.tileAt(0, 0), this.tileAt(clientWidth, clientHeight), map.segmentSize];
    const cells = [];
    for (let y = first.y; y <= last.y + OVERHANG; y++) {
      for (let x = first.x - OVERHANG; x <= last.x; x++) {
        const segment = map.segmentAt(x, y);
        if (segment) cells.push({ x, y, segment, index: (y % side) * side + (x % side) });
      }
    }
    return cells;
  }

  /** @param {tilewire.GameMap} map @param {Cell[]} cells */
  #drawGround({ layers, tilesets, tileSize: [width, height] }, cells) {
    const pen = this.#pen;
    // Plain squares under the layers keep a map playable before it has art.
    for (const { x, y, segment, index } of cells) {
      fillBox(pen, segment.blocked.has(index) ? "#413f5c" : (x + y) % 2 ? "#b2b5bd" : "#a9acb6", x * width, y * height, width, height);
    }
    const segments = [...new Set(cells.map(({ segment }) => segment))];
    for (const layer of layers) {
      const tiles = layer.type === "tilelayer"
        ? cells.map(({ x, y, segment, index }) => [segment.layers[layer.index]?.[index], x * width, (y + 1) * height])
        : segments.flatMap(({ decorations, decorationLayers }) => decorations.filter((_, i) => decorationLayers[i] === layer.index));
      pen.globalAlpha = layer.opacity;
      for (const [tile, left, bottom] of tiles) drawTile(pen, tilesets, tile, left + layer.offsetx, bottom + layer.offsety);
    }
    pen.globalAlpha = 1;
  }

  /** Returns the box that it has filled. @param {tilewire.GameMap} map @param {tilewire.Entity} entity */
  #drawEntity({ tilesets, tileSize: [width, height] }, entity) {
    const { x, y } = this.#client.position(entity);
    const box = new DOMRect(x * width, y * height, width, height);
    // An open door or chest is the tile after the shut one.
    const tile = entity.type === "usable" && entity.resource ? entity.resource + entity.state : 0;
    const tileBox = drawTile(this.#pen, tilesets, tile, box.left, box.bottom);
    if (!tileBox) drawSprite(this.#pen, this.#client, entity, box);
    return tileBox ?? box;
  }
}

/**
 * Where the window starts along one side of the map. It centres a map that fits, and else follows the focus. All is in tiles.
 * @param {number} window @param {number} map @param {number} segment @param {number} focus
 */
function firstInWindow(window, map, segment, focus) {
  if (map <= window) return (map - window) / 2;
  const lastButOne = (Math.ceil(map / segment) - 2) * segment; // from the last segment, nothing before this one is in sight
  return Math.max(0, Math.min(focus + 0.5 - window / 2, Math.max(map - window, lastButOne)));
}
