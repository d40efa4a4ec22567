// All that differs between the versions of socket.io-client, whose insides have no common type.

/** @param {any} socket */
const isBeforeVersion3 = (socket) => Boolean(socket.io) && !socket.onAny;

/**
 * Adds to what a socket presents the next time it connects. Call it again when `credentials` has changed.
 * @param {any} socket @param {Record<string, string>} credentials
 */
export function present(socket, credentials) {
  if (isBeforeVersion3(socket)) {
    const query = new URLSearchParams(socket.io.opts.query ?? "");
    socket.io.opts.query = { ...Object.fromEntries(query), ...credentials };
    return;
  }
  const own = socket.auth;
  if (typeof own !== "function") {
    socket.auth = { ...own, ...credentials };
  } else if (own.credentials !== credentials) {
    const both = (/** @type {Function} */ send) => own((/** @type {object} */ auth) => send({ ...auth, ...credentials }));
    socket.auth = Object.assign(both, { credentials });
  }
}

/** Whether a socket is set to come back after a drop. @param {any} socket @returns {boolean} */
export const reconnects = (socket) => socket.io?.reconnection?.() ?? true;

/**
 * Connects a socket, anew if it has already gone out without what `present` gave it.
 * @param {any} socket @param {() => boolean} stillWanted
 */
export function connectAfresh(socket, stillWanted) {
  const old = isBeforeVersion3(socket);
  if (old && socket.io.readyState === "open") {
    // Its manager would take the old transport's end for the new one's.
    socket.io.once("close", () => stillWanted() && socket.connect());
    socket.disconnect();
    return;
  }
  if (old ? socket.io.readyState === "opening" : socket.connected) socket.disconnect();
  ensureConnecting(socket);
}

/**
 * Connects a socket that is not on its way already: asked twice, some versions join twice.
 * @param {any} socket
 */
export function ensureConnecting(socket) {
  const onItsWay = isBeforeVersion3(socket) ? socket.io.readyState !== "closed" : socket.active;
  if (!onItsWay) socket.connect();
}

/**
 * The server's reason for turning a socket away, or undefined for an error of the network.
 * @param {any} error from an `error` or a `connect_error` event
 * @returns {string | undefined}
 */
export function refusalIn(error) {
  if (error instanceof Error) return "data" in error ? error.message : undefined;
  return typeof error === "string" && error !== "timeout" ? error : undefined;
}
