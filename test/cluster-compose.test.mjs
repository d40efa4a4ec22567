// Builds the repository's Dockerfile, and runs its docker-compose.yml in namespaces.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";
import { SPAWN, play, realm, roundTrip } from "./support/realm.mjs";
import { WARM_BUILD, rehearse, spreadOver } from "./support/rehearsal.mjs";
import { StockPlayer, TRANSPORTS, VERSIONS } from "./support/stock.mjs";
import { ROOT, folder } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

function up(t, game, services) {
  chmodSync(game, 0o755); // for the image's user
  return rehearse(t, ROOT, { services, env: { GAME: game, COMPOSE_DISABLE_ENV_FILE: "true" }, buildArgs: { ...WARM_BUILD, BUILD_IMAGE: WARM_BUILD.GO_IMAGE } });
}

test("the compose file's cluster", async (t) => {
  const project = await up(t, realm());
  const { urls: [url, ...others], containers: { node: nodes, postgres: [database] } } = project;
  assert.deepEqual(others, []);
  await t.test("spreads clients over three nodes", () => spreadOver(project, 3));

  async function playStock(t, version, transports) {
    const player = new StockPlayer(t, url, { version, transports, credentials: { map: "town" } });
    await player.join();
    await player.walkTo(SPAWN.x + 3, SPAWN.y + 1);
    await until(() => player.socket.io.engine.transport.name === transports.at(-1));
    await player.walkTo(SPAWN.x + 1, SPAWN.y);
    assert.deepEqual([player.disconnected, player.turnedAway], [undefined, undefined]);
    return player;
  }
  for (const [name, transports] of Object.entries(TRANSPORTS)) {
    await t.test(`plays over ${name} with every client`, (t) => Promise.all(Object.keys(VERSIONS).map((version) => playStock(t, version, transports))));
  }

  await t.test("serves a polling client while no node is ready", async (t) => {
    const isReady = (node) => node.exec("wget", "-q", "-O", "-", "http://127.0.0.1:3000/readyz").then(() => true, () => false);
    const player = await playStock(t, "4.8", ["polling"]);
    await database.stop();
    await until(async () => !(await Promise.all(nodes.map(isReady))).includes(true));
    await player.walkTo(SPAWN.x + 20, SPAWN.y); // longer than the proxy takes to notice
    await database.start();
    await until(async () => !(await Promise.all(nodes.map(isReady))).includes(false));
    assert.equal(player.disconnected, undefined);
  });

  await t.test("finds a new node, and keeps its players when the others stop", async (t) => {
    const players = await Promise.all([1, 2, 3].map(() => play(t, url)));
    const old = [...nodes];
    await project.addReplica("node");
    await spreadOver(project, 4);
    for (const node of old) assert.equal(await node.stop(), 0);
    await Promise.all(players.map(roundTrip));
  });
});

test("the single profile runs one process of a game's own main", async (t) => {
  const { urls: [url], containers } = await up(t, folder({ "public/index.html": "a ported game" }), ["single"]);
  assert.deepEqual(Object.values(containers).map((replicas) => replicas.length), [1]);
  assert.equal(await (await fetch(url)).text(), "a ported game");
});
