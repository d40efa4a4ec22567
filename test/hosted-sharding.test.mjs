// A hosted game as several copies, on one node and on a cluster.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, describe, test } from "node:test";
import WebSocket from "ws";
import { startCluster } from "./support/cluster.mjs";
import { COMMAND, connect, handshake, host, isGone, movesFrom, pidOf, tally } from "./support/hosted/host.mjs";
import { execute, startPostgres, tool } from "./support/services.mjs";
import { until } from "./support/wait.mjs";

const postgres = await startPostgres();
after(() => postgres.stop());

const many = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
const page = async (url) => (await fetch(url, { headers: { connection: "close" } })).json();

/** Each gives the address for the next client, and how many copies it has room for with `processes`. */
const places = {
  "one node": async (t, flags, copies) => {
    const { url } = await host(t, { ...flags, processes: copies });
    return () => url;
  },
  "two nodes": async (t, flags, copies) => (await startCluster(t, postgres, 2, { ...flags, processes: copies / 2, command: COMMAND })).roundRobin(),
};

for (const [where, begin] of Object.entries(places)) {
  describe(`on ${where}`, { concurrency: 2 }, () => {
    test("arenas fill exactly, refuse clearly when all are full, and stop when empty", async (t) => {
      const next = await begin(t, { "room-size": 5, grace: "1s" }, 4);
      const join = (i) => connect(t, next(), { transports: [i % 3 ? "websocket" : "polling"] });
      const clients = await many(13, join);
      assert.deepEqual(tally(await Promise.all(clients.map(pidOf))), [5, 5, 3]);
      clients.push(...(await many(7, join)));
      const full = await handshake(next(), "", { headers: { origin: "https://game.example" } });
      assert.deepEqual([full.status, (await full.json()).message, full.headers.get("access-control-allow-origin")], [503, "The game is full", "https://game.example"]);

      for (const client of clients.splice(0, 10)) client.close();
      clients.push(...(await many(10, (i) => until(() => join(i).catch(() => false)))));
      const answers = await Promise.all(clients.map((client) => client.ask("who")));
      assert.deepEqual(tally(answers.map(({ pid }) => pid)), [5, 5, 5, 5]);
      assert.equal(Math.max(...answers.map(({ most }) => most)), 5);

      const { pid: first } = await page(`${next()}/who`);
      for (const client of clients) client.close();
      await until(() => answers.every(({ pid }) => pid === first || isGone(pid)));
      assert.equal(await pidOf(await join(1)), first);
    });

    test("a value stays on its copy, new ones go to the least loaded, and its routes follow it", async (t) => {
      const next = await begin(t, { "shard-by": "table" }, 2);
      const sit = async (table, transports = ["websocket"]) => pidOf(await connect(t, next(), { query: { table }, transports }));
      const [crowded, ...rest] = await many(6, () => sit("a"));
      assert.deepEqual(tally([crowded, ...rest]), [6]);
      const quiet = await sit("b\u0000é");
      assert.notEqual(quiet, crowded);
      assert.deepEqual([await sit("c", ["polling"]), await sit("d"), await sit("a", ["polling"])], [quiet, quiet, crowded]);
      for (const [table, pid] of [["a", crowded], ["a", crowded], ["c", quiet], ["c", quiet]]) assert.equal((await page(`${next()}/who?table=${table}`)).pid, pid);
    });
  });
}

describe("a cluster with no sharding", { concurrency: 2 }, () => {
  async function begin(t, options) {
    const cluster = await startCluster(t, postgres, 2, { command: COMMAND }, options);
    const { node: owner, others: [other] } = await cluster.owner("copy");
    return { cluster, owner, other };
  }

  test("has one copy, which any node serves with no sticky sessions", async (t) => {
    const { cluster, owner, other } = await begin(t);
    const near = await connect(t, owner.url);
    const far = await many(20, () => connect(t, other.url));
    const pid = await pidOf(near);
    assert.deepEqual(await far[0].ask("who"), { pid, most: 21, address: "127.0.0.1", transport: "websocket" });
    const { address, headers, players } = await page(`${other.url}/who`);
    assert.deepEqual([address, players, headers.filter((name) => name.includes("tilewire"))], ["127.0.0.1", 21, []]);
    assert.doesNotMatch(other.process.output.stderr, /the game is running/);

    const sentToRedis = async () => Number((await execute(tool("redis-cli"), ["-p", cluster.redis.port, "info", "stats"])).stdout.match(/total_net_input_bytes:(\d+)/)[1]);
    const [text, bytes, before] = ["é".repeat(200_000), Buffer.alloc(400_000, 7), await sentToRedis()];
    near.emit("all", text, bytes);
    await until(() => far.every((client) => client.heard.length));
    assert.deepEqual(far.at(-1).heard, [["all", text, bytes]]);
    assert.ok((await sentToRedis()) - before < 1_200_000, "a broadcast of 800 kB crosses once");

    for (let number = 0; number < 5000; number++) far[0].emit("numbered", number, "x".repeat(200));
    assert.equal(await far[0].ask("heard"), 5000);

    const { sid } = JSON.parse((await (await handshake(other.url)).text()).slice(1));
    assert.equal(await (await handshake(owner.url, `&sid=${sid}`, { method: "POST", body: "40" })).text(), "ok");
    assert.match(await (await handshake(owner.url, `&sid=${sid}`)).text(), /^40\{"sid"/);

    const ws = new WebSocket(`${other.url.replace("http", "ws")}/other`);
    t.after(() => ws.terminate());
    await once(ws, "open");
    ws.send("hello");
    assert.equal(String((await once(ws, "message"))[0]), `hello from ${pid}`);
  });

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`starts the copy elsewhere after ${signal}, and clients come back`, async (t) => {
      const { owner, other } = await begin(t);
      const client = await connect(t, other.url, { reconnection: true });
      const pid = await pidOf(client);
      assert.equal(await owner.stop(signal), signal === "SIGTERM" ? 0 : null);
      assert.equal(await movesFrom(client, pid), (await page(`${other.url}/who`)).pid);
      assert.ok(isGone(pid));
    });
  }

  test("tells the game of the clients that a dead node had", async (t) => {
    const { owner, other } = await begin(t);
    await connect(t, other.url);
    await other.stop("SIGKILL");
    await owner.logged(/left: transport close/);
  });

  test("ends the copy of a node that is cut off from the database", async (t) => {
    const { owner, other } = await begin(t, { relayed: true });
    const client = await connect(t, other.url, { reconnection: true });
    const pid = await pidOf(client);
    owner.lines.database.silence();
    await movesFrom(client, pid);
    await until(() => isGone(pid));
  });
});
