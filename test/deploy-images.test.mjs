// Builds each kind of image that `tilewire deploy` describes, and plays against it. deploy-variants.mjs has the slower cases.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readCompose } from "../scripts/rehearsal/project.mjs";
import { CHAT, PRIVATE, SOCKET_IO, WARM_BUILD, assertSafe, deploy, joinChat, newGame, playMeadow, rehearse, spreadOver } from "./support/rehearsal.mjs";
import { ROOT, folder, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

test("a game folder's image keeps a character through a restart", async (t) => {
  const game = newGame({ ...PRIVATE, ".env": "TILEWIRE_TICK_RATE=10\nPORT=0", ".dockerignore": "notes.txt\n.*", "notes.txt": "" });
  const { urls: [url], containers: { node: [node] } } = await rehearse(t, deploy(game));
  await assertSafe(node);
  assert.ok(!existsSync(join(node.root, "game/notes.txt")));
  assert.equal(await node.exec("sh", "-c", "echo $TILEWIRE_TICK_RATE"), "10");
  assert.match(await (await fetch(url)).text(), /<canvas/);

  const before = await playMeadow(t, url);
  assert.equal(await node.stop(), 0);
  assert.deepEqual(readdirSync(join(node.root, "data")), [], "the database is in the volume");
  await node.start();
  const after = await playMeadow(t, url, { token: before.token });
  assert.equal(after.self.x, before.self.x + 1);
});

test("a Go module's image runs its own rule, with no clone at hand, on the PORT that a platform sets", async (t) => {
  const game = deploy(newGame(PRIVATE, "--go", "--source", ROOT));
  const compose = join(game, "docker-compose.yml");
  writeFileSync(compose, readFileSync(compose, "utf8").replace("PORT: 3000", "PORT: 8080").replace("}:3000", "}:8080"));
  const { urls: [url], containers: { node: [node] } } = await rehearse(t, game, { buildArgs: WARM_BUILD });
  await assertSafe(node);
  const player = await playMeadow(t, url);
  await player.walkTo(14, 8);
  await until(() => player.self.speed === 2); // in the mud
});

test("a Node project's cluster shards it by a variable", async (t) => {
  const manifest = { scripts: { build: "cp chat.js built.js", start: "node built.js" }, devDependencies: SOCKET_IO };
  const game = folder({ "package.json": `\ufeff${JSON.stringify(manifest)}`, "chat.js": CHAT, ".npmrc": "audit=false" });
  execFileSync("npm", ["install", "--package-lock-only", "--prefer-offline"], { cwd: game });
  writeFileSync(join(game, ".env"), "GREETING=hello\nCLUSTER_PASSWORD=secret\nTILEWIRE_SHARD_BY=table\n");
  const project = await rehearse(t, deploy(game, "--cluster"));
  const { urls: [url], containers: { node: nodes } } = project;
  await assertSafe(nodes[0]);
  await spreadOver(project, 3);
  assert.equal(await (await fetch(url)).text(), "the page");

  const table = [];
  for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) table.push(await joinChat(t, url, { transports, query: { table: "a" } }));
  table[0].socket.emit("say", "hi");
  await until(() => table.every(({ heard }) => heard.includes("hi")));
  assert.notEqual((await joinChat(t, url, { query: { table: "b" } })).copy, table[0].copy);

  const { env, address } = table[0];
  assert.deepEqual([env.GREETING, env.NODE_ENV], ["hello", "production"]);
  assert.doesNotMatch(JSON.stringify(env), /secret/);
  assert.match(address, /172\.18\.0\.1$/, "the client's address, and not the proxy's");
  assert.deepEqual(await Promise.all(nodes.map((node) => node.stop())), [0, 0, 0]);
});

test("a written cluster has the services of the repository's compose file", async () => {
  const env = { PATH: process.env.PATH, HOME: folder(), COMPOSE_DISABLE_ENV_FILE: "true" };
  const both = await Promise.all([ROOT, deploy(newGame({}), "--cluster")].map((path) => readCompose(path, { env })));
  const [ours, written] = both.map(({ proxy, postgres, redis, node: { depends_on, deploy, environment, stop_grace_period } }) => ({
    proxy: { ...proxy, volumes: proxy.volumes.map(({ source, target }) => [target, readFileSync(source, "utf8")]) },
    node: { depends_on, deploy, stop_grace_period, environment: { ...environment, PORT: "", TILEWIRE_GAME: "", TILEWIRE_ROOM_SIZE: "" } },
    postgres,
    redis,
  }));
  assert.deepEqual(written, ours);
});

test("the script says why a build fails, and leaves nothing behind", async () => {
  const game = deploy(newGame({ "maps/broken.tmx": "<map" }));
  const TMPDIR = folder();
  const script = start(join(ROOT, "scripts/rehearse.mjs"), [game], { TMPDIR, PORT: "0" });
  await until(() => script.child.exitCode !== null);
  assert.equal(await script.stop(), 1);
  assert.match(script.output.stderr, /maps\/broken\.tmx/);
  assert.deepEqual(readdirSync(TMPDIR), []);
});
