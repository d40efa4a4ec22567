// What the maps have in common.
import { chance, hills, pick } from "./noise.js";
import { box } from "./plan.js";
import { arch, boulder, bushes, cottages } from "./props.js";
import { bridge, flagstones, grass, meadow, road, rock, wallFaces, water } from "./terrain.js";
import { flowers, lily, undergrowth } from "./things.js";

/** @import { Plan, Region } from "./plan.js" */

/** Grass, water and roads, with a bridge where a road runs east over water. @param {Plan} plan @param {Region} roads @param {Region} waters */
export function countryside(plan, roads, waters) {
  const nearWorks = (/** @type {number} */ x, /** @type {number} */ y) => roads(x, y) || waters(x, y);
  plan.each(() => true, (x, y) => plan.put("ground", x, y, pick(grass, chance(x, y))));
  plan.cover("terrain", (x, y) => hills(x, y, 5, 3) > 0.6 && !nearWorks(x, y), meadow);
  plan.cover("terrain", roads, road);
  plan.cover("terrain", waters, water);
  plan.reserve(roads);
  plan.block((x, y) => waters(x, y) && !roads(x, y));
  plan.each(waters, (x, y) => {
    if (roads(x, y)) plan.put("details", x, y, bridge[Number(roads(x, y - 1))]);
    else if (chance(x, y, 4) < 0.1 && waters(x - 1, y) && waters(x + 1, y) && waters(x, y - 1) && waters(x, y + 1)) plan.put("details", x, y, lily);
  });
}

/**
 * Fills what is free with plants, and rings the map with trees.
 * @param {Plan} plan @param {(x: number, y: number) => number} density of trees, from 0 to 1 @param {(x: number, y: number) => number[]} trees
 */
export function overgrow(plan, density, trees) {
  const inland = box(2, 3, plan.size - 4, plan.size - 5);
  const hidesNothing = (/** @type {number} */ x, /** @type {number} */ y) => [[0, -1], [0, -2], [-1, 0], [1, 0]].every(([dx, dy]) => plan.isFree(x + dx, y + dy));
  /** @type {number[][]} */
  const sites = [];
  plan.each(plan.isFree, (x, y) => {
    const onGrid = y % 2 === 0 && (x + y / 2) % 2 === 0;
    if (onGrid && (!inland(x, y) || (chance(x, y, 1) < density(x, y) && hidesNothing(x, y)))) sites.push([x, y]);
  });
  for (const [x, y] of sites) plan.stand(pick(trees(x, y), chance(x, y, 2)), x, y);
  plan.each(plan.isFree, (x, y) => {
    const luck = chance(x, y, 5);
    if (luck < 0.014) plan.stand(pick([...bushes, boulder], chance(x, y, 6)), x, y);
    else if (luck < 0.09) plan.put("details", x, y, pick(undergrowth, chance(x, y, 6) ** 2));
    else if (luck < 0.45 && hills(x, y, 3, 8) > 0.68) plan.put("details", x, y, pick(flowers, hills(x, y, 6, 9)));
  });
  plan.block((x, y) => !inland(x, y));
}

/** Cuts a floor out of solid rock. @param {Plan} plan @param {Region} floor @returns {Region} the walls that face the player */
export function excavate(plan, floor) {
  /** @type {Region} */
  const face = (x, y) => !floor(x, y) && floor(x, y + 1);
  plan.each(() => true, (x, y) => plan.put("ground", x, y, pick(face(x, y) ? wallFaces : flagstones, chance(x, y))));
  plan.cover("terrain", (x, y) => !floor(x, y) && !face(x, y), rock);
  plan.block((x, y) => !floor(x, y));
  return face;
}

/** @param {Plan} plan @param {number} colour @param {number} x @param {number} y of the middle of its front */
export function cottage(plan, colour, x, y) {
  plan.stand(cottages[colour], x, y);
  plan.block(box(x - 2, y - 2, 5, 3));
  plan.reserve(box(x - 3, y - 4, 7, 6));
}

/** A portal under an arch. @param {Plan} plan @param {number} x @param {number} y @param {string} map @param {string} to */
export function gateway(plan, x, y, map, to) {
  plan.stand(arch, x, y, false);
  // With its back shut too, no path crosses the portal on the way to somewhere else.
  plan.block((u, v) => Math.abs(u - x) + Math.abs(v - y) === 1 && v <= y);
  plan.mark("portal", [x, y], { map, to });
  plan.reserve(box(x - 2, y - 2, 5, 6));
}
