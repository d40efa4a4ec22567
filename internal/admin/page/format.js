/** @import { Figure, Room } from "./api.js" */

/** @param {number} value */
const rounded = (value) => `${Number(value.toPrecision(3))}`;

/** @param {number} count */
export function bytes(count) {
  if (count < 1e3) return `${Math.round(count)} B`;
  return count < 1e6 ? `${rounded(count / 1e3)} kB` : `${rounded(count / 1e6)} MB`;
}

/** @param {number} bytesPerSecond */
export const traffic = (bytesPerSecond) => `${bytes(bytesPerSecond)}/s`;

/** @param {number} micros */
export const duration = (micros) => (micros < 1e3 ? `${Math.round(micros)} µs` : `${rounded(micros / 1e3)} ms`);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Room} room */
export const roomName = ({ map, instance }) => `${map}#${instance}`;

/** @param {Figure} player */
export const playerName = ({ name, id }) => name || `Player ${id}`;
