// One node on SQLite, killed without warning.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { gameFolder, yard } from "./support/game.mjs";
import { startRelay } from "./support/relay.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const COINS = 40;
const chest = { type: "chest", x: 32, y: 16, width: 16, height: 16, properties: [{ name: "items", type: "string", value: `Coin*${COINS}` }] };
const game = () => gameFolder({ "maps/yard.tmj": yard([chest]), "resources.json": { items: { 1: { name: "Coin", stack: 1000 } } } });

const carried = (client) => client.inventory.get(1)?.count ?? 0;
const seen = (client, type) => [...client.entities.values()].filter((entity) => entity.type === type);

async function start(t, flags = {}) {
  const node = { flags: { game: game(), ...flags } };
  node.server = await serve(node.flags);
  t.after(() => node.server.stop());
  node.relay = await startRelay(t, node.server.url);
  node.restart = async (signal) => {
    const code = await node.server.stop(signal);
    node.server = await serve({ ...node.flags, data: node.server.data });
    node.relay.target = node.server.url;
    return code;
  };
  /** Resolves once the client has its private state too. */
  node.join = async (token) => {
    const client = connect({ url: node.relay.url, WebSocket, token });
    t.after(() => client.close());
    await client.ready;
    await refusal(client, () => client.use(9999));
    return client;
  };
  return node;
}

async function refusal(client, act) {
  let reason;
  const sequence = act();
  const stop = client.on("refused", (refused) => refused.sequence === sequence && (reason = refused.reason));
  return until(() => reason).finally(stop);
}

async function openChest(client) {
  client.use(seen(client, "usable")[0].id);
  await until(() => carried(client) === COINS);
}

test("what a player was told of survives kill -9, and the chest stays empty", async (t) => {
  const node = await start(t);
  const ada = await node.join();
  await openChest(ada);
  ada.drop(1, 3);
  await until(() => carried(ada) === COINS - 3);
  ada.close();
  await node.restart("SIGKILL");

  const back = await node.join(ada.token);
  assert.equal(carried(back), COINS - 3);
  assert.equal(seen(back, "item").length, 1);
  assert.equal(await refusal(back, () => back.use(seen(back, "usable")[0].id)), "cooldown");
  for (const file of readdirSync(node.server.data)) {
    assert.ok(!readFileSync(join(node.server.data, file)).includes(ada.token.slice(-20)), `${file} holds the token`);
  }
});

test("a clean stop keeps the latest position, and the client returns by itself", async (t) => {
  const node = await start(t);
  const ada = await node.join();
  ada.moveTo(2, 3);
  await until(() => ada.self.y === 3 && !ada.self.destination);
  const before = ada.map;
  assert.equal(await node.restart("SIGTERM"), 0);
  await until(() => ada.map !== before);
  assert.deepEqual([ada.self.x, ada.self.y], [2, 3]);
});

test("another instance has nothing in its chest", async (t) => {
  const node = await start(t, { "room-size": 1 });
  await openChest(await node.join());
  const late = await node.join();
  assert.equal(seen(late, "player").length, 1);
  assert.equal(await refusal(late, () => late.use(seen(late, "usable")[0].id)), "cooldown");
});

test("the coins add up after drops and pick-ups under disconnects and kills", async (t) => {
  let seed = 7;
  const random = (n) => (seed = (seed * 48271) % 0x7fffffff) % n;
  const node = await start(t);
  const players = await Promise.all(Array.from({ length: 5 }, () => node.join()));
  await openChest(players[0]);

  let receipts = 0;
  for (const player of players) player.on("belongings", () => receipts++);
  const acting = setInterval(() => {
    const player = players[random(players.length)];
    const items = seen(player, "item");
    if (items.length > 0 && random(2)) player.pickUp(items[random(items.length)].id);
    else if (carried(player) > 0) player.drop(1, 1 + random(carried(player)));
  }, 5);
  t.after(() => clearInterval(acting));
  const playOn = (target = receipts + 20 + random(20)) => until(() => receipts >= target && players.every(({ status }) => status === "playing"));
  for (let fault = 0; fault < 8; fault++) {
    await playOn();
    if (fault % 2) await node.restart("SIGKILL");
    else node.relay.cut();
  }
  await playOn();
  clearInterval(acting);
  for (const player of players) player.close();
  await node.restart("SIGKILL");

  const back = await Promise.all(players.map(({ token }) => node.join(token)));
  const [sweeper] = back;
  const total = () => back.reduce((sum, player) => sum + carried(player), 0);
  for (const item of seen(sweeper, "item")) sweeper.pickUp(item.id);
  await until(() => seen(sweeper, "item").length === 0);
  assert.equal(total(), COINS);
});
