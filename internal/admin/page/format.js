/** @import { Entry, Figure, Room } from "./api.js" */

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

/** Orders names as people do: 2 before 10. */
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

const FIRST_PRIVATE = 1e9; // instance

/** @param {Room} room */
export function roomName({ map, instance, key }) {
  if (instance >= FIRST_PRIVATE) return `${map} (private ${instance - FIRST_PRIVATE})`;
  return key ? `${map}/${key}` : `${map}#${instance}`;
}

/** @param {Entry} entry */
export const characterName = ({ name, character }) => name || `Character ${character}`;

/** @param {Entry} entry */
export const whereabouts = ({ online, map = "", instance = 0 }) => (online ? `online in ${roomName({ map, instance })}` : "offline");

/** The address of a character's view. @param {number} [id] */
export const characterLink = (id) => `#/characters/${id}`;

/** @param {Figure} player */
export const playerName = ({ name, id }) => name || `Player ${id}`;

const DEEPEST_INDENT = 12;
// A string, which may be cut short; a list of plain values or an empty object, which stays on one line; or punctuation.
const JSON_TOKEN = /"(?:[^"\\]|\\.?)*"?|\[[^"[\]{]*\]|\{\}|[[\]{},:]/g;

/** Lays out compact JSON without parsing it, so that it may be cut short, and large numbers keep their digits. @param {string} json */
export function indented(json) {
  let depth = 0;
  const newLine = (/** @type {number} */ deeper) => `\n${"  ".repeat(Math.min((depth += deeper), DEEPEST_INDENT))}`;
  return json.replace(JSON_TOKEN, (token) => {
    if (token[0] === '"') return token.replace(/\\(?:u00(3c|3e|26)|.)/g, (escape, code) => (code ? String.fromCharCode(parseInt(code, 16)) : escape)); // Go escapes <, > and &
    if (token.length > 1) return token.replaceAll(",", ", ");
    if (token === ":") return ": ";
    return "]}".includes(token) ? newLine(-1) + token : token + newLine(token === "," ? 0 : 1);
  });
}
