// The cases of `tilewire deploy` that are too slow for every run: Go compiled as the Dockerfiles are written, and each package manager.
//
//     node --test test/deploy-variants.mjs
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { io } from "socket.io-client";
import { CHAT, PRIVATE, SOCKET_IO, WARM_BUILD, assertSafe, deploy, joinChat, newGame, playMeadow, rehearse, spreadOver } from "./support/rehearsal.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { ROOT, folder, run } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

/** Builds the command without cgo, as a release does. */
function release(GOOS, cwd = ROOT) {
  const binary = join(folder(), "tilewire");
  const env = { ...process.env, GOOS, CGO_ENABLED: "0", GOFLAGS: "" };
  execFileSync("go", ["build", "-trimpath", "-buildvcs=false", "-o", binary, "./cmd/tilewire"], { cwd, env });
  return binary;
}

/** Runs a game that is to have one node, checks its image, and returns its URL. */
async function up(t, game) {
  const { urls: [url], containers: { node: [node] } } = await rehearse(t, game);
  await assertSafe(node);
  return url;
}

async function chat(t, url) {
  const { socket, heard } = await joinChat(t, url);
  socket.emit("say", "hi");
  await until(() => heard.includes("hi"));
}

test("the repository's image, as it is written", async (t) => {
  const game = newGame({});
  chmodSync(game, 0o755);
  await playMeadow(t, (await rehearse(t, ROOT, { env: { GAME: game, COMPOSE_DISABLE_ENV_FILE: "true" } })).urls[0]);
});

test("a game folder's cluster, with a release's binary on Alpine", async (t) => {
  const project = await rehearse(t, deploy(newGame({}), "--cluster", "--binary", release("linux")));
  await spreadOver(project, 3);
  await playMeadow(t, project.urls[0]);
});

test("a cluster of room types serves its page, and seats two players in one room", async (t) => {
  const project = await rehearse(t, deploy(newGame(PRIVATE, "--rooms", "--source", ROOT), "--cluster"), { buildArgs: WARM_BUILD });
  const { urls: [url], containers: { node: [node] } } = project;
  await assertSafe(node);
  await spreadOver(project, 3);
  assert.match(await (await fetch(`${url}/socket/websocket.js`)).text(), /class MinimalSocket/);
  let scores = {};
  for (const secret of ["ada", "bo"]) {
    const socket = io(url, { forceNew: true, auth: { secret } }).on("scores", (latest) => (scores = latest));
    socket.once("dot", ({ number }) => socket.emit("hit", number));
    t.after(() => socket.close());
  }
  await until(() => Object.keys(scores).length === 2 && Object.values(scores).includes(1));
});

test("the dashboard is reached as the manual says", async (t) => {
  const game = deploy(newGame({ ".env": "TILEWIRE_ADMIN=:3001\nTILEWIRE_ADMIN_TOKEN=a-token-for-this-test\n" }));
  const compose = join(game, "docker-compose.yml");
  writeFileSync(compose, readFileSync(compose, "utf8").replace(":3000\n", "$&      - 127.0.0.1:0:3001\n"));
  const { urls: [, admin] } = await rehearse(t, game);
  assert.equal((await fetch(`${admin}/metrics`)).status, 401);
  assert.equal((await fetch(`${admin}/metrics`, { headers: { authorization: "Bearer a-token-for-this-test" } })).status, 200);
});

test("a binary for another system is refused", () => {
  const hollow = folder({ "go.mod": "module github.com/tilewire/tilewire", "cmd/tilewire/main.go": "package main\nfunc main() {}" });
  assert.match(run("deploy", newGame({}), "--binary", release("darwin", hollow)).stderr, /is for darwin\/\w+, and an image needs Linux/);
});

test("a game folder with a client to build, and tilewire from a clone", async (t) => {
  const manifest = { scripts: { build: "echo built >public/built.txt" }, dependencies: { "socket.io-client": SOCKET_IO["socket.io"] } };
  const { urls: [url], containers: { node: [node] } } = await rehearse(t, deploy(newGame({ ...PRIVATE, "package.json": manifest }), "--source", ROOT));
  await assertSafe(node);
  assert.deepEqual(readdirSync(join(node.root, "game/node_modules")), ["socket.io-client"]);
  assert.equal(await (await fetch(`${url}/built.txt`)).text(), "built\n");
  assert.equal((await fetch(`${url}/socket.io/socket.io.js`)).status, 200);
  await playMeadow(t, url);
});

test("a Go module's cluster, as it is written", async (t) => {
  const project = await rehearse(t, deploy(newGame({}, "--go", "--source", ROOT), "--cluster"));
  await spreadOver(project, 3);
  const player = await new StockPlayer(t, project.urls[0]).join();
  await player.walkTo(14, 8);
  await until(() => player.self.speed === 2); // in the mud
});

test("a Go program on package server alone, with a vendor folder", async (t) => {
  const game = newGame(PRIVATE, "--go", "--source", ROOT);
  copyFileSync(join(ROOT, "examples/star-collector/main.go"), join(game, "main.go"));
  execFileSync("go", ["mod", "vendor"], { cwd: game });
  const url = await up(t, deploy(game, "--", "-listen=:3000", "-client=."));
  assert.match(await (await fetch(url)).text(), /<canvas/);
  let scores;
  const socket = io(url).on("scoreUpdate", (update) => (scores = update)).emit("starCollected");
  t.after(() => socket.close());
  await until(() => scores?.blue + scores?.red === 10);
});

test("a Node server in TypeScript, with no lock file, and tilewire from a clone", async (t) => {
  const manifest = { dependencies: SOCKET_IO, devDependencies: { tsx: "4" } };
  const game = folder({ ...PRIVATE, "package.json": manifest, "chat.ts": `const typed: number = 1;${CHAT}` });
  await chat(t, await up(t, deploy(game, "--source", ROOT, "--", "tsx", "chat.ts")));
});

for (const manager of ["yarn@1", "@yarnpkg/cli-dist@4", "pnpm@8", "pnpm@10"]) {
  test(`a Node server that is locked by ${manager}`, async (t) => {
    const manifest = { name: "chat", private: true, scripts: { build: "cp chat.js built.js", start: "node --env-file=.env built.js" }, dependencies: SOCKET_IO };
    const game = folder({ "package.json": manifest, "chat.js": CHAT });
    const registry = execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim().replace(/\/$/, "");
    const env = { ...process.env, YARN_REGISTRY: registry, YARN_NPM_REGISTRY_SERVER: registry, YARN_ENABLE_TELEMETRY: "0" };
    execFileSync("npx", ["--yes", "--package", manager, manager.includes("yarn") ? "yarn" : "pnpm", "install"], { cwd: game, env });
    await chat(t, (await rehearse(t, deploy(game))).urls[0]);
  });
}
