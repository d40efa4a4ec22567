// A release's command lines, settings, routes, metrics and JavaScript client still work.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join as joinPath, resolve } from "node:path";
import { test } from "node:test";
import { io } from "socket.io-client";
import { join } from "./release/play.mjs";
import { releases } from "./release/releases.mjs";
import { commandLine, describeServer } from "./release/surface.mjs";
import { SPAWN, WALL, gameFolder } from "./support/game.mjs";
import { build, folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const binary = resolve(process.env.TILEWIRE_BINARY ?? build("./cmd/tilewire"));

/** Values for the settings whose default is none, and that do not take just any text. */
const SAMPLES = {
  "collision-tiles": [4, 5], origins: ["https://game.example"], "trusted-proxies": ["127.0.0.1"], watch: false, latin1: true,
  "collision-shapes": true, "unique-names": true,
  database: "postgres://127.0.0.1/game", redis: "redis://127.0.0.1", admin: "off", advertise: "127.0.0.1:3000",
};

for (const release of releases) {
  const stored = readFileSync(release.path("surface.txt"), "utf8").trim().split("\n");
  const linesOf = (...kinds) => stored.filter((line) => kinds.includes(line.split(" ")[0]));
  const assertAllIn = (today, lines) => {
    assert.notEqual(lines.length, 0);
    assert.deepEqual(lines.filter((line) => !today.includes(line)), [], "these lines of surface.txt no longer hold");
  };

  test(`the commands, flags and defaults of ${release.name} hold`, () => {
    assertAllIn(commandLine(binary), linesOf("command", "flag", "default"));
  });

  test(`the routes and metrics of ${release.name} hold`, async () => {
    assertAllIn(await describeServer(binary, release), linesOf("route", "metric", "series"));
  });

  // `check` reads the settings as `serve` does, and uses no address or database in them.
  test(`the variables and the settings file's keys of ${release.name} are read`, () => {
    const game = gameFolder();
    const files = { game, network: joinPath(folder({ "n.json": {} }), "n.json"), settings: joinPath(folder({ "s.toml": "" }), "s.toml") };
    const sample = (name) => {
      const usual = stored.find((line) => line.startsWith(`default serve --${name} `)).split(" ")[3];
      return SAMPLES[name] ?? files[name] ?? (usual === "(none)" ? "yard" : /^(\d+|true)$/.test(usual) ? JSON.parse(usual) : usual);
    };
    const check = (env, ...flags) => spawnSync(binary, ["check", game, ...flags], { env: { ...process.env, ...env }, encoding: "utf8" });
    const checkFile = (text) => check({}, "--settings", joinPath(folder({ "s.toml": text }), "s.toml"));
    const names = (kind) => linesOf(kind).map((line) => line.split(" ")[1]);

    const variables = names("variable").map((variable) => [variable, String(sample(variable.slice("TILEWIRE_".length).toLowerCase().replaceAll("_", "-")))]);
    const keys = names("key").map((key) => `${key} = ${JSON.stringify(sample(key))}\n`);
    for (const { status, stderr } of [check(Object.fromEntries(variables)), checkFile(keys.join(""))]) assert.equal(status, 0, stderr);
    // That proves something only while a name that is not read is an error.
    for (const { status } of [check({ TILEWIRE_NO_SUCH_SETTING: "1" }), checkFile("no-such-setting = 1")]) assert.equal(status, 1);
  });

  test(`the client of ${release.name} joins, walks and comes back`, async (t) => {
    const server = await serve({ game: gameFolder() }, { binary });
    t.after(() => server.stop());
    const enter = async (options) => {
      const player = await join(release, options);
      t.after(() => player.client.close());
      return player;
    };
    const ada = await enter({ url: server.url, name: "Ada" });
    const bo = await enter({ socket: io(server.url, { transports: ["polling"] }), name: "Bo" });
    assert.deepEqual([ada.client.map.name, ada.client.self.x, ada.client.self.y], ["yard", SPAWN.x, SPAWN.y]);
    assert.equal(ada.client.resources.items[1].name, "Épée");
    assert.ok(ada.client.map.isBlocked(WALL.x, WALL.y) && !ada.client.map.isBlocked(SPAWN.x, SPAWN.y));

    await Promise.all([ada.walkTo(4, 1), bo.walkTo(1, 3)]);
    await until(() => bo.at("player", 4, 1)?.name === "Ada" && ada.at("player", 1, 3)?.name === "Bo");
    ada.client.moveTo(WALL.x, WALL.y);
    assert.equal(await ada.refusal(), "blocked");

    const replaced = new Promise((resolve) => ada.client.on("close", resolve));
    const { self } = (await enter({ url: server.url, token: ada.client.token })).client;
    assert.deepEqual([self.name, self.x, self.y, await replaced], ["Ada", 4, 1, "replaced"]);
  });
}
