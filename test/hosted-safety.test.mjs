// A hosted game that crashes, hangs, stalls or never starts, and a tilewire that is stopped or killed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { GAME, connect, host, isGone, logOf, movesFrom, pidOf } from "./support/hosted/host.mjs";
import { ROOT, binary, folder, run, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const SERVE = ["serve", "--listen=127.0.0.1:0", "--admin=off"];
const importGame = `import ${JSON.stringify(pathToFileURL(GAME))};`;
const npmProject = () => folder({ "package.json": { scripts: { start: `node ${GAME}` } } });

/** A client with a socket that the test can stop reading. */
async function rawClient(t, url) {
  const ws = new WebSocket(`${url.replace("http", "ws")}/socket.io/?EIO=4&transport=websocket`);
  t.after(() => ws.terminate());
  await once(ws, "message");
  ws.send("40");
  const [connected] = await once(ws, "message");
  return Object.assign(ws, { id: JSON.parse(String(connected).slice(2)).sid });
}

describe("a hosted game", { concurrency: 3 }, () => {
  test("that hangs is reported, holds back its readers, and loses nothing of theirs", async (t) => {
    const server = await host(t);
    const [trigger, flooder] = await Promise.all([connect(t, server.url), rawClient(t, server.url)]);
    const release = join(folder(), "release");
    trigger.emit("hang", release);
    await server.logged(/hanging/);
    const COUNT = 600;
    for (let number = 0; number < COUNT; number++) flooder.send(`42["numbered",${number},"${"x".repeat(100_000)}"]`);

    await server.logged(/the game hangs/);
    assert.ok(flooder.bufferedAmount > 30e6, `only ${flooder.bufferedAmount} of 60 MB were left with the client`);
    writeFileSync(release, "");
    flooder.send('421["heard"]');
    assert.equal(String((await once(flooder, "message"))[0]), `431[${COUNT}]`);
    await server.logged(/the game runs again/);
  });

  test("drops a client that does not read, and no other", async (t) => {
    const server = await host(t);
    const [sender, deaf] = await Promise.all([connect(t, server.url), rawClient(t, server.url)]);
    deaf.pause();
    await sender.ask("send", deaf.id, 20e6, false);
    await server.logged(/left: forced server close/);
    await sender.ask("send", sender.id, 20e6, false);
    assert.equal(sender.heard[0][1].length, 20e6);
  });

  test("keeps a client that does not read if its emits are volatile, and sends them again once it does", async (t) => {
    const server = await host(t, { "max-backlog": 10e6 });
    const [sender, deaf] = await Promise.all([connect(t, server.url), rawClient(t, server.url)]);
    deaf.pause();
    for (let i = 0; i < 100; i++) assert.ok(await sender.ask("send", deaf.id, 300_000, true));
    let small = false;
    deaf.on("message", (data) => (small ||= data.length < 100)).resume();
    await until(async () => (await sender.ask("send", deaf.id, 1, true)) && small);

    deaf.pause();
    await until(async () => !(await sender.ask("send", deaf.id, 3e6, false)));
  });

  test("that crashes is started again, and its clients come back", async (t) => {
    const server = await host(t);
    const clients = await Promise.all([["websocket"], ["polling"]].map((transports) => connect(t, server.url, { reconnection: true, transports })));
    const first = await pidOf(clients[0]);
    const helper = await clients[0].ask("helper");
    clients[0].emit("crash");
    const second = await movesFrom(clients[0], first);
    assert.equal(await movesFrom(clients[1], first), second);
    assert.ok(isGone(helper));
    clients[0].emit("crash");
    await movesFrom(clients[0], second);

    await until(() => logOf(server).filter((entry) => entry["restart in"]).length === 2);
    const log = logOf(server);
    assert.deepEqual(log.filter((entry) => entry["restart in"]).map((entry) => entry["restart in"]), ["250ms", "500ms"]);
    assert.ok(log.some((entry) => entry.msg === "Error: the game is broken" && entry.copy === 1 && entry.from === "stderr"));
  });

  test("prints to the log as text, has none of tilewire's variables, and gets nothing in its folder", async (t) => {
    const cwd = folder();
    const server = await host(t, {}, { cwd, env: { TILEWIRE_JWT_KEY: "k".repeat(40), ITS_OWN: "yes", PORT: undefined, NODE_OPTIONS: "--no-deprecation" } });
    const client = await connect(t, server.url);
    const environment = await client.ask("environment");
    assert.deepEqual(Object.keys(environment).filter((name) => name.startsWith("TILEWIRE")), []);
    assert.deepEqual([environment.ITS_OWN, environment.PORT], ["yes", new URL(server.url).port]);
    assert.equal(environment.NODE_OPTIONS, "--no-deprecation");
    await server.logged(/--jwt-key means nothing for this kind of game/);

    const text = '"},{"level":"error"\u001b[2J';
    client.emit("print", text);
    await until(() => logOf(server).filter((entry) => entry.msg === text && entry.copy === 1).length === 2);
    assert.deepEqual(readdirSync(cwd), []);
  });

  test("with no handler for SIGTERM sees its clients leave, and then gets the signal", async (t) => {
    const server = await host(t);
    const client = await connect(t, server.url);
    const pid = await pidOf(client);
    assert.equal(await server.stop(), 0);
    assert.match(server.output.stderr, /left: server shutting down/);
    assert.doesNotMatch(server.output.stderr, /is killed/);
    await until(() => client.heard.length);
    assert.deepEqual(client.heard, [["disconnect", "transport close"]]);
    assert.ok(isGone(pid));
  });

  test("under npm gets SIGTERM once, and its last words reach the clients", async (t) => {
    const server = await host(t, {}, { command: ["npm", "start"], cwd: npmProject(), env: { ON_SIGTERM: "exit" } });
    const client = await connect(t, server.url);
    assert.equal(await server.stop(), 0);
    assert.deepEqual(server.output.stderr.match(/SIGTERM with \d+/g), ["SIGTERM with 1"]);
    await until(() => client.heard.length === 2);
    assert.deepEqual(client.heard, [["goodbye"], ["disconnect", "transport close"]]);
  });

  test("that handles only SIGINT gets that", async (t) => {
    const server = await host(t, {}, { env: { ON_SIGTERM: "exit", SIGNAL: "SIGINT" } });
    assert.equal(await server.stop("SIGINT"), 0);
    assert.match(server.output.stderr, /SIGINT with 0 clients/);
  });

  test("can hang up through any layer of a socket, and is left no ghost by a client that names two sessions", async (t) => {
    const server = await host(t);
    for (const how of ["transport", "webSocket", "tcp"]) {
      const client = await connect(t, server.url);
      client.emit("hang up", how);
      await until(() => client.disconnected);
    }
    await server.logged(/(buffered: 0[^]*left: transport close[^]*){3}/);
    assert.equal((await fetch(`${server.url}/hang-up`)).status, 503);
    await server.logged(/the game cannot be reached or gave no answer;.*"path":"\/hang-up"/);

    const { id } = (await connect(t, server.url)).io.engine;
    const [refusal] = await once(new WebSocket(`${server.url.replace("http", "ws")}/socket.io/?EIO=4&transport=websocket&sid=${id}&sid=`), "error");
    assert.match(refusal.message, /400/);
    assert.equal((await (await fetch(`${server.url}/who`)).json()).players, 1);
  });

  test("in arenas sends new clients past a copy that hangs", async (t) => {
    const server = await host(t, { "room-size": 5 });
    const first = await connect(t, server.url);
    const pid = await pidOf(first);
    first.emit("hang", "/never");
    await server.logged(/the game hangs/);
    assert.notEqual(await pidOf(await connect(t, server.url)), pid);
  });

  test("that does not end is drained, and then killed", async (t) => {
    const server = await host(t, { "stop-timeout": "3s" }, { env: { ON_SIGTERM: "stay" } });
    const pid = await pidOf(await connect(t, server.url));
    assert.equal(await server.stop(), 0);
    assert.match(server.output.stderr, /SIGTERM with 1[^]*left: server shutting down[^]*is killed/);
    assert.ok(isGone(pid));
  });

  test("does not outlive kill -9, even under npm while it hangs", async (t) => {
    const temporary = folder();
    const server = await host(t, {}, { command: ["npm", "start"], cwd: npmProject(), env: { TMPDIR: temporary } });
    const client = await connect(t, server.url);
    const pids = [await pidOf(client), await client.ask("helper")];
    const own = join(temporary, readdirSync(temporary).find((name) => name.startsWith("tilewire-")));
    client.emit("hang", "/never");
    await server.logged(/hanging/);
    await server.stop("SIGKILL");
    await until(() => pids.every(isGone) && !existsSync(own));
  });

  test("restarts under --watch when its code or its data is edited, also after a mistake", async (t) => {
    const main = `${importGame} import { createRequire } from "node:module"; createRequire(import.meta.url)("./rules.json");`;
    const cwd = folder({ "main.mjs": main, "rules.json": {}, "scores.json": {} });
    const server = await host(t, { watch: true }, { cwd, command: ["node", "main.mjs"] });
    const client = await connect(t, server.url, { reconnection: true });
    let pid = await pidOf(client);

    writeFileSync(join(cwd, "scores.json"), '{"ada":1}');
    writeFileSync(join(cwd, "rules.json"), '{"lives":3}');
    pid = await movesFrom(client, pid);
    writeFileSync(join(cwd, "main.mjs"), "this is not JavaScript");
    await server.logged(/SyntaxError/);
    writeFileSync(join(cwd, "main.mjs"), main);
    await movesFrom(client, pid);
    assert.doesNotMatch(server.output.stderr, /scores\.json/);
  });

  test("restarts under --watch in the folder that has taken its own's place, and goes on watching there", async (t) => {
    const version = (name) => folder({ "name.txt": name, "main.mjs": `import { readFileSync } from "node:fs"; console.log("runs", readFileSync("name.txt", "utf8")); ${importGame}` });
    const [first, live] = [version("first"), join(folder(), "live")];
    symlinkSync(first, live);
    const server = await host(t, { watch: true }, { cwd: live, env: { PWD: live }, command: ["node", "main.mjs"] });
    await server.logged(/runs first/);

    const moved = version("moved");
    renameSync(first, join(folder(), "old"));
    renameSync(moved, first);
    await server.logged(/runs moved/);

    rmSync(first, { recursive: true });
    await server.logged(/the game's folder: .*live: no such file/);
    renameSync(version("restored"), first);
    await server.logged(/runs restored/);

    symlinkSync(version("linked"), `${live}.next`);
    renameSync(`${live}.next`, live);
    await server.logged(/runs linked/);
    writeFileSync(join(live, "main.mjs"), `console.log("runs edited"); ${importGame}`);
    await server.logged(/runs edited/);
  });

  const socketIO = `require(${JSON.stringify(join(ROOT, "node_modules/socket.io"))})`;
  for (const [name, code, message] of [
    ["ends at once", "", /has ended with exit status 0 before it attached socket\.io or listened/],
    ["ends before it listens", `${socketIO}(require("http").createServer()); process.exit(3)`, /status 3 after it loaded socket\.io, and before it listened/],
    ["throws", 'throw new Error("no config")', /no config[^]*has ended with exit status 1/],
    ["never loads socket.io", 'require("http").createServer().listen(0, "127.0.0.1")', /the game listens, but has not loaded socket\.io.*--start-timeout/],
    ["never listens", `${socketIO}(require("http").createServer()); setInterval(() => {}, 1000)`, /has loaded socket\.io, but its HTTP server has not called listen/],
  ]) {
    test(`that ${name} gets a clear error`, async () => {
      const server = start(binary(), [...SERVE, "--start-timeout=3s", "--", "node", "-e", code]);
      assert.deepEqual(await once(server.child, "close"), [1, null]);
      assert.match(server.output.stderr, message);
      assert.doesNotMatch(server.output.stderr, /restart in/);
      assert.equal(server.output.stdout, "");
    });
  }
});

test("a command that is missing, or has no -- before it, is refused", () => {
  assert.match(run(...SERVE, "--", "no-such-program").stderr, /the game's command: .*no-such-program.*not found/);
  assert.match(run(...SERVE, "node", "server.js").stderr, /a command to host after --/);
  assert.match(run(...SERVE, "--game=.", "--", "node", "server.js").stderr, /--game does not go with a command/);
});
