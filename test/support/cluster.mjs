// Runs nodes on one PostgreSQL and one Redis.
import { COINS, realm } from "./realm.mjs";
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

  async start(flags = {}) {
    this.process = await serve({ ...this.#flags, ...flags });
    [{ id: this.id }] = await this.#database.rows(`SELECT id FROM nodes WHERE address = '${this.#flags.listen}' ORDER BY expires DESC`);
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
}

/** Starts nodes on a new database, until the test `t` ends. They run the realm, unless `flags` name another game. */
export async function startCluster(t, postgres, size, flags = {}) {
  const [database, redis] = await Promise.all([postgres.newDatabase(), startRedis()]);
  const shared = { game: realm(), database: database.url, redis: redis.url, admin: "off", ...flags };
  const nodes = [];
  t.after(() => Promise.all([redis.stop(), ...nodes.map((node) => node.stop("SIGKILL"))]));

  const cluster = {
    database, redis, nodes,

    async add(own) {
      const node = new Node(await freePort(), shared, database);
      nodes.push(node);
      return node.start(own);
    },

    /** Returns a function that gives each node's URL in turn. */
    roundRobin(turn = 0) {
      return () => nodes[turn++ % nodes.length].url;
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
