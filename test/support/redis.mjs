// Starts Valkey, Sentinel and Redis Cluster on loopback. Each has a `url` for --redis, `stop()`, and the `port` of a master.
import { join } from "node:path";
import { execute, freePort, service, startRedis, tool } from "./services.mjs";
import { folder } from "./tilewire.mjs";
import { until } from "./wait.mjs";

const HOST = "127.0.0.1";
const SLOTS = 16384;
const SYNC_AT_ONCE = ["--repl-diskless-sync-delay", "0"];

/** Runs a command on one server, and returns its reply. */
export async function command({ port }, ...args) {
  return (await execute(tool("redis-cli"), ["-e", "-h", HOST, "-p", port, ...args].map(String))).stdout.trim();
}

const says = (server, text, ...args) => until(async () => (await command(server, ...args)).includes(text));
const synced = (replica) => says(replica, "master_link_status:up", "info", "replication");
const stopAll = (servers) => Promise.all(servers.map((server) => server.stop()));

export const startValkey = (args = []) => startRedis(args, "valkey-server");

/** Starts a master, a replica and a sentinel. */
export async function startSentinel(program = "redis-server") {
  const master = await startRedis(SYNC_AT_ONCE, program);
  const replica = await startRedis(["--replicaof", HOST, master.port], program);
  await synced(replica);
  const port = await freePort();
  const config = `bind ${HOST}\nport ${port}\nsentinel monitor game ${HOST} ${master.port} 1\nsentinel failover-timeout game 5000\n`;
  const file = join(folder({ "sentinel.conf": config }), "sentinel.conf");
  const sentinel = { port, ...(await service([tool(program), file, "--sentinel"], /\+slave/, "SIGKILL")) };
  await says(sentinel, "master-link-status\nok", "sentinel", "replicas", "game");
  return {
    url: `redis+sentinel://${HOST}:${port}/game`,
    port: master.port,
    stop: () => stopAll([sentinel, master, replica]),
    /** Makes the replica the master, once. The old master is killed, or with `crash: false` lives on. */
    async failover({ crash = true } = {}) {
      if (crash) await master.stop();
      await command(sentinel, "sentinel", ...(crash ? ["set", "game", "down-after-milliseconds", 1000] : ["failover", "game"]));
      await says(sentinel, String(replica.port), "sentinel", "get-master-addr-by-name", "game");
      this.port = replica.port;
    },
  };
}

/** Starts three shards with a third of the slots each, and a replica of the first. */
export async function startRedisCluster(program = "redis-server") {
  const servers = [];
  for (let i = 0; i < 4; i++) {
    const busPort = await freePort();
    const settings = ["--cluster-enabled", "yes", "--cluster-port", busPort, "--cluster-replica-validity-factor", "0", "--repl-ping-replica-period", "1"];
    const server = await startRedis([...settings, ...SYNC_AT_ONCE], program);
    await command(server, "cluster", "set-config-epoch", i + 1);
    if (i < 3) await command(server, "cluster", "addslotsrange", Math.floor((i * SLOTS) / 3), Math.floor(((i + 1) * SLOTS) / 3) - 1);
    for (const other of servers) await command(other, "cluster", "meet", HOST, server.port, busPort);
    servers.push(server);
  }
  const [masters, replica] = [servers.slice(0, 3), servers[3]];
  const healthy = (server) => says(server, "cluster_state:ok", "cluster", "info");
  await Promise.all(servers.map(healthy));
  await command(replica, "cluster", "replicate", await command(masters[0], "cluster", "myid"));
  await Promise.all([synced(replica), ...masters.map((master) => says(master, "slave", "cluster", "nodes"))]);
  return {
    url: `redis+cluster://${masters.map(({ port }) => `${HOST}:${port}`)}`,
    port: masters[1].port,
    masters,
    stop: () => stopAll(servers),
    /** Makes the replica the first shard's master, once. The old master is killed, or with `crash: false` lives on. */
    async failover({ crash = true } = {}) {
      const [old] = masters.splice(0, 1, replica);
      if (crash) {
        await old.stop();
        await Promise.all(masters.map((server) => command(server, "config", "set", "cluster-node-timeout", 1000)));
      } else {
        await command(replica, "cluster", "failover");
      }
      await says(replica, "role:master", "info", "replication");
      await Promise.all(masters.map(healthy));
    },
  };
}
