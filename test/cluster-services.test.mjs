// Whole clusters on the services that people rent.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { Emitter } from "@socket.io/redis-emitter";
import { createClient } from "redis";
import { startCluster } from "./support/cluster.mjs";
import { startPgBouncer } from "./support/pgbouncer.mjs";
import { COINS, MAPS, give, play, roundTrip, take, travel } from "./support/realm.mjs";
import { startRedisCluster, startSentinel, startValkey } from "./support/redis.mjs";
import { startPostgres, startRedis } from "./support/services.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres({ args: ["-F", "-N", 300] });
after(() => postgres.stop());

const setups = {
  "Sentinel, through a failover": { startBus: startSentinel },
  "Redis Cluster, through a failover, with PgBouncer in transaction mode": { startBus: startRedisCluster, pooling: "transaction" },
  "Valkey, with PgBouncer in session mode": { startBus: startValkey, pooling: "session" },
};

describe("rented services", { concurrency: true }, () => {
  for (const [name, { startBus, pooling }] of Object.entries(setups)) {
    test(`three nodes play, and outlast the death of one, on ${name}`, async (t) => {
      const pooler = pooling && (await startPgBouncer(postgres, pooling));
      t.after(() => pooler?.stop());
      const cluster = await startCluster(t, pooler ?? postgres, 3, {}, { startBus });
      const players = [];
      for (const [i, node] of cluster.nodes.entries()) players.push(await play(t, cluster.firstThrough(node), { map: MAPS[i] }));
      await Promise.all(players.map((player) => take(player)));

      /** Each player carries its coin to the next map, where it drops it and picks it up. */
      const carryOn = () => Promise.all(players.map(async (player) => {
        await roundTrip(player);
        await travel(player);
        await give(player);
        await take(player, player.self);
      }));
      await carryOn();
      await cluster.redis.failover?.();
      await cluster.ready();
      await carryOn();
      await (await cluster.owner("town")).node.stop("SIGKILL");
      await carryOn();
      assert.deepEqual(players.map(({ map, inventory }) => [map.name, inventory.size]), MAPS.map((map) => [map, 1]));
      assert.equal(await cluster.coins(), COINS);
    });
  }

  test("games on one Redis hear only their own prefix", async (t) => {
    const redis = await startRedis();
    const prefixes = ["chess", "go"];
    const heard = await Promise.all(prefixes.map(async (prefix, number) => {
      const flags = { redis: `${redis.url}/${number}`, "redis-prefix": prefix };
      const { nodes: [node] } = await startCluster(t, postgres, 1, flags, { startBus: () => redis });
      const news = new Set();
      (await new StockPlayer(t, node.url).join()).socket.on("news", (text) => news.add(text));
      return news;
    }));
    const publisher = await createClient({ url: redis.url, socket: { reconnectStrategy: false } }).connect();
    // A socket that has the second text has been sent all of the first.
    for (const round of ["first", "second"]) {
      await until(() => {
        for (const key of prefixes) new Emitter(publisher, { key }).emit("news", `${key} ${round}`);
        return prefixes.every((key, i) => heard[i].has(`${key} ${round}`));
      });
    }
    await publisher.quit();
    assert.deepEqual(heard, prefixes.map((key) => new Set([`${key} first`, `${key} second`])));
  });
});
