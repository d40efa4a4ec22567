// Runs nodes on one PostgreSQL and one Redis.
import { COINS, realm } from "./realm.mjs";
import { startRelay } from "./relay.mjs";
import { freePort, startRedis } from "./services.mjs";
import { serve } from "./tilewire.mjs";
import { until } from "./wait.mjs";

/** A node keeps its address over restarts. */
class Node {
  #flags;
  #database;

  constructor(port, flags, database) {
    this.url = `http://127.0.0.1:${port}`;
    this.#flags = { listen: `127.0.0.1:${port}`, ...flags };
    this.#database = database;
  }

  /** Puts a relay in each of its `lines`: to the database, to Redis, and from other nodes. */
  async relayLines(t) {
    const [database, redis, peers] = await Promise.all([this.#flags.database, this.#flags.redis, this.url].map((url) => startRelay(t, url)));
    this.lines = { database, redis, peers };
    Object.assign(this.#flags, { database: database.url, redis: redis.url, advertise: new URL(peers.url).host });
  }

  /** `binary` is another program to run, and `command` a game to host. */
  async start(own = {}) {
    const { binary, command, ...flags } = { ...this.#flags, ...own };
    this.process = await serve(flags, { binary, command });
    [{ id: this.id }] = await this.#database.rows(`SELECT id FROM nodes WHERE address = '${flags.advertise ?? flags.listen}' ORDER BY expires DESC`);
    return this;
  }

  /** Resolves to the exit code, and fails if the node has reported a data race. */
  async stop(signal = "SIGTERM") {
    return this.process?.stop(signal);
  }

  freeze() { this.process.child.kill("SIGSTOP"); }
  thaw() { this.process.child.kill("SIGCONT"); }
  logged(pattern) { return this.process.logged(pattern); }

  async readiness() {
    const response = await fetch(`${this.url}/readyz`, { headers: { connection: "close" } });
    return `${response.status} ${(await response.text()).trim()}`;
  }

  /** Returns the value of a series, which is named without "tilewire_". */
  async metric(series) {
    const [, admin] = await this.logged(/its dashboard is at (\S+)\s/);
    const response = await fetch(new URL("/metrics", admin), { headers: { connection: "close" } });
    const line = (await response.text()).split("\n").find((line) => line.startsWith(`tilewire_${series} `));
    if (!line) throw new Error(`there is no metric ${series}`);
    return Number(line.split(" ").at(-1));
  }

  /** Waits until /readyz gives an answer, the log matches a pattern, and some metrics have their values. */
  async says(readiness, log, metrics = {}) {
    const named = (text, check) => Object.assign(check, { toString: () => `${text}, with the log ${this.process.output.stderr}` });
    await until(named(readiness, async () => (await this.readiness()) === readiness));
    await this.logged(log);
    for (const [series, value] of Object.entries(metrics)) await until(named(`${series} ${value}`, async () => (await this.metric(series)) === value));
  }
}

/**
 * Starts nodes on a new database, until the test `t` ends. They run the realm, unless `flags` name another game or a command.
 * With `relayed`, each node has `lines` that the test can silence or delay. `startBus` starts what stands for Redis.
 */
export async function startCluster(t, postgres, size, flags = {}, { relayed = false, startBus = startRedis } = {}) {
  const [database, redis] = await Promise.all([postgres.newDatabase(), startBus()]);
  const shared = { game: flags.command ? undefined : realm(), database: database.url, redis: redis.url, ...flags };
  const nodes = [];
  t.after(() => Promise.all([redis.stop(), ...nodes.map((node) => node.stop("SIGKILL"))]));

  const cluster = {
    database, redis, nodes,

    async add(own) {
      const node = new Node(await freePort(), shared, database);
      nodes.push(node);
      if (relayed) await node.relayLines(t);
      return node.start(own);
    },

    /** Returns a function that gives each node's URL in turn. */
    roundRobin(turn = 0) {
      return () => nodes[turn++ % nodes.length].url;
    },

    /** Returns a function that gives a node's URL once, and then the others' in turn, as a proxy would once that node is unready. */
    firstThrough(node) {
      let turn = 0;
      return () => {
        const others = nodes.filter((other) => other !== node);
        return (turn++ === 0 ? node : others[turn % others.length]).url;
      };
    },

    /** Waits until a running node has a map's first instance, and returns it with the room's epoch. */
    owner: (map) => until(async () => {
      const [room] = await database.rows(`SELECT node, epoch FROM rooms WHERE name = '${map}#1'`);
      const node = nodes.find(({ id }) => id === room?.node);
      return node && { node, epoch: room.epoch, others: nodes.filter((other) => other !== node) };
    }),

    /** Counts the realm's coins: carried, dropped, and still where a map put them. */
    async coins() {
      const [{ total }] = await database.rows(`SELECT ${COINS} - (SELECT count(*) FROM spent_origins)
        + (SELECT coalesce(sum(count), 0) FROM carried_items) + (SELECT coalesce(sum(count), 0) FROM ground_items) AS total`);
      return total;
    },

    ready: () => until(async () => (await Promise.all(nodes.map((node) => node.readiness()))).every((answer) => answer === "200 ok")),
  };
  // The first makes the tables, for which the others would wait a second.
  await cluster.add();
  await Promise.all(Array.from({ length: size - 1 }, () => cluster.add()));
  return cluster;
}
