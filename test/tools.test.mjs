// The commands bench and replay, on a server that records.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dictionaries, gameFolder } from "./support/game.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { folder, run, serve } from "./support/tilewire.mjs";

for (const [title, { flags }] of Object.entries(dictionaries())) {
  test(`bench plays with ${title}`, async (t) => {
    const server = await serve(flags);
    t.after(() => server.stop());
    const { status, stdout, stderr } = run("bench", server.url, "--players=6", "--duration=3s", "--every=200ms", "--map=brookvale,GreenWood", "--json");
    assert.equal(status, 0, stdout + stderr);
    const report = JSON.parse(stdout);
    assert.deepEqual([report.joined, report.playing, report.errors], [6, 6, {}]);
    assert.ok(report.bytesPerPlayerSecond > 0 && report.inputs > report.refused && report.ackMs.p99 > 0, stdout);
    assert.match(stderr, /of 6 playing/);
  });
}

test("bench counts the bots that fail, by cause", async (t) => {
  const server = await serve();
  t.after(() => server.stop());
  const { status, stdout } = run("bench", server.url, "--players=4", "--map=moon,moon,moon,Grotto");
  assert.equal(status, 1);
  assert.match(stdout, /joined +0 of 4[^]* 3 {2}the server refused: "unknown map"/);
  assert.match(stdout, / 1 {2}asked for the map "Grotto" and started on "brookvale".*entrance/);
  assert.match(run("bench", "localhost:3000").stderr, /not a URL such as/);
});

test("replay confirms a recording, prints a tick's state, and names the first tick that differs", async (t) => {
  const record = folder();
  const server = await serve({ game: gameFolder(), record });
  const ada = await new StockPlayer(t, server.url, { credentials: { name: "Ada" } }).join();
  await ada.walkTo(2, 3);
  assert.equal(await server.stop(), 0);
  const [file, ...others] = readdirSync(record).map((name) => join(record, name));
  assert.deepEqual(others, []);
  const text = readFileSync(file, "utf8");
  assert.ok(!text.includes(ada.token));

  const last = text.split("\n").length - 2;
  assert.deepEqual(run("replay", file), { status: 0, stdout: `yard#1: ticks 0 to ${last} are as recorded\n`, stderr: "" });
  const [character] = JSON.parse(run("replay", file, `--tick=${last}`).stdout).characters;
  assert.deepEqual([character.traits.name, character.place.tile], ["Ada", { X: 2, Y: 3 }]);
  assert.match(run("replay", file, "--tick=99999").stderr, new RegExp(`holds ticks 0 to ${last}, and not 99999`));

  writeFileSync(file, text.replace("[2,3]", "[1,3]"));
  const changed = text.split("\n").findIndex((line) => line.includes("[2,3]"));
  const { status, stderr } = run("replay", file);
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`tick ${changed} is the first that differs`));
});
