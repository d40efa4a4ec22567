// What is taller than a tile. Each stands on the middle of its bottom edge.
import { chance, pick } from "./noise.js";
import { BLUE, CHERRY, GOLD, INK, MAGIC, MAPLE, OAK, PINE, RED, SHADOW, STONE, TEAL, WATER, WOOD } from "./palette.js";
import { Picture } from "./picture.js";
import { masonry } from "./terrain.js";
import { withFlame } from "./things.js";
import { houses, props } from "./tileset.js";

const blank = () => new Picture(48, 56);

/** @param {Picture} picture @param {number[][]} clumps back to front, as x, y and radius @param {string[]} ramp @param {number} seed */
function foliage(picture, clumps, ramp, seed) {
  for (const [cx, cy, radius] of clumps) {
    picture.box(0, 0, 48, 56, (x, y) => {
      const [u, v] = [(x - cx) / radius, (y - cy) / radius];
      const leaf = chance((x + ((y >> 1) & 1)) >> 1, y >> 1, seed) - 0.5;
      return Math.hypot(u, v) < 1 + leaf * 0.2 && pick(ramp, 0.95 - Math.hypot(u + 0.3, v + 0.55) * 0.5 + leaf * 0.22 - (cy - 18) * 0.006);
    });
  }
  return picture;
}

/** @param {string[]} ramp @param {number} seed */
function tree(ramp, seed) {
  const trunk = blank().box(21, 36, 6, 16, (x, y) => WOOD[y < 7 ? 0 : [2, 3, 2, 2, 1, 1][x]]).text(19, 50, ".22.....1. 22.22.1.11", WOOD);
  const clumps = [[24, 32, 9], [14, 32, 7], [33, 32, 7], [13, 24, 7], [34, 24, 7], [24, 15, 8], [17, 19, 7], [30, 19, 7], [19, 29, 7], [28, 27, 8]];
  const shaken = clumps.map(([x, y, radius], i) => [x + chance(i, 0, seed) * 2 - 1, y + chance(i, 1, seed) * 3 - 1, radius]);
  return props.add(foliage(trunk, shaken, ramp, seed).outlined("#22303a").shadowed(51, 14, 4.5));
}

/** @param {number} seed */
function pine(seed) {
  const picture = blank().box(22, 44, 4, 9, (x) => WOOD[2 - (x >> 1)]);
  for (const [top, height, spread] of [[28, 18, 14], [19, 18, 12], [11, 16, 9], [4, 13, 6]]) {
    picture.box(0, top + seed * 2, 48, height, (x, y) => {
      const side = (x - 23.5) / spread;
      const within = Math.abs(side) < (y + 1) / (height - 3) && Math.abs(side) < 1 && y < height - side * side * 3 - chance(x >> 1, top, seed) * 3;
      return within && pick(PINE, 0.15 - side * 0.35 + (y / height) * 0.55 + chance(x, y >> 1, seed) * 0.18);
    });
  }
  return props.add(picture.outlined("#182c36").shadowed(52, 11, 3.5));
}

export const oaks = [tree(OAK, 1), tree(OAK, 2), tree(OAK, 3)];
export const maple = tree(MAPLE, 4);
export const cherry = tree(CHERRY, 5);
export const pines = [pine(0), pine(1)];

export const bushes = [undefined, RED[3], "#fff6e8"].map((berry, seed) => {
  const bush = foliage(blank(), [[21, 49, 4], [27, 49, 4], [24, 46, 5]], [...OAK.slice(1), OAK[4]], seed);
  for (const [x, y] of [[20, 47], [24, 44], [27, 48], [23, 50]]) bush.box(x, y, 2, 1, berry);
  return props.add(bush.outlined(OAK[0]).shadowed(53, 9, 3));
});

/** @param {Picture} picture @param {number} radius of its shadow */
const standing = (picture, radius) => props.add(picture.outlined().shadowed(53, radius, 3));

export const boulder = standing(blank().ball(23, 49, 6, 5, STONE).ball(28, 51, 3.5, 3, STONE), 9);
export const barrel = standing(blank().box(19, 44, 10, 10, (x, y) => (y % 5 === 2 ? STONE[1] : WOOD[[2, 3, 4, 2, 3, 3, 1, 2, 2, 1][x]])).oval(24, 43.5, 5, 2.5, (u, v) => WOOD[Math.hypot(u, v) > 0.7 ? 4 : 2]), 7);
export const grave = standing(blank().text(19, 42, "..444433.. .43333332. 4333113322 4311111122 4333113322 3333113322 3333113322 3333333222 3332332222 2222222211 1111111111", STONE), 7);
export const signpost = standing(blank().box(23, 40, 2, 14, WOOD[1]).text(18, 41, "4444444444.. 33333333333. 311131113333 33333333332. 2222222222..", WOOD), 5);

/** @param {Picture} picture @param {number} left @param {number} top */
const column = (picture, left, top) =>
  picture.box(left + 1, top, 8, 53 - top, (x, y) => STONE[y % 9 === 8 ? 1 : [3, 4, 3, 2, 3, 2, 2, 1][x]])
    .text(left, top - 2, "4444444443 3333333322 1111111111", STONE).text(left, 51, "4444433332 3333222221 2222111111", STONE);

export const pillar = standing(column(blank(), 19, 28), 8);

const archway = column(column(blank(), 4, 27), 34, 27)
    .oval(24, 26, 19, 16, (u, v) => v < 0 && Math.hypot(u * 1.7, v * 1.8) > 1 && STONE[Math.round(Math.atan2(v, u) * 14) % 5 === 0 ? 1 : Math.hypot(u, v) > 0.85 ? 4 : 3])
    .text(22, 10, ".43. 4332 3321 .21.", MAGIC).text(5, 44, ".3. 32. .21 21.", OAK).text(37, 30, "32. .23 .1. .2.", OAK).outlined();

/** It spans three tiles, and the middle one is free for a portal. @param {string[]} ramp @param {string} light */
const swirlingArch = (ramp, light) => props.animate((frame) => {
  const veil = blank().box(12, 15, 24, 38, (x, y) => {
    const [u, v] = [(x - 11.5) / 12, (y - 20) / 19];
    const radius = Math.hypot(u, v);
    return pick(ramp, 0.9 - radius * 0.62 + Math.sin(Math.atan2(v, u) * 2 + radius * 8 + (frame * Math.PI) / 2) * 0.16);
  });
  return veil.stamp(0, 0, archway);
}, 140, light);

export const arch = swirlingArch(MAGIC, "#9a86ff");

export const well = standing(
  blank().box(14, 44, 20, 10, (x, y) => masonry(x, y, 6, 3, STONE.slice(1), 1)).oval(24, 43, 10, 4, STONE[4]).oval(24, 43, 7, 2.5, WATER[0])
    .box(14, 28, 2, 16, WOOD[2]).box(32, 28, 2, 16, WOOD[1]).box(23, 30, 1, 6, WOOD[4]).text(22, 36, "3332 2221 .21.", WOOD)
    .box(10, 21, 28, 9, (x, y) => Math.abs(x - 13.5) < 10 + y / 2 && masonry(x, y, 4, 3, RED.slice(1), 2)),
  13,
);

export const lamp = props.animate(
  (frame) => blank().box(23, 34, 2, 19, (x) => STONE[1 - x]).text(21, 51, ".1100. 111000", STONE)
    .text(21, 26, "..ii.. iiiiii i3443i i3ff3i i2332i .iiii.", { ...GOLD, i: STONE[0], f: GOLD[3 + (frame % 2)] }).text(23, 32, "00 00", STONE).outlined().shadowed(53, 5, 2),
  300, "#ffd27a",
);

export const brazier = props.animate((frame) => {
  const bowl = blank().text(19, 45, "3333333222 .22221111. ..211110.. ....10.... ....10.... ...2110... ..221100..", STONE).outlined().shadowed(52, 6, 2);
  return withFlame(withFlame(withFlame(bowl, 22, 36, frame), 20, 39, (frame + 1) % 4), 23, 39, (frame + 2) % 4);
}, 130, "#ffa54a");

export const tideArch = swirlingArch([...TEAL.slice(1), WATER[4]], "#5fd8c0");

export const crystals = props.animate((frame) => {
  const shard = ".4.. 443. 4432 4332 4332 4321 3321 3321 3221 .21.";
  const cluster = blank().text(18, 45, shard, WATER).text(26, 44, shard, WATER).text(22, 39, shard, WATER).text(22, 45, shard, WATER);
  return cluster.outlined().shadowed(53, 8, 3).dot([23, 27, 19, 24][frame], [41, 46, 47, 48][frame], "#ffffff");
}, 260, "#5fc0e8");

/** Five tiles wide. As nobody can go in, it has a bench where a door would be. @param {string[]} roof @param {number} seed */
function house(roof, seed) {
  const picture = new Picture(80, 80)
    .box(5, 44, 70, 27, (x, y) => (x % 23 < 2 || x > 67 || y === 25 ? WOOD[1] : y < 6 ? "#bfa98f" : chance(x, y, seed) < 0.05 ? "#e0cfae" : "#f3e6c8"))
    .box(5, 71, 70, 6, (x, y) => masonry(x, y, 6, 3, STONE, seed))
    .box(1, 12, 78, 35, (x, y) => Math.abs(x - 38.5) < 32 + y / 5 && (y < 2 ? roof[4] : y > 32 ? roof[0] : masonry(x, y - 2, 6, 4, y < 18 ? roof.slice(1) : [roof[0], roof[2], roof[2], roof[3]], seed)))
    .box(56, 6, 8, 15, (x, y) => masonry(x, y, 4, 3, STONE.slice(1), seed)).box(55, 4, 10, 3, (_, y) => STONE[4 - y])
    .oval(40, 31, 5, 5, WOOD[0]).oval(40, 31, 3.5, 3.5, (u, v) => (Math.abs(u) < 0.2 || Math.abs(v) < 0.2 ? WOOD[1] : GOLD[3]))
    .box(30, 69, 20, 3, (_, y) => WOOD[4 - y * 2]).box(30, 73, 20, 3, (_, y) => WOOD[4 - y * 2]).box(31, 76, 2, 3, WOOD[0]).box(47, 76, 2, 3, WOOD[0]);
  for (const left of [12, 35, 57]) {
    picture.box(left, 53, 11, 11, (x, y) => (x % 5 === 0 || y % 5 === 0 ? WOOD[0] : x + y < 8 ? BLUE[4] : BLUE[3]))
      .box(left - 1, 63, 13, 2, (x, y) => (chance(x, y, left) < 0.4 ? CHERRY[2] : OAK[2])).box(left - 1, 65, 13, 2, WOOD[2]);
  }
  return houses.add(new Picture(80, 80).box(3, 70, 76, 10, SHADOW).stamp(0, 0, picture.outlined(INK)));
}

export const cottages = [RED, BLUE, TEAL].map(house);
