// Keeps a network namespace for as long as its parent lives, and does for the parent what must be done inside it.
import { createSocket } from "node:dgram";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/** @typedef {{dns: true} | {address: string, port: number}} Request */

process.on("message", (/** @type {Request} */ request, handle) => {
  if ("dns" in request) {
    const socket = createSocket("udp4").bind(53, "127.0.0.11", () => {
      process.send?.("dns", /** @type {any} */ (socket), {}, () => socket.close());
    });
  } else if (handle) {
    // A connection to a published port. Whichever end closes, the other learns of it.
    const outer = /** @type {import("node:net").Socket} */ (handle).setNoDelay();
    pipeline(outer, connect({ host: request.address, port: request.port, noDelay: true }), outer, () => {});
  }
});
process.on("disconnect", () => process.exit());
process.send?.("ready");
