// Puts a Socket.IO server on the network: with its own engine on Bun, and with or without TLS on Node.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { certificateFile, host, keyFile, port } from "./arguments.mjs";

const CIPHER_SUITE = "TLS_AES_128_GCM_SHA256"; // that of the Go servers
const BUN_ENGINE = "@socket.io/bun-engine"; // in a constant, since the type checker would want all of Bun's types for it

/** @param {import("socket.io").Server} io */
export async function listen(io) {
  const { Bun } = /** @type {any} */ (globalThis);
  if (Bun) {
    const { Server: Engine } = await import(BUN_ENGINE);
    const engine = new Engine({ path: "/socket.io/" });
    io.bind(engine);
    Bun.serve({ ...engine.handler(), hostname: host, port });
  } else {
    const web = certificateFile && keyFile
      ? https.createServer({ cert: readFileSync(certificateFile), key: readFileSync(keyFile), ciphers: CIPHER_SUITE })
      : http.createServer();
    web.on("request", (_, response) => response.end());
    io.attach(web);
    web.listen(port, host);
  }
  // Socket.IO would keep each connection's first request in memory.
  io.engine.on("connection", (connection) => (connection.request = null));
}
