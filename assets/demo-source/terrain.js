// The tiles that cover the ground, and the edges between kinds of ground.
import { chance, pick } from "./noise.js";
import { CRYPT, EARTH, GRASS, STONE, WATER, WOOD } from "./palette.js";
import { Picture } from "./picture.js";
import { ground } from "./tileset.js";

/** @import { Colour, Paint } from "./picture.js" */
/** @typedef {(dx: number, dy: number) => boolean} Neighbours whether the ground goes on in a direction */
/** @typedef {(has: Neighbours, luck: number) => number} Terrain picks the tile for a place */

const AROUND = [[0, -1], [1, 0], [0, 1], [-1, 0], [1, -1], [1, 1], [-1, 1], [-1, -1]];
const ROUNDING = 8;
const SEEDS = [0, 1, 2, 3, 4, 5];

const tile = (/** @type {Paint} */ paint) => new Picture(16, 16, paint);

/** A corner counts only between two sides, which leaves 47 shapes. @param {Neighbours} has */
const shapeOf = (has) => AROUND.reduce((bits, [dx, dy], i) => (has(dx, dy) && (i < 4 || (has(dx, 0) && has(0, dy))) ? bits | (1 << i) : bits), 0);

/** How far inside a shape a pixel lies. @param {Neighbours} has @param {number} x @param {number} y */
function depthAt(has, x, y) {
  const [dx, dy] = [x < 8 ? -1 : 1, y < 8 ? -1 : 1];
  const [u, v] = [x, y].map((n) => 8 - Math.abs(n - 7.5));
  if (has(dx, 0) && has(0, dy)) return has(dx, dy) ? 99 : Math.hypot(u, v);
  if (has(dx, 0)) return v;
  if (has(0, dy)) return u;
  return ROUNDING - Math.hypot(ROUNDING - u, ROUNDING - v);
}

/**
 * Adds every shape of one kind of ground.
 * @param {(x: number, y: number, depth: (x: number, y: number) => number, seed: number) => Colour} paint
 * @param {(draw: (seed: number) => Picture) => number[]} middles adds the tiles that have no edge
 * @returns {Terrain}
 */
function terrain(paint, middles = (draw) => SEEDS.map((seed) => ground.add(draw(seed)))) {
  const tiles = new Map([[255, middles((seed) => tile((x, y) => paint(x, y, () => 99, seed)))]]);
  for (let bits = 0; bits < 255; bits++) {
    /** @type {Neighbours} */
    const has = (dx, dy) => Boolean(bits & (1 << AROUND.findIndex(([x, y]) => x === dx && y === dy)));
    if (shapeOf(has) === bits) tiles.set(bits, [ground.add(tile((x, y) => paint(x, y, (u, v) => depthAt(has, u, v), bits)))]);
  }
  return (has, luck) => pick(tiles.get(shapeOf(has)) ?? [], luck);
}

/** It repeats with the tile, so edges meet. @param {number} x @param {number} y */
const wobble = (x, y) => Math.sin((x * Math.PI) / 4 + 1) * 0.45 + Math.sin((y * Math.PI) / 4) * 0.45 + Math.sin(((x + y) * Math.PI) / 8) * 0.4;

/** @param {number} x @param {number} y @param {number} seed @param {number} shade */
function blades(x, y, seed, shade) {
  const root = (/** @type {number} */ u, /** @type {number} */ v) => u > 0 && u < 15 && v > 0 && v < 16 && chance(u, v, seed) < 0.012;
  if (root(x, y) || root(x - 1, y + 1) || root(x + 1, y + 1)) return GRASS[shade - 1];
  return GRASS[chance(x, y >> 1, seed + 9) < 0.025 ? shade + 1 : shade];
}

/** Stones in staggered rows. @param {number} x @param {number} y @param {number} width @param {number} height @param {string[]} ramp @param {number} seed */
export function masonry(x, y, width, height, ramp, seed) {
  const row = Math.floor(y / height);
  const along = x + (row % 2) * (width / 2);
  if (along % width === width - 1 || y % height === height - 1) return ramp[0];
  const luck = chance(Math.floor(along / width), row, along < width || along >= 16 ? 0 : seed);
  return ramp[y % height === 0 && luck > 0.3 ? 3 : luck > 0.6 ? 2 : 1];
}

export const grass = SEEDS.map((seed) => ground.add(tile((x, y) => blades(x, y, seed, 2))));

export const meadow = terrain((x, y, depth, seed) => depth(x, y) + chance(x, y) * 4 > 5 + wobble(x, y) && blades(x, y, seed, 1));

export const road = terrain((x, y, depth, seed) => {
  const inside = depth(x, y) + wobble(x, y) + chance(x, y) * 0.9;
  if (inside < 3.6) return inside > 1.6 && (inside < 2.6 ? GRASS[1] : EARTH[1]);
  if (chance(x >> 1, y, seed) < 0.018) return EARTH[4];
  return EARTH[inside < 5 || chance(x >> 1, y - 1, seed) < 0.018 || chance(x, y, seed + 1) < 0.04 ? 2 : 3];
});

export const paving = terrain((x, y, depth, seed) => {
  if (depth(x, y) < 3) return depth(x, y) > 0 && STONE[depth(x, y) < 1 ? 1 : depth(x, y) < 2 ? 4 : 2];
  return masonry(x, y, 8, 4, ["#9c968f", "#b9b2a4", "#c3bcac", "#d0c9b8"], seed);
});

export const water = terrain(
  (x, y, depth) => {
    const [inside, above] = [y, Math.max(0, y - 3)].map((v) => depth(x, v) + wobble(x, v) * 0.5);
    if (inside < 1.8) return inside > 0.6 && GRASS[0];
    if (above < 1.8 && depth(x, y) > depth(x, Math.max(0, y - 3)) + 1) return chance(x, y) < 0.25 ? EARTH[1] : EARTH[0];
    const shore = Math.min(inside, above);
    return WATER[shore < 2.8 ? 4 : shore < 4 ? 3 : shore < 6.5 ? 2 : 1];
  },
  (draw) => {
    const ripples = ["..2..", ".232.", "23432 .2.2.", "2...2 .232."];
    const still = ground.add(draw(0));
    return [still, still, ...[[2, 3], [9, 10], [5, 7]].map(([x, y], i) => ground.animate((frame) => draw(0).text(x, y, ripples[(frame + i) % 4], WATER), 350))];
  },
);

export const rock = terrain((x, y, depth) => CRYPT[depth(x, y) < 1 ? 1 : depth(x, y) < 2 ? 4 : depth(x, y) < 4 ? 2 : depth(x, y) < 5 ? 1 : 0]);

export const flagstones = SEEDS.map((seed) =>
  ground.add(tile((x, y) => (chance(x, y, seed) < 0.02 ? CRYPT[2] : masonry(x, y, 16, 8, ["#48476a", "#5a5a7e", "#5f6084", "#67688c"], seed)))),
);

export const wallFaces = SEEDS.slice(0, 3).map((seed) =>
  ground.add(tile((x, y) => (y > 14 ? CRYPT[0] : masonry(x, y, 8, 4, y > 7 ? CRYPT : CRYPT.slice(1), seed)))),
);

/** The upper and the lower half of a bridge. */
export const bridge = [0, 1].map((half) => {
  const planks = tile((x, y) => WOOD[x % 4 === 3 ? 1 : chance(x >> 2, y >> 3, half) < 0.4 ? 4 : 3]);
  return ground.add(planks.text(0, half * 11, "0440000000000000 0334444444444444 0222222222222222 0110000000000000 0000111111111111", WOOD));
});

export const carpet = terrain((x, y, depth) => {
  if (depth(x, y) < 5) return depth(x, y) > 2 && (Math.floor(depth(x, y)) === 3 ? "#d1a04c" : "#6b2637");
  return Math.abs(x - 7.5) + Math.abs(y - 7.5) === 4 ? "#a8464a" : "#8c3040";
});

/** Marks a wall in the collision layer, which players never see. */
export const barrier = ground.add(tile("#ff004060"));
