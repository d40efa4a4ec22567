// The contract of examples/four-in-a-row, which also tests room types with real clients, nodes and databases.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { io } from "socket.io-client";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { startCluster } from "./support/cluster.mjs";
import { connect } from "./support/server-process.mjs";
import { startPostgres } from "./support/services.mjs";
import { ROOT, build, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const binary = build("./examples/four-in-a-row");
const postgres = await startPostgres();
after(() => postgres.stop());

async function alone(t, flags) {
  const server = await serve({ "client-script": ROOT, ...flags }, { binary });
  t.after(() => server.stop("SIGKILL"));
  return server;
}

const together = (t, size) => startCluster(t, postgres, size, { game: undefined, binary });
const player = (t, { url }, secret, options) => connect(t, io, url, { auth: { player: secret }, ...options });

/** Seats two players, each through its own server. */
async function table(t, code, servers) {
  const players = [];
  for (const [side, server] of servers.entries()) {
    players.push(player(t, server, `${code}${side}`, { transports: side ? ["polling"] : ["websocket"] }));
    players.moves = (await players[side].emitWithAck("join", code)).moves;
  }
  return players;
}

/** Plays columns that neither win nor fill one, and checks each answer. */
async function playOn(players, count) {
  for (const end = players.moves.length + count; players.moves.length < end;) {
    const turn = players.moves.length;
    players.moves.push(turn % 7);
    assert.deepEqual(await players[turn % 2].emitWithAck("drop", turn % 7), { moves: players.moves });
  }
}

test("the rules", async (t) => {
  const server = await alone(t);
  const lastMoveIsRefused = [
    ["the game is over", 0, 1, 0, 1, 0, 1, 0, 2],
    ["the game is over", 0, 0, 1, 1, 3, 3, 2, 2],
    ["the game is over", 0, 1, 1, 2, 3, 2, 2, 3, 6, 3, 3, 0],
    ["the game is over", 6, 5, 5, 4, 3, 4, 4, 3, 0, 3, 3, 0],
    ["that column is full", 2, 2, 2, 2, 2, 2, 2],
    ...[7, -1, null].map((column) => ["a column is a number from 0 to 6", column]),
    ...["3", 1.5, {}].map((column) => ["invalid arguments", column]),
  ];
  for (const [game, [error, ...columns]] of lastMoveIsRefused.entries()) {
    const players = await table(t, `game ${game}`, [server, server]);
    for (const [turn, column] of columns.entries()) {
      const want = turn < columns.length - 1 ? { moves: columns.slice(0, turn + 1) } : { error };
      assert.deepEqual(await players[turn % 2].emitWithAck("drop", column), want);
    }
  }
  const [first, second] = await table(t, "t", [server, server]);
  const third = player(t, server, "third");
  assert.deepEqual(await second.emitWithAck("drop", 0), { error: "it is not your turn" });
  assert.deepEqual(await third.emitWithAck("drop", 0), { error: "not in a room" });
  assert.deepEqual(await first.emitWithAck("join", "another"), { moves: [] });
  assert.deepEqual(await third.emitWithAck("join", "t"), { error: "the room is full" });
  assert.deepEqual(await third.emitWithAck("join", 5), { error: "invalid arguments" });
  assert.deepEqual(await first.emitWithAck("join", "t"), { moves: [] });
  first.disconnect().connect();
  assert.deepEqual(await first.emitWithAck("drop", 6), { moves: [6] });
  assert.match((await player(t, server, "").next("(connect_error)"))[0].message, /auth must be/);
});

test("on SQLite, a killed node's successor has every acknowledged move", async (t) => {
  const first = await alone(t);
  await playOn(await table(t, "t", [first, first]), 5);
  await first.stop("SIGKILL");
  const second = await alone(t, { data: first.data });
  const players = await table(t, "t", [second, second]);
  assert.deepEqual(players.moves, [0, 1, 2, 3, 4]);
  await playOn(players, 2);
  assert.equal(await second.stop(), 0);
});

test("with every node killed in mid-play, a new one has every acknowledged move", async (t) => {
  const cluster = await together(t, 2);
  const games = await Promise.all(Array.from({ length: 10 }, (_, i) => table(t, `t${i}`, i % 2 ? cluster.nodes : cluster.nodes.toReversed())));
  await Promise.all(games.map((players) => playOn(players, 3)));
  const acknowledged = games.map(() => 3);
  await Promise.any(games.map((players, i) => playOn(players, 1).then(() => acknowledged[i]++)));
  await Promise.all(cluster.nodes.map((node) => node.stop("SIGKILL")));

  const heir = await cluster.add();
  await Promise.all(games.map(async (_, i) => {
    const players = await table(t, `t${i}`, [heir, heir]);
    assert.deepEqual(players.moves, [0, 1, 2, 3].slice(0, Math.max(acknowledged[i], players.moves.length)));
    await playOn(players, 2);
  }));
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`players of another node play through a ${signal} to their table's`, async (t) => {
    const { nodes: [doomed, other] } = await together(t, 2);
    await player(t, doomed, "t0").emitWithAck("join", "t"); // a room opens where its first player is
    const players = await table(t, "t", [other, other]);
    await playOn(players, 2);
    assert.deepEqual([await doomed.metric("rooms"), await other.metric("rooms")], [1, 0]);
    await Promise.all([playOn(players, 8), doomed.stop(signal)]);
    await playOn(players, 2);
  });
}

test("two people play on the page, and one comes back", async (t) => {
  const [server, browser] = await Promise.all([alone(t), launchChromium()]);
  const [red, yellow] = await Promise.all([0, 1].map(async () => (await openWindow(t, browser)).newPage()));
  t.after(() => browser.close());
  const says = (page, text) => until(async () => (await page.textContent("#status")) === text);
  await red.goto(server.url);
  await says(red, "You are red. It is your turn.");
  await yellow.goto(red.url());
  for (const [turn, column] of [4, 5, 4, 5, 4, 3, 4].entries()) {
    const page = turn % 2 ? yellow : red;
    if (turn === 3) await page.reload();
    await says(page, `You are ${turn % 2 ? "yellow" : "red"}. It is your turn.`);
    await page.getByLabel(`Column ${column}`).click();
  }
  await Promise.all([says(red, "You won!"), says(yellow, "You lost.")]);
  assert.deepEqual([await yellow.locator(".red").count(), await yellow.locator(".yellow").count()], [4, 3]);
});
