// A WebSocket that fails does not say why. This asks the server over plain HTTP.

/** @import { MinimalSocket } from "./websocket.js" */

const DIAGNOSIS_TIMEOUT = 5000;

/**
 * Reports why a socket keeps failing to connect. One failure is no news, since a server may be restarting.
 * @param {MinimalSocket} socket @param {(error: Error) => void} report
 */
export function explainFailures(socket, report) {
  let failures = 0;
  let asking = false;
  socket.on("connect", () => (failures = 0));
  socket.on("connect_error", async () => {
    const wasRefused = !socket.active; // by the server, which has said why
    if (wasRefused || ++failures < 2 || asking) return;
    asking = true;
    const cause = await diagnose(socket.target);
    asking = false;
    if (failures > 0) report(new Error(`tilewire: ${cause}`));
  });
}

/** Returns the likeliest cause, and its cure. @param {MinimalSocket["target"]} target */
async function diagnose({ server, path }) {
  const answer = await fetch(`${server}tilewire.json`, { signal: AbortSignal.timeout(DIAGNOSIS_TIMEOUT) }).catch(() => undefined);
  if (!answer) return `${server} cannot be reached`;
  /** @type {unknown} */
  const served = await answer.json().then((body) => body?.path, () => undefined);
  if (answer.status >= 500) return `${server} answers with status ${answer.status}, so the server is probably down behind its proxy`;
  if (typeof served !== "string") return `${server} opens no WebSocket, and has no tilewire.json: check the url, and what a proxy passes on`;
  if (served.replace(/\/?$/, "/") !== path) return `${server} has --path ${served}: load its tilewire.js, or give connect a socket with that path`;
  return `${server} answers HTTP but opens no WebSocket: a proxy must pass on the Upgrade, Connection and Host headers. If it does, the server's log says why`;
}
