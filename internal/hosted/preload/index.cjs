// Node loads this before the game, and before every other Node program that the game's command
// starts. It finds the game's Socket.IO server, and leaves the connections of that to tilewire.
"use strict";

if (require("node:worker_threads").isMainThread) require("./discover.cjs");
