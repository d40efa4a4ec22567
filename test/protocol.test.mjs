// The built server, driven by stock Socket.IO clients.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { RESOURCES, SPAWN, WALL, WALLED_IN, dictionaries, gameFolder } from "./support/game.mjs";
import { StockPlayer, TRANSPORTS, VERSIONS } from "./support/stock.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const withoutComment = (dictionary) => ({ ...dictionary, __comment: undefined });

for (const [title, { dictionary, flags }] of Object.entries(dictionaries())) {
  describe(`with ${title}`, { concurrency: true }, () => {
    let server;
    // On a busy machine this process lags, and would be skipped past the rows and refusals that it counts.
    before(async () => (server = await serve({ game: gameFolder(), "max-lag": "1m", ...flags })));
    after(() => server?.stop());

    for (const version of Object.keys(VERSIONS)) {
      for (const [transport, transports] of Object.entries(TRANSPORTS)) {
        describe(`socket.io-client ${version} over ${transport}`, { concurrency: true }, () => {
          const connect = (t, credentials) => new StockPlayer(t, server.url, { version, transports, credentials });

          async function join(t, credentials, how) {
            const player = await connect(t, credentials).join(how);
            await until(() => player.socket.io.engine.transport.name === transports.at(-1));
            return player;
          }

          for (const [way, acks] of [["events", false], ["acknowledgements", true]]) {
            test(`joins by ${way}`, async (t) => {
              const { mapInit, handshakeResources } = dictionary;
              const player = await join(t, { name: "Ada" }, { acks });
              assert.deepEqual(withoutComment(player.dictionary), withoutComment(dictionary));
              assert.deepEqual(["tickRate", "items"].map((key) => player.resources[handshakeResources[key]]), [20, RESOURCES.items]);
              assert.deepEqual([mapInit.map, mapInit.width, mapInit.height].map((key) => player.init[key]), ["yard", 8, 5]);
              const { x, y, type, name } = player.self;
              assert.deepEqual({ x, y, type, name }, { ...SPAWN, type: "player", name: "Ada" });
            });
          }

          test("is seen by name, walking round a wall a tile at a time", async (t) => {
            const name = "Zoë 雪 🐉";
            const [walker, watcher] = await Promise.all([join(t, { name }), join(t, { name: "Åsa" })]);
            const { id } = walker.self;
            await until(() => watcher.entities.has(id) && walker.entities.has(watcher.self.id));
            assert.equal(watcher.entities.get(id).name, name);
            assert.equal(walker.entities.get(watcher.self.id).name, "Åsa");

            await walker.walkTo(4, 1);
            await until(() => watcher.entities.get(id).x === 4 && watcher.entities.get(id).y === 1);
            const [, ...later] = watcher.rows.filter((row) => row.id === id);
            assert.deepEqual(later.flatMap((row) => row.x ?? []), [2, 3, 4]);
            assert.deepEqual(later.flatMap((row) => row.y ?? []), [2, 1]);
            assert.ok(later.every((row) => !("name" in row)), "later rows hold only what changed");
          });

          test("is refused the impossible, with a reason, and stays", async (t) => {
            const player = await join(t);
            const expected = [
              [player.send("moveTo", [WALL.x, WALL.y]), "blocked"],
              [player.send("moveTo", [WALLED_IN.x, WALLED_IN.y]), "unreachable"],
              [player.send("moveTo", [99, -1]), "out-of-range"],
              [player.send("moveTo", "north"), "invalid"],
              [player.send("equip", 1), "invalid"],
            ];
            await until(() => player.refused.length >= expected.length);
            assert.deepEqual(player.refused, expected);
            await player.walkTo(2, 1);
            assert.equal(player.handled, expected.length + 1);
          });

          test("loses its own connection, and no other, for a malformed frame", async (t) => {
            const [culprit, bystander] = await Promise.all([join(t), join(t)]);
            culprit.socket.io.engine.write('2[3,{"unfinished');
            await until(() => culprit.disconnected);
            await bystander.walkTo(2, 1);
            assert.equal(bystander.disconnected, undefined);
          });

          test("is told why it cannot connect", async (t) => {
            const [forger, stray] = [connect(t, { token: "made-up" }), connect(t, { map: "atlantis" })];
            assert.equal(await until(() => forger.turnedAway), "bad token");
            assert.equal(await until(() => stray.turnedAway), "unknown map");
          });
        });
      }
    }
  });
}
