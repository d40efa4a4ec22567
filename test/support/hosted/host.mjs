// Hosts the misbehaving game, and plays it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { io } from "socket.io-client";
import { serve } from "../tilewire.mjs";
import { PATIENCE, until } from "../wait.mjs";

export const GAME = join(import.meta.dirname, "game.mjs");
export const COMMAND = [process.execPath, GAME];

/** Starts a server until the test `t` ends. */
export async function host(t, flags = {}, options = {}) {
  const server = await serve(flags, { command: COMMAND, ...options });
  t.after(() => server.stop("SIGKILL"));
  return server;
}

/** Resolves to a client once it is connected, or rejects with its connect error. `ask` awaits an acknowledgement. */
export function connect(t, url, options = {}) {
  const socket = io(url, { forceNew: true, reconnection: false, transports: ["websocket"], reconnectionDelay: 50, reconnectionDelayMax: 200, timeout: PATIENCE, ...options });
  t.after(() => socket.close());
  const heard = [];
  socket.onAny((...event) => heard.push(event)).on("disconnect", (reason) => heard.push(["disconnect", reason]));
  Object.assign(socket, { heard, ask: (...event) => socket.timeout(PATIENCE).emitWithAck(...event) });
  return new Promise((resolve, reject) => socket.once("connect", () => resolve(socket)).once("connect_error", reject));
}

export const pidOf = async (client) => (await client.ask("who")).pid;

/** Waits until a client is connected to another process than `pid`, and returns that. */
export const movesFrom = (client, pid) => until(async () => {
  const now = client.connected && (await pidOf(client).catch(() => pid));
  return now !== pid && now;
});

/** A process that has ended counts as gone even if nobody has waited for it yet. */
export function isGone(pid) {
  try {
    process.kill(pid, 0);
    return process.platform === "linux" && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}

/** Counts how often each value is in a list, most first. */
export const tally = (values) => [...new Set(values)].map((value) => values.filter((other) => other === value).length).sort((a, b) => b - a);

export const logOf = (server) => server.output.stderr.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));

export const handshake = (url, query = "", init = {}) => fetch(`${url}/socket.io/?EIO=4&transport=polling${query}`, init);
