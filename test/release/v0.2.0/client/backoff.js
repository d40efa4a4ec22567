/**
 * Milliseconds to wait before a retry. The jitter keeps a restarted server's players from all returning at once.
 * @param {number} failures in a row, before this one
 */
export function backoff(failures) {
  return Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random());
}
