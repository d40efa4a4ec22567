// A game whose first map has one of each thing that Tiled can draw, and a page that shows it with the Phaser adapter.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { Picture } from "../../assets/demo-source/picture.js";
import { ROOT, folder } from "./tilewire.mjs";

export const TILE = 8;
export const ZOOM = 2;
export const COLOURS = {
  grey: "#808080", red: "#ff0000", green: "#00ff00", blue: "#0000ff", yellow: "#ffff00", white: "#ffffff", cyan: "#00ffff", brown: "#804000", night: "#102030",
};
export const PORTAL = { x: 2, y: 9 };
export const WAY_BACK = { x: 2, y: 1 };

const { grey, red, green, blue, yellow, white, brown, night } = COLOURS;
const [GREY, QUARTERS, BLINKING, BLUE, WHITE, RED, POLE, CUT_OUT] = [1, 2, 3, 4, 5, 6, 11, 16];
const [FLIP_X, FLIP_Y, DIAGONAL] = [2 ** 31, 2 ** 30, 2 ** 29];

const quarters = (x, y) => [[red, green], [blue, yellow]][Number(y >= TILE / 2)][Number(x >= TILE / 2)];

/** Magenta fills the margin and the spacing, and must never be seen. */
function sheet() {
  const picture = new Picture(30, 20, "#ff00ff");
  [grey, quarters, red, blue, white, red].forEach((paint, i) => picture.stamp(1 + (i % 3) * 10, 1 + Math.floor(i / 3) * 10, new Picture(TILE, TILE, paint)));
  return picture;
}

const SHEET = {
  firstgid: 1, name: "sheet", image: "sheet.png", imagewidth: 30, imageheight: 20, tilewidth: TILE, tileheight: TILE, margin: 1, spacing: 2,
  tiles: [{ id: BLINKING - 1, animation: [{ tileid: BLINKING - 1, duration: 130 }, { tileid: BLUE - 1, duration: 170 }] }],
};
const COLLECTION = {
  firstgid: POLE, name: "collection", tilewidth: TILE, tileheight: 3 * TILE, tileoffset: { x: 0, y: -TILE },
  tiles: [{ id: 0, image: "pole.png" }, { id: CUT_OUT - POLE, image: "sheet.png", x: 11, y: 11, width: TILE, height: TILE }],
};

/** A layer of a square map. `tiles` are `[gid, x, y]`. */
function tileLayer(side, name, tiles, { fill = 0, ...fields } = {}) {
  const ids = new Uint32Array(side * side).fill(fill);
  for (const [gid, x, y] of tiles) ids[y * side + x] = gid;
  return { type: "tilelayer", name, encoding: "base64", compression: "zlib", data: deflateSync(ids, { level: 1 }).toString("base64"), ...fields };
}

const standing = (gid, x, y, fields) => ({ gid, x: x * TILE, y: (y + 1) * TILE, ...fields });
const mark = (type, { x, y }, properties) => ({ type, x: x * TILE, y: y * TILE, width: TILE, height: TILE, properties });
const map = (side, fields) => ({ width: side, height: side, tilewidth: TILE, tileheight: TILE, ...fields });

function hall(side = 1024) {
  const flips = [0, FLIP_X, FLIP_Y, FLIP_X + FLIP_Y].flatMap((bits, i) => [[QUARTERS + bits, i, 0], [QUARTERS + bits + DIAGONAL, 4 + i, 0]]);
  return map(side, {
    backgroundcolor: night, properties: [{ name: "Music", type: "string", value: "waltz" }], tilesets: [SHEET, COLLECTION],
    layers: [
      tileLayer(side, "ground", [...flips, [BLINKING, 9, 0], [0, 10, 0]], { fill: GREY }),
      { type: "objectgroup", name: "rugs", objects: [standing(RED, 0, 2), standing(RED, 1, 2), standing(RED, 2, 2)] },
      // The pole at 18,16 is in a segment below the camera's view, and reaches up into it.
      tileLayer(side, "walls", [[BLUE, 1, 2], [BLUE, 2, 2], [POLE, 12, 4], [POLE + DIAGONAL, 14, 4], [CUT_OUT, 14, 2], [POLE, 18, 16]]),
      { type: "objectgroup", name: "things", objects: [
        standing(WHITE, 2, 2), standing(POLE, 4, 9), standing(WHITE, 3, 7), standing(BLUE, 4, 5, { type: "door" }),
        mark("spawn", { x: 3, y: 7 }), mark("portal", PORTAL, { map: "cellar" }),
      ] },
      { type: "group", name: "sky", opacity: 0.5, properties: [{ name: "above", type: "bool", value: true }], layers: [
        tileLayer(side, "mist", [[WHITE, 5, 2]], { tintcolor: red, offsetx: TILE }),
      ] },
      tileLayer(side, "glow", [[BLUE, 8, 2]], { mode: "add" }),
      // The middle of the camera is 80 pixels from the origin, so this moves by 5 tiles.
      tileLayer(side, "clouds", [[WHITE, 5, 10]], { parallaxx: 0.5 }),
    ],
  });
}

function cellar(side = 4) {
  const tileset = (firstgid, name) => ({ firstgid, name, image: `${name}.png`, tilewidth: TILE, tileheight: TILE });
  return map(side, {
    tilesets: [tileset(1, "earth"), tileset(2, "missing")],
    layers: [
      tileLayer(side, "floor", [[2, 0, 0]], { fill: 1 }),
      { type: "objectgroup", objects: [mark("spawn", { x: 1, y: 1 }), mark("portal", WAY_BACK, { map: "hall" })] },
    ],
  });
}

const PAGE = `<!doctype html><link rel="icon" href="data:,"><body style="margin: 0"><script type="module">
import * as Phaser from "./phaser.js";
import { connect } from "./client/src/client.js";
import { MapView } from "./client/phaser/view.js";

const query = new URLSearchParams(location.search);
Object.assign(globalThis, { client: connect({ map: "hall" }), built: [], errors: [] });
function create() {
  this.cameras.main.setZoom(${ZOOM});
  globalThis.scene = this;
  globalThis.view = new MapView(this, client, {
    createFigure: ({ type }) => (type === "player" ? this.add.rectangle(0, 0, ${TILE}, ${TILE}, 0x00ffff).setOrigin(0.5, 1) : undefined),
    entityLayer: query.get("entityLayer") ?? undefined,
    onMap: ({ name }) => built.push(name),
    onError: ({ message }) => errors.push(message),
  });
}
new Phaser.Game({ type: Phaser[query.get("renderer") ?? "WEBGL"], width: innerWidth, height: innerHeight, pixelArt: true, banner: false, audio: { noAudio: true }, scene: { create } });
</script>`;

/** Returns the game's folder. */
export function gallery() {
  const game = folder({ "maps/hall.tmj": hall(), "maps/cellar.tmj": cellar(), "public/index.html": PAGE });
  const pictures = { sheet: sheet(), pole: new Picture(TILE, 3 * TILE, (x, y) => (y < TILE ? yellow : green)), earth: new Picture(TILE, TILE, brown) };
  for (const [name, picture] of Object.entries(pictures)) writeFileSync(join(game, `maps/${name}.png`), picture.png());
  cpSync(join(ROOT, "client"), join(game, "public/client"), { recursive: true });
  cpSync(join(ROOT, "node_modules/phaser/dist/phaser.esm.min.js"), join(game, "public/phaser.js"));
  return game;
}
