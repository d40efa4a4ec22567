// What the other files share: tilewire's settings, and ways to tell it something before the pipe is open.
"use strict";

const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

/**
 * @typedef {object} Settings
 * @property {string} header The secret name of the header that holds a Visit.
 * @property {boolean} first Whether this is the copy that always runs.
 * @property {boolean} prefixed Whether session ids get a prefix.
 * @property {boolean} origins Whether tilewire checks origins in the game's place.
 * @property {number} [messageSize]
 * @property {number} [joinTimeout]
 */

/**
 * @typedef {object} Visit Who a request from tilewire is for.
 * @property {string} address
 * @property {number} port
 * @property {boolean} secure
 * @property {string} local Where it has reached tilewire, as address and port.
 * @property {number} [connection] Only of a request to Socket.IO.
 * @property {boolean} [handshake]
 * @property {string} [prefix] For its session's id.
 * @property {boolean} [direct] It is for the engine, whatever its path.
 */

/** @typedef {any} Foreign An object of socket.io or engine.io, whose shape depends on the game's version. */

/** @param {string} name */
const inFolder = (name) => join(__dirname, name);

/** @type {Settings} */
const settings = JSON.parse(readFileSync(inFolder("settings.json"), "utf8"));

/** @type {WeakMap<object, Visit>} */
const visits = new WeakMap();

/**
 * Leaves a mark by which tilewire can say how far a game came that never became ready.
 * @param {"listened" | "attached"} step
 */
const mark = (step) => writeFileSync(inFolder(step), "");

/** @param {string} text */
const warn = (text) => void process.stderr.write(`tilewire: ${text}\n`);

module.exports = { inFolder, settings, visits, mark, warn };
