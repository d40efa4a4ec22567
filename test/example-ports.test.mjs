// Each ported game, driven by the client library that its page uses.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import io48 from "socket.io-client";
import io17 from "socket.io-client-1";
import io20 from "socket.io-client-2.0";
import io23 from "socket.io-client-2.3";
import io44 from "socket.io-client-4.4";
import { startCluster } from "./support/cluster.mjs";
import { connect, serve } from "./support/server-process.mjs";
import { startPostgres } from "./support/services.mjs";
import { ROOT, build, folder, serve as serveRooms } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const timeout = 300_000;

const postgres = await startPostgres();
after(() => postgres.stop());

const onRooms = { "io-game": build("./examples/io-game"), bomber: build("./examples/bomber") };

/** Makes up a game folder, with `library` installed as its socket.io-client. */
function checkout(library, files) {
  const game = folder(files);
  mkdirSync(path.join(game, "node_modules"));
  symlinkSync(path.join(ROOT, "node_modules", library), path.join(game, "node_modules", "socket.io-client"));
  return game;
}

async function start(t, name, library, files) {
  const game = checkout(library, files);
  const binary = onRooms[name];
  const server = await (binary ? serveRooms({ game }, { binary }) : serve(build(`./examples/${name}`), ["-listen", "localhost:0", "-client", game]));
  t.after(() => server.stop("SIGKILL"));
  const get = async (route) => (await fetch(server.url + route)).text();
  assert.equal(await get("/"), "the page");
  return { url: server.url, get };
}

const startTwoNodes = (t, name, library, files) => startCluster(t, postgres, 2, { binary: onRooms[name], game: checkout(library, files) });

/** Returns the node that runs the one room of a type, and then the other node. */
async function nodesOf({ database, nodes }, type) {
  const [room] = await database.rows(`SELECT node FROM named_rooms WHERE type = '${type}'`);
  return nodes[0].id === room.node ? nodes : nodes.toReversed();
}

/** Skips a client's events of a name until one has the wanted argument, and returns that. */
async function skipTo(socket, name, wanted) {
  for (;;) {
    const [argument] = await socket.next(name);
    if (wanted(argument)) return argument;
  }
}

const bundle = (library) => readFileSync(path.join(ROOT, "node_modules", library, "dist", "socket.io.js"), "utf8");

test("basic-mmo with client 1.7", { timeout }, async (t) => {
  const { url, get } = await start(t, "basic-mmo", "socket.io-client-1", { "index.html": "the page" });
  assert.equal(await get("/socket.io/socket.io.js"), bundle("socket.io-client-1"));
  const [ada, bob] = [connect(t, io17, url), connect(t, io17, url)];
  await bob.next("(connect)");
  ada.emit("newplayer");
  const [[first]] = await ada.next("allplayers");
  assert.equal(first.id, 0);
  bob.emit("newplayer");
  const [second] = await ada.next("newplayer");
  assert.deepEqual(await bob.next("allplayers"), [[first, second]]);

  ada.emit("click", { x: 0, y: 12.5 });
  for (const socket of [ada, bob]) assert.deepEqual(await socket.next("move"), [{ id: 0, x: 0, y: 12.5 }]);
  ada.close();
  assert.deepEqual(await bob.next("remove"), [0]);
});

test("star-collector with client 2.3", { timeout }, async (t) => {
  const { url } = await start(t, "star-collector", "socket.io-client-2.3", { "public/index.html": "the page" });
  const ada = connect(t, io23, url);
  assert.deepEqual(await ada.next("scoreUpdate"), [{ blue: 0, red: 0 }]);
  assert.deepEqual(ada.names, ["currentPlayers", "starLocation", "scoreUpdate"]);
  const bob = connect(t, io23, url);
  const [ships] = await bob.next("currentPlayers");
  const { id } = bob;
  assert.deepEqual(Object.keys(ships).sort(), [ada.id, id].sort());
  assert.deepEqual(await ada.next("newPlayer"), [ships[id]]);

  bob.emit("playerMovement", { x: 1, y: 2, rotation: 0.5 });
  assert.deepEqual(await ada.next("playerMoved"), [{ x: 1, y: 2, rotation: 0.5, playerId: id, team: ships[id].team }]);
  bob.emit("starCollected");
  assert.deepEqual(await ada.next("scoreUpdate"), [{ blue: 0, red: 0, [ships[id].team]: 10 }]);
  bob.close();
  assert.deepEqual(await ada.next("disconnect"), [id]);
  assert.ok(ada.connected);
});

const IO_GAME = { "dist/index.html": "the page", "public/assets/ship.svg": "a ship" };

test("io-game with client 4.4", { timeout }, async (t) => {
  const { url, get } = await start(t, "io-game", "socket.io-client-4.4", IO_GAME);
  assert.equal(await get("/assets/ship.svg"), "a ship");
  const [ada, bob] = [connect(t, io44, url), connect(t, io44, url)];
  const untilUpdate = (wanted) => skipTo(ada, "update", wanted);
  ada.emit("join_game", 'Ada "🚀"');
  const alone = await untilUpdate((update) => update.bullets.length > 0);
  assert.deepEqual(Object.keys(alone), ["t", "me", "others", "bullets", "leaderboard"]);
  assert.deepEqual(Object.keys(alone.bullets[0]), ["id", "x", "y"]);
  assert.deepEqual([alone.me.id, alone.me.hp, alone.others, alone.leaderboard[0].username], [ada.id, 100, [], 'Ada "🚀"']);

  // Flying to the same corner brings them into sight. Whoever is shot down returns.
  const fly = (socket, name) => socket.emit("join_game", name).emit("input", -0.75);
  for (const [socket, name] of [[ada, "Ada"], [bob, "Bob"]]) fly(socket, name).on("dead", () => fly(socket, name));
  const together = await untilUpdate((update) => update.others[0]?.direction === -0.75);
  assert.equal(together.others[0].id, bob.id);
  bob.close();
  await untilUpdate((update) => update.leaderboard.length === 1);
});

test("io-game across two nodes, and through a stop of the arena's", { timeout }, async (t) => {
  const cluster = await startTwoNodes(t, "io-game", "socket.io-client-4.4", IO_GAME);
  const pilots = new Map(cluster.nodes.map((node) => [node, connect(t, io44, node.url)]));
  for (const socket of pilots.values()) socket.emit("join_game", "pilot");
  for (const socket of pilots.values()) await skipTo(socket, "update", ({ leaderboard }) => leaderboard.length === 2);

  const [owner, other] = await nodesOf(cluster, "arena");
  const survivor = pilots.get(other);
  pilots.get(owner).emit("input", -1); // away from the survivor
  const before = await skipTo(survivor.emit("input", 1), "update", ({ me }) => me.direction === 1);
  assert.equal(await owner.stop(), 0);
  const moved = await skipTo(survivor.emit("input", 2), "update", ({ me }) => me.direction === 2);
  assert.equal(moved.me.id, before.me.id);
  await skipTo(survivor, "update", ({ leaderboard }) => leaderboard.length === 1);
  assert.ok(survivor.connected && !survivor.names.includes("dead"));
});

const YARD = {
  width: 5,
  data: [4, 4, 4, 4, 4, 4, 6, 5, 6, 4, 4, 4, 4, 4, 4],
  properties: { max_players: 2, wall: 4, balk: 5, spawns: [{ col: 1, row: 1 }, { col: 3, row: 1 }] },
};
const bomberFiles = (layer) => ({ "client/index.html": "the page", "client/maps/yard.json": { tilewidth: 35, layers: [layer] } });

test("bomber with client 2.0", { timeout }, async (t) => {
  const { url, get } = await start(t, "bomber", "socket.io-client-2.0", bomberFiles(YARD));
  assert.equal(await get("/socket.io/socket.io.js"), bundle("socket.io-client-2.0"));
  const [ada, bob] = [connect(t, io20, url), connect(t, io20, url)];
  assert.deepEqual(await bob.ask("enter lobby"), [[]]);
  const [which] = await ada.ask("create game", "yard");
  await ada.emit("enter pending game", which).next("update game");
  assert.equal((await bob.next("display pending games"))[0][0].id, which.game_id);
  await bob.emit("enter pending game", which).next("update game");
  assert.deepEqual(await bob.next("display pending games"), [[]]);
  assert.deepEqual(await bob.ask("enter lobby"), [[]], "a full match is not offered");

  ada.emit("start game");
  const [{ players, map_name }] = await bob.next("launch game");
  assert.deepEqual([map_name, players[ada.id].spawn.x + players[bob.id].spawn.x], ["yard", 4 * 35]);
  ada.emit("update player position", { x: 40, y: 35 });
  assert.deepEqual(await bob.next("move player"), [{ player_id: ada.id, x: 40, y: 35 }]);

  ada.emit("create bomb", { col: 1, row: 1 });
  ada.emit("player died", { col: 1, row: 1 });
  const [bomb] = await bob.next("show bomb");
  assert.deepEqual(await bob.next("show bones"), [{ player_id: ada.id, col: 1, row: 1 }]);
  const [{ bomb_id, blastedCells }] = await bob.next("detonate bomb");
  assert.equal(bomb_id, bomb.bomb_id);
  assert.deepEqual(blastedCells.filter((cell) => cell.destroyed).map((cell) => [cell.col, cell.row, cell.type]), [[2, 1, "explosion_right"]]);
  assert.equal(await skipTo(ada, "player win", Boolean), players[bob.id].skin);

  ada.emit("leave game");
  assert.deepEqual(await ada.ask("enter lobby"), [[]], "a player returns to the lobby");
});

test("bomber across two nodes, and through a stop of the match's", { timeout }, async (t) => {
  const spawns = [...YARD.properties.spawns, { col: 1, row: 1 }, { col: 3, row: 1 }];
  const cluster = await startTwoNodes(t, "bomber", "socket.io-client-2.0", bomberFiles({ ...YARD, properties: { ...YARD.properties, max_players: 4, spawns } }));
  const pairs = new Map(cluster.nodes.map((node) => [node, [connect(t, io20, node.url), connect(t, io20, node.url)]]));
  const [creator, ...guests] = [...pairs.values()].flat();
  for (const socket of guests) await socket.ask("enter lobby");
  const [which] = await creator.ask("create game", "yard");
  creator.emit("enter pending game", which);
  const offers = await Promise.all(guests.map((socket) => socket.next("display pending games")));
  for (const [i, socket] of guests.entries()) socket.emit("leave lobby").emit("enter pending game", { game_id: offers[i][0][0].id });
  await skipTo(creator, "update game", ({ current_game }) => Object.keys(current_game.players).length === 4);
  creator.emit("start game");

  const [owner, other] = await nodesOf(cluster, "match");
  const [ada, bob] = pairs.get(other);
  const lost = pairs.get(owner).map(({ id }) => id);
  await ada.next("launch game");
  const [{ bomb_id }] = await ada.emit("create bomb", { col: 1, row: 1 }).next("show bomb");
  assert.equal(await owner.stop(), 0);
  ada.emit("update player position", { x: 40, y: 35 });
  assert.deepEqual(await bob.next("move player"), [{ player_id: ada.id, x: 40, y: 35 }]);
  const blast = await skipTo(bob, "detonate bomb", (bomb) => bomb.bomb_id === bomb_id);
  assert.deepEqual(blast.blastedCells.filter((cell) => cell.destroyed).map(({ col, row }) => [col, row]), [[2, 1]]);
  const gone = [...(await bob.next("player disconnect")), ...(await bob.next("player disconnect"))];
  assert.deepEqual(gone.map(({ player_id }) => player_id).sort(), lost.sort());
});

test("delta-rows with the client of the porting guide", { timeout }, async (t) => {
  const [, guide] = readFileSync(path.join(ROOT, "docs/porting.md"), "utf8").match(/^```js\n(const FIELDS.*?)^```/ms);
  const mirror = new Function("socket", `${guide}; return ships;`);
  const server = await serve(build("./examples/delta-rows"), ["-listen", "localhost:0"]);
  t.after(() => server.stop("SIGKILL"));
  const ada = connect(t, io48, server.url, { query: { name: "Ada" } });
  assert.deepEqual([await ada.next("ships"), await ada.next("ships")], [[{}], [{ rows: [[1, "001", "Ada"]] }]]);
  ada.emit("move", 1.26, 0);
  assert.deepEqual(await ada.next("ships"), [{ rows: [[1, "1", 1.3]] }]);

  const ships = mirror(connect(t, io48, server.url, { query: { name: "Bob" } }));
  ada.emit("move", 1.26, -4);
  await until(() => ships.size === 2 && ships.get(1).y);
  assert.deepEqual([...ships.values()], [{ x: 1.3, y: -4, name: "Ada" }, { x: 0, y: 0, name: "Bob" }]);
  ada.close();
  await until(() => !ships.has(1));
});
