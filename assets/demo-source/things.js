// What is one tile large and lies or stands on the ground.
import { chance, pick } from "./noise.js";
import { CHERRY, CRYPT, FIRE, GOLD, GRASS, INK, OAK, RED, STONE, WOOD } from "./palette.js";
import { Picture } from "./picture.js";
import { ground } from "./tileset.js";

const blank = () => new Picture(16, 16);

const FLAMES = ["..1.. .12.. .232. 12321 13431 .343.", "...1. ..21. .1321 12331 23432 .343.", "..... ..1.. .121. 12321 23431 .343.", ".1... .21.. 1231. 13321 13432 .343."];

/** @param {Picture} picture @param {number} x @param {number} y @param {number} frame */
export const withFlame = (picture, x, y, frame) => picture.text(x, y, FLAMES[frame], FIRE);

export const flowers = ["#fff6e8", "#ffd95a", CHERRY[3], "#a9c4ff"].map((petal, seed) => {
  const patch = blank();
  for (const [x, y] of [[1, 2], [9, 0], [5, 9], [12, 8]].filter((_, i) => i !== seed)) {
    patch.text(x, y + (seed % 2), ".p. pop .p. .g.", { p: petal, o: GOLD[1], g: GRASS[0] });
  }
  return ground.add(patch);
});

export const undergrowth = [
  blank().text(2, 3, "..4..4. 4.3.43. 3.1.3.4 1313113 .01010.", GRASS).text(9, 10, "4.4.. 3.3.4 13113 .010.", GRASS),
  blank().text(6, 6, ".4..4 43.43 31.31 .1010", GRASS),
  blank().text(3, 8, ".343. 23332 .111.", STONE).text(10, 4, "34 11", STONE),
  blank().text(4, 6, ".rwr. rrrrw dwddd ..s.. ..s..", { r: RED[2], d: RED[1], w: "#fff6e8", s: "#eadcc0" }).text(10, 10, "rwr .s.", { r: RED[2], w: "#fff6e8", s: "#eadcc0" }),
].map((picture) => ground.add(picture));

export const lily = ground.add(blank().oval(7, 9, 5, 3, (u, v) => (u < 0.2 || Math.abs(v) > u * 0.4) && OAK[v > 0.5 ? 2 : 3]).text(4, 5, ".4. 343 .2.", CHERRY));

export const rubble = [
  blank().text(3, 5, ".444. 44444 40404 .343. .3.3.", STONE).text(9, 11, "4...4 .333. 3...3", STONE),
  blank().text(2, 3, "1..... .11... ..1.1. ..11.. ....1. .....1", CRYPT),
  blank().text(4, 8, ".44. 4333 1111", CRYPT).text(10, 4, "43 11", CRYPT),
  blank().oval(8, 8, 6, 4, (u, v) => chance(Math.round(u * 6), Math.round(v * 4)) < 0.5 && "#4a7068"),
].map((picture) => ground.add(picture));

const soil = () => new Picture(16, 16, (x, y) => (y % 8 > 5 ? WOOD[1] : chance(x, y) < 0.08 ? WOOD[3] : WOOD[2]));
export const crops = [
  soil().stamp(0, 0, blank().ball(8, 8, 4.5, 4, OAK.slice(2)).text(6, 6, ".22. 2..2 .2..", OAK).outlined(OAK[0])),
  soil().stamp(0, 0, blank().ball(8, 9, 5, 4, FIRE.slice(1, 4)).text(6, 7, "1..1 1..1 1..1 1..1", FIRE).text(7, 3, ".2 2. 1.", OAK).outlined(WOOD[0])),
].map((picture) => ground.add(picture));

export const fence = ground.add(
  blank().box(0, 6, 16, 6, (_, y) => y % 4 < 2 && WOOD[4 - (y % 4) * 2]).box(6, 3, 4, 12, (x, y) => WOOD[y === 0 ? 4 : x === 3 ? 2 : 3]).outlined(WOOD[0]),
);

export const torch = ground.animate((frame) => withFlame(blank().text(6, 8, "13331 .121. ..2.. ..1..", WOOD), 6, 2, frame), 130, "#ffa54a");

export const campfire = ground.animate((frame) => {
  const hearth = blank().oval(8, 11, 7, 4, (u, v) => (Math.hypot(u, v) > 0.65 ? pick(STONE.slice(1), chance(Math.round(u * 3), Math.round(v * 2))) : WOOD[0])).outlined();
  return withFlame(withFlame(withFlame(hearth, 6, 3, frame), 4, 6, (frame + 1) % 4), 7, 6, (frame + 2) % 4);
}, 130, "#ffa54a");

// A usable's open picture is the tile after its shut one.

const CHEST = { ...WOOD, g: GOLD[2], G: GOLD[3], d: GOLD[1], k: INK };
const CHEST_BASE = "dddddGGddddd g2222gg2222g g3333dd3333g g2222222222g d1111111111d";
export const chest = ground.add(
  ...[
    blank().text(2, 4, `.G44444444G. G3333333333G g3333333333g g2222222222g 00000GG00000 ${CHEST_BASE}`, CHEST),
    blank().text(2, 1, `.GggggggggG. g1111111111g g1000000001g d1000000001d .dddddddddd. gkkkkkkkkkkg gkkkkkkkkkkg g0000000000g ${CHEST_BASE}`, CHEST),
  ].map((picture) => picture.outlined().shadowed(14, 8, 2)),
);

const frame = () => new Picture(16, 16, (x, y) => (x < 2 || x > 13 || y < 2) && STONE[y % 5 === 4 ? 0 : x === 0 || y === 0 ? 3 : 2]);
export const door = ground.add(
  frame().box(2, 2, 12, 14, (x, y) => (y % 8 === 2 ? STONE[0] : WOOD[x % 3 === 2 ? 1 : y === 0 ? 1 : 3])).text(9, 7, "33 21 22", GOLD),
  frame().box(2, 2, 2, 14, (x) => WOOD[3 - x * 2]),
);
