// `serve --watch`, seen by a player.
import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { RESOURCES, yard } from "./support/game.mjs";
import { folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const TILESET = { name: "plain", image: "plain.png", tilewidth: 16, tileheight: 16, tilecount: 4, columns: 4 };
const template = (name) => ({ type: "template", object: { type: "item", name, width: 16, height: 16, properties: { item: name } } });

/** The yard with an item from a template at 2,1, tile 2 on 5,3, and walls added in the row y = 3. */
function map(...walls) {
  const map = { ...yard([{ template: "../art/thing.tj", x: 32, y: 16 }]), tilesets: [{ firstgid: 1, source: "../art/plain.tsj" }] };
  const [collision] = map.layers;
  map.layers.push({ ...collision, name: "ground", data: collision.data.map((_, i) => (i === 3 * map.width + 5 ? 2 : 0)) });
  for (const x of walls) collision.data[3 * map.width + x] = 1;
  return map;
}

const ART = { "plain.tsj": TILESET, "plain.png": "first", "thing.tj": template("Épée") };

/** The art is behind a link, as it is when games share it. */
async function watched(t) {
  const game = folder({ "maps/yard.tmj": map(), "resources.json": { items: { ...RESOURCES.items, 2: { name: "Gem" } } } });
  symlinkSync(folder(ART), join(game, "art"));
  const server = await serve({ game, watch: true, data: join(game, "data") });
  t.after(() => server.stop());
  async function enter(options) {
    const client = connect({ url: server.url, WebSocket, ...options });
    t.after(() => client.close());
    await client.ready;
    return client;
  }
  const write = (name, content) => {
    mkdirSync(dirname(join(game, name)), { recursive: true });
    writeFileSync(join(game, name), typeof content === "string" ? content : JSON.stringify(content));
  };
  /** Saves as Tiled does: to another name, and then over the file. */
  const save = (name, content) => {
    write(`${name}.Xq3Zt1`, content);
    renameSync(join(game, `${name}.Xq3Zt1`), join(game, name));
  };
  return { game, server, enter, write, save, client: await enter() };
}

const itemOf = (client) => [...client.entities.values()].find(({ type }) => type === "item");

test("a player sees each save, and keeps its connection, place and items", async (t) => {
  const { client, save, write } = await watched(t);
  client.pickUp((await until(() => itemOf(client))).id);
  client.moveTo(2, 2);
  await until(() => client.inventory.size === 1 && client.self.x === 2 && client.self.y === 2);
  const changes = [];
  client.on("status", (status) => changes.push(status));

  for (const [x, store] of [[2, save], [3, save], [4, write]]) {
    store("maps/yard.tmj", map(x));
    await until(() => client.map.isBlocked(x, 3) && client.inventory.size === 1);
    assert.deepEqual([client.self.x, client.self.y, client.map.isBlocked(x - 1, 3), itemOf(client)], [2, 2, false, undefined]);
  }
  assert.deepEqual(changes, []);
});

test("a tileset, a template and an image each reload their map", async (t) => {
  const { server, client, save } = await watched(t);
  save("art/plain.tsj", { ...TILESET, tiles: [{ id: 1, properties: [{ name: "collides", value: true }] }] });
  await until(() => client.map.isBlocked(5, 3));

  save("art/thing.tj", template("Gem"));
  await until(() => itemOf(client)?.resource === 2);

  for (const content of ["second", "the third"]) {
    const { image } = client.map.tilesets[0];
    save("art/plain.png", content);
    await until(() => client.map.tilesets[0].image !== image);
    assert.equal(await (await fetch(server.url + client.map.tilesets[0].image)).text(), content);
  }
});

test("a map in a new subfolder can be joined, edited and removed, and other rooms go on", async (t) => {
  const { game, server, client, enter, save } = await watched(t);
  const first = client.map;
  save("maps/caves/deep/pit.tmj", yard());
  await server.logged(/"reloaded","maps":\["pit"\]/);
  const miner = await enter({ map: "pit" });
  save("maps/caves/deep/pit.tmj", { ...yard(), tilewidth: 8 });
  await until(() => miner.map.tileSize[0] === 8);

  rmSync(join(game, "maps/caves"), { recursive: true });
  await server.logged(/the map \\"pit\\" is gone from the folder/);
  assert.equal(client.map, first);
});

test("a broken save is reported, and the last good map plays on", async (t) => {
  const { server, client, save } = await watched(t);
  const first = client.map;
  save("maps/yard.tmj", JSON.stringify(map(2)).slice(0, 100));
  await server.logged(/"error".*maps\/yard\.tmj: line 1, column 100: not valid JSON.*the last good maps play on/);
  client.moveTo(2, 3);
  await until(() => client.self.x === 2 && client.self.y === 3);
  assert.equal(client.map, first);

  save("maps/yard.tmj", map(2));
  await until(() => client.map.isBlocked(2, 3));
  assert.equal(client.map.isBlocked(client.self.x, client.self.y), false, "the player is moved out of the new wall");
});

test("the log says what needs a restart", async (t) => {
  const { server, client, save } = await watched(t);
  save("network.json", { game: { id: 9 } });
  await server.logged(/network\.json has changed; restart the server/);
  save("tilewire.toml", "room-size = 3");
  await server.logged(/tilewire\.toml has changed; restart the server/);
  save("maps/yard.tmj", map(2));
  await until(() => client.map.isBlocked(2, 3));

  save("resources.json", RESOURCES);
  await server.logged(/resources\.json has changed; restart the server to apply it\. Until then, no map is reloaded/);
  assert.equal(server.output.stderr.match(/network\.json has changed/g).length, 1);
});

test("the working directory is replaced whole, and its maps go on reloading", async (t) => {
  const version = (wall) => folder({
    "maps/yard.tmj": map(wall), "resources.json": RESOURCES,
    "art/plain.tsj": TILESET, "art/thing.tj": ART["thing.tj"], "art/plain.png": `with ${wall}`,
  });
  const game = version(2);
  const server = await serve({ game: ".", watch: true }, { cwd: game });
  t.after(() => server.stop());
  const client = connect({ url: server.url, WebSocket });
  t.after(() => client.close());
  await client.ready;

  const next = version(3);
  renameSync(game, join(folder(), "old"));
  renameSync(next, game);
  await until(() => client.map.isBlocked(3, 3));
  assert.equal(await (await fetch(new URL(client.map.tilesets[0].image, server.url))).text(), "with 3");
  writeFileSync(join(game, "maps/yard.tmj"), JSON.stringify(map(4)));
  await until(() => client.map.isBlocked(4, 3));
});
