// Draws what the client knows, around the player.
import { drawTile } from "./tiles.js";

const TILE_ON_SCREEN = 40; // pixels, roughly
const INK = "#2a2036";

// A letter is a pixel, and c takes the entity's colour.
/** @type {Record<string, string>} */
const COLOURS = { k: INK, s: "#f7c9a0", h: "#70452f", w: "#ffffff" };
/** @type {Record<string, string>} */
const SPRITES = {
  player: "..kkkkkk.. .khhhhhhk. .khhhhhhk. .khsssshk. .kskssksk. .kssssssk. .kkcccckk. ksccccccsk .kcccccck. ..kckkck.. ..kk..kk..",
  monster: "....kkkk.... ..kkcccckk.. .kcwwccccck. kcwcccccccck kccckcckccck kccckcckccck kcccccccccck .kkkkkkkkkk.",
  item: "..kkk.. ..khk.. .kccck. kcwccck kccccck kccccck .kkkkk.",
  usable: "kkkkkkkk kwccccck kcccccck kcckkcck kcccccck kkkkkkkk",
};

export class View {
  #pen;
  #client;
  #camera = { left: 0, top: 0, zoom: 1 };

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
    const { left, top, zoom } = this.#camera;
    const [width, height] = this.#client.map?.tileSize ?? [1, 1];
    return { x: Math.floor((x * devicePixelRatio - left) / zoom / width), y: Math.floor((y * devicePixelRatio - top) / zoom / height) };
  }

  /** @param {tilewire.GameMap} map @param {tilewire.Entity} self */
  #draw(map, self) {
    this.#aim(map, this.#client.position(self));
    const steps = [-map.segmentSize, 0, map.segmentSize];
    const segments = steps.flatMap((dy) => steps.flatMap((dx) => map.segmentAt(self.x + dx, self.y + dy) ?? []));
    for (const segment of segments) this.#drawGround(map, segment);
    for (const [tile, x, y] of segments.flatMap((segment) => segment.decorations)) drawTile(this.#pen, map.tilesets, tile, x, y);
    for (const entity of [...this.#client.entities.values()].sort((a, b) => a.y - b.y)) this.#drawEntity(map, entity);
  }

  /** Clears the canvas, and makes it count in the map's pixels. @param {tilewire.GameMap} map @param {tilewire.Point} focus */
  #aim(map, focus) {
    const { canvas } = this.#pen;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const [width, height] = map.tileSize;
    const exact = (TILE_ON_SCREEN * devicePixelRatio) / width;
    const zoom = exact < 1 ? exact : Math.round(exact);
    const left = offset(canvas.width, map.width * width * zoom, (focus.x + 0.5) * width * zoom);
    const top = offset(canvas.height, map.height * height * zoom, (focus.y + 0.5) * height * zoom);
    this.#camera = { left, top, zoom };
    this.#pen.setTransform(zoom, 0, 0, zoom, left, top);
    this.#pen.imageSmoothingEnabled = false;
  }

  /** Plain squares under the layers keep a map playable before it has art. @param {tilewire.GameMap} map @param {tilewire.Segment} segment */
  #drawGround(map, segment) {
    const { segmentSize: side, tileSize: [width, height] } = map;
    for (let i = 0; i < side * side; i++) {
      const [x, y] = [segment.x * side + (i % side), segment.y * side + Math.floor(i / side)];
      if (x >= map.width || y >= map.height) continue;
      this.#box(segment.blocked.has(i) ? "#413f5c" : (x + y) % 2 ? "#b2b5bd" : "#a9acb6", x * width, y * height, width, height);
      for (const layer of segment.layers) drawTile(this.#pen, map.tilesets, layer[i], x * width, (y + 1) * height);
    }
  }

  /** @param {tilewire.GameMap} map @param {tilewire.Entity} entity */
  #drawEntity(map, entity) {
    const pen = this.#pen;
    const { x, y } = this.#client.position(entity);
    const [width, height] = map.tileSize;
    const { type, resource, state, health, maxHealth } = entity;
    // An open door or chest is the tile after the shut one.
    if (type === "usable" && drawTile(pen, map.tilesets, resource && resource + state, x * width, (y + 1) * height)) return;

    pen.save();
    pen.translate((x + 0.5) * width, (y + 0.875) * height);
    pen.scale(width / 16, height / 16);
    if (maxHealth && !health) pen.globalAlpha = 0.4;
    const rows = (SPRITES[type] ?? SPRITES.usable).split(" ");
    /** @type {Record<string, string>} */
    const colours = { ...COLOURS, c: this.#colourOf(entity) };
    rows.forEach((row, j) => [...row].forEach((letter, i) => colours[letter] && this.#box(colours[letter], i - (row.length >> 1), j - rows.length, 1, 1)));
    if (health < maxHealth) {
      this.#box(INK, -6, 1, 12, 1);
      this.#box("#e2502f", -6, 1, (12 * health) / maxHealth, 1);
    }
    if (type === "player") {
      Object.assign(pen, { font: "bold 4px system-ui", textAlign: "center", fillStyle: "white", strokeStyle: INK, lineJoin: "round" });
      pen.strokeText(entity.name, 0, -13);
      pen.fillText(entity.name, 0, -13);
    }
    pen.restore();
  }

  /** `colour` is this game's own field in resources.json. @param {tilewire.Entity} entity @returns {string} */
  #colourOf({ id, type, resource }) {
    const { items, monsters } = this.#client.resources;
    if (type === "player") return id === this.#client.self?.id ? "#4671b0" : "#c44d42";
    return (type === "monster" ? monsters : items)[resource]?.colour ?? "#f2bd3f";
  }

  /** @param {string} colour @param {[x: number, y: number, width: number, height: number]} box */
  #box(colour, ...box) {
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(...box);
  }
}

/** Where the map starts along one side of the canvas: centred if it fits, else following the focus. @param {number} canvas @param {number} map @param {number} focus */
function offset(canvas, map, focus) {
  return Math.round(map <= canvas ? (canvas - map) / 2 : Math.min(0, Math.max(canvas - map, canvas / 2 - focus)));
}
