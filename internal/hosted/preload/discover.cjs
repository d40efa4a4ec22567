// Finds the game's servers by the listeners that are added to them. Unlike a hook on
// `require`, that also works under `import`, in a bundle, and with any package manager.
"use strict";

const EventEmitter = require("node:events");
const { hostEngine, noteNamespace } = require("./engine.cjs");
const { attach, isWebServer } = require("./listen.cjs");
const { mark, warn } = require("./shared.cjs");

/** @typedef {import("./shared.cjs").Foreign} Foreign */

/** The server that last got a request listener. An engine adds one just before socket.io listens to the engine. */
let latestServer = /** @type {Foreign} */ (undefined);
/** @type {Foreign[]} */
const unattached = [];
const seen = new WeakSet();

/** @param {Foreign} emitter */
function inspect(emitter) {
  if (seen.has(emitter)) return;
  if (emitter.adapter && emitter.server && typeof emitter.name === "string") {
    seen.add(emitter);
    noteNamespace(emitter);
  } else if ("clientsCount" in emitter && typeof emitter.handleUpgrade === "function") {
    seen.add(emitter);
    if (typeof emitter.onWebSocket !== "function") return warn("a Socket.IO server on uWebSockets.js cannot be hosted; attach it to a Node HTTP server");
    mark("attached");
    hostEngine(emitter);
    unattached.push(emitter);
  }
}

const { on } = EventEmitter.prototype;
EventEmitter.prototype.on = /** @type {Foreign} */ (
  /** @this {EventEmitter} @param {string | symbol} name @param {() => void} listener */
  function (name, listener) {
    if (name === "connection" || name === "connect") inspect(this);
    else if (name === "request" && isWebServer(this)) latestServer = this;
    while (unattached.length > 0 && latestServer) attach(latestServer, unattached.shift());
    return on.call(this, name, listener);
  }
);
