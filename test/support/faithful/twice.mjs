// Runs one game twice, under plain Node and hosted, and holds the two to the same results.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import io4 from "socket.io-client";
import io1 from "socket.io-client-1";
import io2 from "socket.io-client-2";
import io20 from "socket.io-client-2.0";
import io3 from "socket.io-client-3";
import { freePort } from "../services.mjs";
import { folder, ROOT, serve, start } from "../tilewire.mjs";
import { PATIENCE } from "../wait.mjs";
import { Visit } from "./visit.mjs";

process.env.GORACE ??= "atexit_sleep_ms=0"; // or a binary built with -race lingers for a second

/** `server` is the package that the game gets as socket.io, and `io` is the client of the same version. */
export const VERSIONS = [
  { name: "1.7", major: 1, server: "socket.io-1", io: io1 },
  { name: "2.0", major: 2, server: "socket.io-2.0", io: io20 },
  { name: "2.5", major: 2, server: "socket.io-2", io: io2 },
  { name: "3.1", major: 3, server: "socket.io-3", io: io3 },
  { name: "4.8", major: 4, server: "socket.io", io: io4 },
];

const LIBRARIES = ["@socket.io", "express", "express-session", "passport", "redis", "socket.io-msgpack-parser", "socket.io-parser", "ws"];

/** Copies a folder beside this file, and gives it the packages that `npm install` would. */
export function install(source, version) {
  const home = folder();
  cpSync(join(import.meta.dirname, source), home, { recursive: true });
  mkdirSync(join(home, "node_modules"));
  const link = (name, target = name) => symlinkSync(join(ROOT, "node_modules", target), join(home, "node_modules", name));
  link("socket.io", version.server);
  for (const name of LIBRARIES) link(name);
  return home;
}

/** Each starts a game that prints "ready as PID" once it listens on $PORT. */
const SIDES = {
  async plain([program, ...args], home, env) {
    const port = await freePort();
    const game = start(program, args, { ...env, PORT: port }, home);
    const pid = Number((await game.logged(/ready as (\d+)\s/))[1]);
    function stop() {
      if (pid !== game.child.pid) process.kill(pid); // npm's shell passes on no signal
      return game.stop();
    }
    return { ...game, stop, url: `http://127.0.0.1:${port}` };
  },
  async hosted(command, home, env) {
    const game = await serve({ admin: "off" }, { command, cwd: home, env: { ...env, PORT: undefined } });
    await game.logged(/ready as/);
    return game;
  },
};

/** Starts both sides. `env` gives the variables of one. */
export function startTwice(command, home, env = () => ({})) {
  return Promise.all(Object.entries(SIDES).map(async ([side, launch]) => ({ side, ...(await launch(command, home, env(side))) })));
}

export const stopTwice = (games) => Promise.all(games.map((game) => game.stop()));

/** Plays a scenario against each side. It asserts what it expects, and returns whatever else must agree. */
export async function compare(t, games, version, scenario) {
  const results = {};
  const play = (game) => async (t) => void (results[game.side] = await scenario(new Visit(t, game, version)));
  await Promise.all(games.map((game) => t.test(game.side, { timeout: PATIENCE }, play(game))));
  if (games.every(({ side }) => side in results)) assert.deepEqual(results.hosted, results.plain);
}

/** Calls `define(scenario, version)` for each version. The scenarios of a version share the game in game/. */
export function forEachVersion(define, env) {
  for (const version of VERSIONS) {
    describe(`socket.io ${version.name}`, () => {
      let games = [];
      before(async () => (games = await startTwice(["node", "game.cjs"], install("game", version), env)));
      after(() => stopTwice(games));
      define((name, scenario) => test(name, { concurrency: true }, (t) => compare(t, games, version, scenario)), version);
    });
  }
}
