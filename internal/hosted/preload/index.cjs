// Node loads this before the game, and before every other Node program that the game's command
// starts. It finds the game's Socket.IO server, and leaves the connections of that to tilewire.
// This file keeps to what any Node can read.
"use strict";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 14 || (major === 14 && minor < 18)) {
  process.stderr.write(`tilewire: hosting needs Node.js 14.18 or later, and this is ${process.version}\n`);
} else if (require("node:worker_threads").isMainThread) {
  require("./discover.cjs");
}
