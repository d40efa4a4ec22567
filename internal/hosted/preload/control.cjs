// Tells tilewire that the game is ready and how it is doing, and passes on what tilewire sends.
"use strict";

const { signals } = require("node:os").constants;
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { kick, unmet } = require("./engine.cjs");
const { lines } = require("./line.cjs");
const { Kind, open, post } = require("./pipe.cjs");

const VITALS_EVERY_MS = 1000;
const DELAY_RESOLUTION_MS = 50;

let state = /** @type {"closed" | "opening" | "open"} */ ("closed");
let sayHello = () => {};

/** @param {number} connection */
const stranger = (connection) => ({ connection, lastRecord: -1 });

/** The number of the signal on which the game has a plan of its own for stopping, or 0. */
const handles = () => (process.listenerCount("SIGTERM") ? signals.SIGTERM : process.listenerCount("SIGINT") ? signals.SIGINT : 0);

/**
 * Says where the game's server is. It may be called again, for one that takes its place.
 * @param {string} path @param {boolean} secure @param {() => unknown[]} engines
 */
function announce(path, secure, engines) {
  sayHello = () => {
    const data = Object.keys(require.cache).filter((file) => file.endsWith(".json") && !file.includes("node_modules"));
    const hello = { pid: process.pid, path, secure, handles: handles(), unmet: [...new Set(engines().flatMap(unmet))], data };
    post(stranger(0), Kind.HELLO, JSON.stringify(hello));
  };
  if (state === "open") setImmediate(sayHello);
  if (state !== "closed") return;
  state = "opening";
  open(() => {
    state = "open";
    sayHello();
    reportVitals();
  }, handle);
}

/** @param {number} connection @param {number} kind @param {string | Buffer} data */
function handle(connection, kind, data) {
  const line = lines.get(connection);
  if (kind === Kind.SYNC) post(stranger(connection), Kind.SYNC, "");
  else if (kind === Kind.KICK && line) kick(line.conn);
  else line?.receive(kind, data);
}

function reportVitals() {
  const delay = monitorEventLoopDelay({ resolution: DELAY_RESOLUTION_MS });
  delay.enable();
  const report = () => {
    const { user, system } = process.cpuUsage();
    const loopDelay = Math.max(0, Math.round(delay.max / 1000) - DELAY_RESOLUTION_MS * 1000);
    delay.reset();
    post(stranger(0), Kind.VITALS, JSON.stringify({ cpu: user + system, memory: process.memoryUsage.rss(), loopDelay, handles: handles() }));
  };
  report();
  setInterval(report, VITALS_EVERY_MS).unref();
}

module.exports = { announce };
