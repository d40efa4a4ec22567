// A client of the game in ledgers/.
import { io } from "socket.io-client";
import { PATIENCE } from "../support/wait.mjs";

/** @param {string} url @param {string} name */
export function clerk(url, name) {
  const socket = io(url, { query: { name }, transports: ["websocket"], forceNew: true, reconnection: false });
  return {
    /** @param {string} event @param {unknown[]} args */
    ask: (event, ...args) => socket.timeout(PATIENCE).emitWithAck(event, ...args),
    close: () => socket.close(),
  };
}
