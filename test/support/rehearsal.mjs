// Runs compose files in namespaces, and makes games to deploy. A test that imports this runs as root, if need be of a user namespace.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { io } from "socket.io-client";
import { becomeRoot } from "../../scripts/rehearsal/programs.mjs";
import { Project } from "../../scripts/rehearsal/project.mjs";
import { StockPlayer } from "./stock.mjs";
import { ROOT, folder, run } from "./tilewire.mjs";
import { until } from "./wait.mjs";

await becomeRoot();

/** Build arguments with which an image compiles Go as the other tests do, and so finds most of it in their cache. */
export const WARM_BUILD = {
  ...JSON.parse(execFileSync("go", ["env", "-json", "CGO_ENABLED", "GOFLAGS"])), GO_IMAGE: "golang:1.26", RUNTIME_IMAGE: "buildpack-deps:trixie-curl",
};

/** Runs a folder's compose file on a free port, until the test `t` ends. */
export async function rehearse(t, path, { env, ...options } = {}) {
  const project = new Project();
  const races = [];
  t.after(async () => {
    await project.down("SIGKILL");
    assert.deepEqual(races, []);
  });
  const log = (line) => line.includes("DATA RACE") && races.push(line);
  await project.up(path, { ...options, log, env: { PATH: process.env.PATH, HOME: folder(), PORT: "0", ...env } });
  return project;
}

/** Runs a command of tilewire that must succeed. */
export function succeed(...args) {
  const { status, stderr } = run(...args);
  assert.equal(status, 0, stderr);
}

/** Writes a game's Docker files, and moves it away from all that it was beside, as a copy to a server does. Returns its new place. */
export function deploy(game, ...args) {
  succeed("deploy", game, ...args);
  const moved = join(folder(), "game");
  cpSync(game, moved, { recursive: true });
  rmSync(game, { recursive: true });
  return moved;
}

/** Returns the folder of the game that `init` writes, with further files. */
export function newGame(files, ...flags) {
  const game = folder(files);
  succeed("init", game, ...flags);
  return game;
}

/** Files that no image may hold. */
export const PRIVATE = { ".git/HEAD": "private", ".env.local": "private", "data/tilewire.db": "private", "node_modules/stale/index.js": "private" };

/** Checks that a container does not run as root, and holds nothing of PRIVATE and no second copy of tilewire. */
export async function assertSafe(container) {
  assert.notEqual(await container.exec("id", "-u"), "0");
  const held = readdirSync(join(container.root, "game"), { recursive: true });
  assert.deepEqual([...Object.keys(PRIVATE), ".env", ".npmrc", ".tilewire", "docker-compose.yml"].filter((name) => held.includes(name)), []);
}

/** Joins the game that `init` writes, and takes a step. */
export async function playMeadow(t, url, credentials) {
  const player = await new StockPlayer(t, url, { transports: ["polling", "websocket"], credentials }).join();
  await player.walkTo(player.self.x + 1, player.self.y);
  return player;
}

const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/socket.io/package.json")));
export const SOCKET_IO = { "socket.io": version };

/** A Node server that relays what is said, and tells of itself. */
export const CHAT = `
  const web = require("http").createServer((_, reply) => reply.end("the page"));
  const io = new (require("socket.io").Server)(web);
  const copy = require("crypto").randomUUID();
  io.on("connection", (socket) => {
    socket.on("say", (text) => io.emit("said", text));
    socket.on("who", (answer) => answer({ copy, env: process.env, address: socket.handshake.address }));
  });
  web.listen(8080);`;

/** Connects to CHAT, and returns the socket with the server's answer to "who". */
export async function joinChat(t, url, options) {
  const socket = io(url, { forceNew: true, ...options });
  t.after(() => socket.close());
  let who;
  const heard = [];
  socket.on("said", (text) => heard.push(text)).emit("who", (answer) => (who = answer));
  return { socket, heard, ...(await until(() => who)) };
}

/** Waits until a cluster's proxy has given a handshake to each of so many nodes. */
export async function spreadOver({ urls: [url], containers: { postgres: [database] } }, count) {
  const ids = (await database.exec("psql", "-XAt", "-U", "tilewire", "-c", "SELECT id FROM nodes")).split("\n");
  assert.equal(ids.length, count);
  const unseen = new Set(ids);
  await until(async () => {
    const handshake = await (await fetch(`${url}/socket.io/?EIO=4&transport=polling`)).text();
    unseen.delete(ids.find((id) => handshake.includes(`"sid":"${id}`)));
    return unseen.size === 0;
  });
}
