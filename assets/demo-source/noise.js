/** The same number in [0, 1) for the same whole numbers, so that every build draws the same. @param {number} x @param {number} y */
export function chance(x, y, seed = 0) {
  let bits = Math.imul(x + 71, 374761393) ^ Math.imul(y + 13, 668265263) ^ Math.imul(seed + 1, 1274126177);
  bits = Math.imul(bits ^ (bits >>> 15), 2246822519);
  bits = Math.imul(bits ^ (bits >>> 13), 3266489917);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** Smooth noise in [0, 1), with hills about `size` wide. @param {number} x @param {number} y @param {number} size */
export function hills(x, y, size, seed = 0) {
  const [column, row] = [Math.floor(x / size), Math.floor(y / size)];
  const [u, v] = [x / size - column, y / size - row].map((t) => t * t * (3 - 2 * t));
  const along = (/** @type {number} */ r) => chance(column, r, seed) * (1 - u) + chance(column + 1, r, seed) * u;
  return along(row) * (1 - v) + along(row + 1) * v;
}

/** The entry that lies `part` of the way along a list, or the nearer end. @template T @param {T[]} list @param {number} part */
export function pick(list, part) {
  return list[Math.max(0, Math.min(list.length - 1, Math.floor(part * list.length)))];
}
