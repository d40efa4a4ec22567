// Spells out a packet's value for the log, within bounds.

const MOST_NUMBERS = 24; // of a list such as a layer's tiles
const MOST_VALUES = 1000; // of one packet, which also bounds its depth
const MOST_TEXT = 4000; // of a string, and of a packet as it was sent

/** @typedef {{ text: string, className?: "key" | "text" }} Piece */

/** @param {string} text */
export const cut = (text) => (text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text);

/** @param {unknown} value @returns {Piece[]} */
export function spell(value) {
  /** @type {Piece[]} */
  const pieces = [];
  let valuesLeft = MOST_VALUES;
  const plain = (/** @type {string} */ text) => pieces.push({ text });

  /** @param {unknown} value */
  function write(value) {
    if (typeof value === "string") return pieces.push({ text: JSON.stringify(cut(value)), className: "text" });
    if (typeof value !== "object" || value === null) return plain(`${value}`);
    const isList = Array.isArray(value);
    if (isList && value.length > MOST_NUMBERS && value.every(Number.isFinite)) return plain(`[${value.length} numbers]`);
    plain(isList ? "[" : "{");
    for (const [i, [key, member]] of Object.entries(value).filter(([, member]) => member !== undefined).entries()) {
      if (i) plain(", ");
      if (valuesLeft-- <= 0) {
        plain("…");
        break;
      }
      if (!isList) pieces.push({ text: cut(key), className: "key" }, { text: ": ", className: "key" });
      write(member);
    }
    return plain(isList ? "]" : "}");
  }

  if (value !== undefined) write(value);
  return pieces;
}
