// A node freezes during a login, and the same token logs in elsewhere.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "./support/cluster.mjs";
import { defaultDictionary } from "./support/game.mjs";
import { arrive, names, play, roundTrip } from "./support/realm.mjs";
import { startPostgres } from "./support/services.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres({ args: ["-F", "-N", 300] });
after(() => postgres.stop());

const { game, handshakeResources, player: keys } = defaultDictionary;

/** Connects, and joins only when `join` is called. `closed` becomes the reason that it is given. */
async function connectOnly(t, url, token) {
  const { socket } = new StockPlayer(t, url, { credentials: { token } });
  const client = { join: () => new Promise((resolve) => socket.emit(handshakeResources.id, resolve)) };
  socket.on(game.id, (packet) => (client.closed ??= packet[game.playerSpecificData]?.[keys.closed]));
  await until(() => socket.connected);
  return client;
}

/** Each brings an older login up to some step, freezes its node there, and returns the client. */
const moments = {
  async "before the connection"({ t, node, token }) {
    node.freeze();
    return arrive(t, node.url, { token });
  },
  async "after connecting"({ t, node, token }) {
    const client = await connectOnly(t, node.url, token);
    node.freeze();
    client.join();
    return client;
  },
  async "in the join, before the seat is stored"({ t, node, token }) {
    const client = await connectOnly(t, node.url, token);
    node.lines.database.silence();
    await client.join();
    node.freeze();
    return client;
  },
  async "in the join, before the room hears of it"({ t, node, token, database }) {
    const client = await connectOnly(t, node.url, token);
    node.lines.redis.silence();
    await client.join();
    await until(async () => (await database.rows("SELECT FROM characters WHERE logins > 1")).length);
    node.freeze();
    return client;
  },
};

describe("the newer login stays, when the older one's node froze", { concurrency: true }, () => {
  for (const [moment, begin] of Object.entries(moments)) {
    test(moment, async (t) => {
      const cluster = await startCluster(t, postgres, 1, {}, { relayed: true });
      const [healthy] = cluster.nodes;
      const { token } = await play(t, healthy.url, { name: "Ada" });
      const node = await cluster.add();

      const older = await begin({ t, node, token, database: cluster.database });
      const [newer] = await Promise.all([play(t, healthy.url, { token }), sleep(4000)]);
      for (const line of Object.values(node.lines)) line.heal();
      node.thaw();

      await until(() => older.closed || newer.closed);
      assert.deepEqual([older.closed, newer.closed], ["replaced", undefined]);
      await roundTrip(newer);
      assert.deepEqual([names(newer), newer.drops], [["Ada"], 0]);
    });
  }
});
