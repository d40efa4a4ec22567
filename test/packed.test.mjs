// The packed form, from a real server to the JavaScript client, beside a client that gets JSON.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { SOCKETS } from "./support/client.mjs";
import { startCluster } from "./support/cluster.mjs";
import { dictionaries, gameFolder } from "./support/game.mjs";
import { startPostgres } from "./support/services.mjs";
import { TRANSPORTS, VERSIONS } from "./support/stock.mjs";
import { build, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const binary = build("./test/support/rules");

/** Joins, and keeps the client's whole mirror after each tick, and its events. */
async function join(t, options) {
  const client = Object.assign(connect(options), { mirrors: new Map(), heard: [] });
  t.after(() => client.close());
  client.on("update", (tick) => client.mirrors.set(tick, structuredClone(client.entities)));
  client.on("event", (event) => client.heard.push(event));
  await client.ready;
  return client;
}

/** Has one client walk round a corner and speak, and holds what it saw in each tick to what the other did. */
async function expectOneView(walker, watcher) {
  await until(() => watcher.entities.has(walker.self.id));
  walker.mirrors.clear();
  walker.moveTo(3, 3);
  await until(() => walker.self.x === 3 && walker.self.y === 3);
  walker.chat('é😀 "]');
  await until(() => [walker, watcher].every((client) => client.heard.some(({ source }) => source === walker.self.id)));
  const ticks = [...walker.mirrors.keys()].filter((tick) => watcher.mirrors.has(tick));
  assert.ok(ticks.length >= 6, `they share the ticks ${ticks}`);
  for (const tick of ticks) assert.deepEqual(walker.mirrors.get(tick), watcher.mirrors.get(tick));
  assert.deepEqual(walker.heard.at(-1), watcher.heard.findLast(({ source }) => source === walker.self.id));
  assert.deepEqual(walker.map.segmentAt(0, 0), watcher.map.segmentAt(0, 0));
  assert.deepEqual(walker.map.tilesets, watcher.map.tilesets);
}

/** Notes whether each game packet that a stock socket gets is packed. */
function formsOn(socket, dictionary) {
  const forms = new Set();
  for (const event of [dictionary.game.id, dictionary.game.gameMapInit]) {
    socket.on(event, (first) => forms.add(typeof first === "string" || Array.isArray(first) ? "packed" : "json"));
  }
  return forms;
}

for (const [which, { dictionary, flags }] of Object.entries(dictionaries())) {
  const cases = Object.keys(VERSIONS).flatMap((version) => ["polling", "WebSocket"].map((transport) => [version, transport]));
  test(`stock sockets get packed packets under ${which}`, { concurrency: true }, (t) => Promise.all(cases.map(([version, transport]) =>
    t.test(`${version} over ${transport}`, async (t) => {
      const server = await serve({ game: gameFolder(), latin1: true, ...flags }, { binary });
      t.after(() => server.stop());
      const [asking, plain] = [0, 1].map(() => SOCKETS[`socket.io-client ${version}`](server.url, { transports: TRANSPORTS[transport] }));
      const forms = [asking, plain].map(({ socket }) => formsOn(socket, dictionary));
      await expectOneView(...(await Promise.all([join(t, { ...asking, encoding: "packed" }), join(t, plain)])));
      assert.deepEqual(forms, [new Set(["packed"]), new Set(["json"])]);
    }))));
}

/** Makes JSON values, the same ones for a seed. */
function values(seed) {
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pick = (...from) => from[below(from.length)];
  const text = () => pick("", "0", "1", "011", "110", "1".repeat(64), "1".repeat(65), "12", 'a"]\\', "é😀", "__proto__", `t${below(50)}`);
  const several = (make) => Array.from({ length: below(6) }, make);
  return function value(depth) {
    return pick(
      () => Math.floor(2 ** (below(600) / 10)),
      () => (below(2e6) - 1e6) / 10 ** below(6),
      () => pick(true, false, null, 1e-7, 2 ** 53 - 1),
      text,
      ...(depth ? [
        () => Object.fromEntries(several(() => [text(), value(depth - 1)])),
        () => several(() => Array(pick(1, 1, 5)).fill(value(depth - 1))).flat(),
      ].flatMap((make) => [make, make]) : []),
    )();
  };
}

test("the client asks for it by itself, and any value of a game's comes through", async (t) => {
  const server = await serve({ game: gameFolder() }, { binary });
  t.after(() => server.stop());
  const frames = [];
  class Watched extends WebSocket {
    constructor(url) {
      super(url);
      this.on("message", (data) => frames.push(`${data}`));
    }
  }
  const client = await join(t, { url: server.url, WebSocket: Watched });
  const echoes = [];
  client.onMessage("echo", (value) => echoes.push(value));
  const value = values(1);
  for (let round = 0; round < 10; round++) {
    const sent = Array.from({ length: 20 }, () => value(3));
    client.send("echo", sent);
    assert.deepEqual(await until(() => echoes[round]), sent);
  }
  assert.deepEqual(frames.filter((frame) => /^42\[[02],\{/.test(frame)), []);
  assert.ok(frames.some((frame) => frame.startsWith('42[2,["{')));
});

test("both forms share a room across nodes", async (t) => {
  const postgres = await startPostgres({ args: ["-F"] });
  after(() => postgres.stop());
  const cluster = await startCluster(t, postgres, 1, { game: gameFolder(), binary });
  const near = await join(t, { url: cluster.nodes[0].url, WebSocket, encoding: "json" });
  const { url } = await cluster.add();
  const { socket } = SOCKETS["socket.io-client 4.8"](url, { auth: { encoding: "packed" } });
  const forms = formsOn(socket, dictionaries()["the default dictionary"].dictionary);
  await expectOneView(await join(t, { socket }), near);
  await expectOneView(await join(t, { url, WebSocket, encoding: "json" }), near);
  assert.deepEqual(forms, new Set(["packed"]));
});
