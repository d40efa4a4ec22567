/** @import { Figure, Room } from "./api.js" */

/** @param {number} value */
const rounded = (value) => `${Number(value.toPrecision(3))}`;

/** Three digits, in the largest unit that fits. @param {number} value @param {string[]} units each a thousand of the one before @returns {string} */
const scaled = (value, [unit, ...larger]) => (value < 999.5 || !larger.length ? `${rounded(value)}${unit}` : scaled(value / 1e3, larger));

/** @param {number} value */
export const number = (value) => scaled(Math.round(value * 10) / 10, ["", " k", " M", " G"]);

/** @param {number} count */
export const bytes = (count) => scaled(Math.round(count), [" B", " kB", " MB", " GB", " TB"]);

/** @param {number} bytesPerSecond */
export const traffic = (bytesPerSecond) => `${bytes(bytesPerSecond)}/s`;

/** @param {number} micros */
export const duration = (micros) => scaled(Math.round(micros), [" µs", " ms", " s"]);

/** @param {number} hundredths */
export const percent = (hundredths) => `${Math.round(hundredths)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/** Says that a list is cut, if it is. @param {number} most @param {number} count */
export const firstOf = (most, count) => (count > most ? `The first ${most} of ${count}` : "");

/** @param {Room} room */
export const roomName = ({ map, instance }) => `${map}#${instance}`;

/** @param {Figure} player */
export const playerName = ({ name, id }) => name || `Player ${id}`;
