// Where a client finds its server, and the server's files.

/** A node writes its --path here when it serves /tilewire.js. It is empty in the npm package. */
const NODE_PATH = "";

/** The folder that a node's script was loaded from: behind a proxy, that may be /game/. */
const NODE_FOLDER = NODE_PATH ? scriptFolder() : undefined;

function scriptFolder() {
  const { src } = /** @type {HTMLScriptElement | null} */ (globalThis.document?.currentScript) ?? {};
  return src && new URL(src).pathname.endsWith("/tilewire.js") ? new URL(".", src) : undefined;
}

/**
 * @param {string | undefined} url as the game gave it
 * @returns {{ url: string | undefined, path?: string, prefix: string }} the server, its Socket.IO path if that is known, and what goes before the paths of its files
 */
export function locateServer(url) {
  const { origin, href } = globalThis.location ?? {};
  if (url === undefined) {
    // A script from another origin says nothing of the page's own server.
    if (NODE_FOLDER && NODE_FOLDER.origin !== origin) return { url: origin, prefix: "" };
    return { url: NODE_FOLDER?.href ?? origin, path: NODE_PATH || undefined, prefix: NODE_FOLDER?.pathname.slice(0, -1) ?? "" };
  }
  const isThatNode = NODE_FOLDER && new URL(url, href).href.replace(/\/?$/, "/") === NODE_FOLDER.href;
  return { url, path: isThatNode ? NODE_PATH : undefined, prefix: "" };
}
