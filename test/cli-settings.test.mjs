// Settings and logs, as a running server has them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { gameFolder, yard } from "./support/game.mjs";
import { run, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

test("a server takes settings from all three sources, and logs JSON with no secret", async (t) => {
  const [key, adminToken, badToken] = ["k".repeat(32), "for-the-operator", "not-a-token"];
  const game = gameFolder({ "tilewire.toml": `data = "saves"\ntick-rate = 10\nsegment-size = 5\nlog-level = "error"\nadmin-token = "${adminToken}"` });
  const server = await serve({ game, data: undefined, "log-level": "debug" }, { env: { TILEWIRE_TICK_RATE: "30", TILEWIRE_JWT_KEY: key } });
  t.after(() => server.stop());

  await assert.rejects(connect({ url: server.url, WebSocket, token: badToken }).ready, /bad token/);
  const client = connect({ url: server.url, WebSocket });
  t.after(() => client.close());
  const token = await until(() => client.token);
  assert.deepEqual([client.tickRate, client.map.segmentSize, existsSync(join(game, "saves"))], [30, 5, true]);

  assert.equal(await server.stop(), 0);
  const { stdout, stderr } = server.output;
  assert.ok(stderr.trim().split("\n").map((line) => JSON.parse(line)).some(({ level }) => level === "debug"));
  assert.deepEqual([key, adminToken, badToken, token].filter((secret) => (stdout + stderr).includes(secret)), []);
});

test("a map is named in any letter case, and a character that exists is not refused for a wrong one", async (t) => {
  const game = gameFolder({ "maps/Meadow.tmj": yard(), "maps/Undercroft.tmj": yard(), "tilewire.toml": 'start-map = "YARD"' });
  const server = await serve({ game });
  t.after(() => server.stop());
  const enter = async (options) => {
    const client = connect({ url: server.url, WebSocket, ...options });
    t.after(() => client.close());
    await client.ready;
    return client;
  };
  assert.equal((await enter()).map.name, "yard");
  const first = await enter({ map: "undercroft" });
  assert.equal(first.map.name, "Undercroft");
  assert.equal((await enter({ map: "moon", token: await until(() => first.token) })).map.name, "Undercroft");
});

test("check exits with 1 on a fault, and still prints its list", () => {
  assert.equal(run("check", gameFolder()).status, 0);
  const { status, stdout, stderr } = run("check", "--json", gameFolder({ "maps/broken.tmj": "{" }));
  assert.deepEqual([status, JSON.parse(stdout)], [1, [{ map: "yard", width: 8, height: 5, blocked: 26 }]]);
  assert.match(stderr, /maps\/broken\.tmj: line 1/);
});
