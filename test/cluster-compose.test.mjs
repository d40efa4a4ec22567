// Reads docker-compose.yml, and starts what it describes as processes. No container runs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDns } from "./support/dns.mjs";
import { SPAWN, play, realm, roundTrip } from "./support/realm.mjs";
import { execute, freePort, startPostgres, startRedis, tool } from "./support/services.mjs";
import { StockPlayer, TRANSPORTS, VERSIONS } from "./support/stock.mjs";
import { ROOT, build, folder, serve, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

async function readCompose(game, ...args) {
  const options = { cwd: ROOT, env: { PATH: process.env.PATH, HOME: folder(), GAME: game } };
  const { stdout, stderr } = await execute(tool("docker-compose"), ["--env-file", "/dev/null", ...args, "config", "--format", "json"], options);
  assert.equal(stderr, "");
  return JSON.parse(stdout).services;
}

const dockerfile = readFileSync(join(ROOT, "Dockerfile"), "utf8");
const image = {
  environment: Object.fromEntries(dockerfile.match(/^ENV (.*)/m)[1].split(" ").map((pair) => pair.split("="))),
  healthcheck: { test: ["CMD", ...JSON.parse(dockerfile.match(/^HEALTHCHECK .* CMD (.*)/m)[1])] },
};

/** Returns a function that replaces what a container would see with what is here. */
const translator = (pairs) => (text) => Object.entries(pairs).reduce((result, [there, here]) => result.replaceAll(there, here), text);
const translated = (environment, translate) => Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, translate(value)]));
const mounts = ({ volumes }) => Object.fromEntries(volumes.map(({ source, target }) => [target, source]));
const status = (url) => fetch(url, { headers: { connection: "close" } }).then((response) => response.status, () => 0);

/** Waits until a service's health check passes. */
function healthy({ healthcheck }, pairs) {
  const [, program, ...args] = healthcheck.test.map(translator(pairs));
  if (program === "wget") return until(async () => (await status(args.at(-1))) === 200);
  return execute(tool(program), args);
}

async function up(t, { proxy, node, postgres, redis }) {
  const database = await startPostgres({ user: postgres.environment.POSTGRES_USER, args: postgres.command.slice(1) });
  t.after(() => database.stop());
  const { rows } = await database.newDatabase(postgres.environment.POSTGRES_DB);
  await healthy(postgres, { ":5432": `:${database.port}` });
  const bus = await startRedis(redis.command.slice(1));
  t.after(() => bus.stop());
  await healthy(redis, { ":6379": `:${bus.port}` });

  // As in Docker, each replica has an address of its own, and all have the same port.
  const [nodePort, proxyPort] = [await freePort(), await freePort()];
  const nodes = new Map();
  async function addNode(address) {
    const translate = translator({
      ":3000": `${address}:${nodePort}`, "postgres:5432": `127.0.0.1:${database.port}`, "redis:6379": `127.0.0.1:${bus.port}`, ...mounts(node),
    });
    const env = translated({ ...image.environment, ...node.environment }, translate);
    const started = await serve({ listen: undefined, admin: "off" }, { env });
    t.after(() => started.stop("SIGKILL"));
    nodes.set(address, started);
    await healthy(image, { "127.0.0.1:3000": `${address}:${nodePort}` });
  }
  await Promise.all(Array.from({ length: node.deploy.replicas }, (_, i) => addNode(`127.0.0.${i + 2}`)));

  const dns = await startDns(t, () => [...nodes.keys()]);
  const translate = translator({ "node:3000": `node:${nodePort}`, "127.0.0.11:53": dns });
  const haproxy = start(tool("haproxy"), ["-db", "-f", mounts(proxy)["/usr/local/etc/haproxy/haproxy.cfg"]], {
    ...translated(proxy.environment, translate),
    LISTEN: `127.0.0.1${proxy.environment.LISTEN.replace(proxy.ports[0].target, proxyPort)}`,
    MAX_CONNECTIONS: "200", // within any limit on open files
  });
  t.after(() => haproxy.stop("SIGKILL"));
  await haproxy.logged(/ready\/node\d+ changed its IP/);
  await healthy(proxy, { ":3000": `:${proxyPort}` });
  return { url: `http://127.0.0.1:${proxyPort}`, nodes, addNode, database, rows };
}

test("the compose file's cluster", async (t) => {
  const services = await readCompose(realm());
  assert.deepEqual(Object.keys(services).filter((name) => services[name].ports), ["proxy"]);
  assert.equal(services.postgres.volumes[0].type, "volume");
  assert.equal(new URL(services.node.environment.TILEWIRE_DATABASE).password, services.postgres.environment.POSTGRES_PASSWORD);
  const { url, nodes, addNode, database, rows } = await up(t, services);

  /** Waits until the proxy has given a handshake to each of so many nodes. */
  async function spreadOver(count) {
    const ids = (await rows("SELECT id FROM nodes")).map(({ id }) => id);
    assert.equal(ids.length, count);
    const unseen = new Set(ids);
    await until(async () => {
      const handshake = await (await fetch(`${url}/socket.io/?EIO=4&transport=polling`)).text();
      unseen.delete(ids.find((id) => handshake.includes(`"sid":"${id}`)));
      return unseen.size === 0;
    });
  }
  await t.test("spreads clients over three nodes", () => spreadOver(3));

  async function playStock(t, version, transports) {
    const player = new StockPlayer(t, url, { version, transports, credentials: { map: "town" } });
    await player.join();
    await player.walkTo(SPAWN.x + 3, SPAWN.y + 1);
    await until(() => player.socket.io.engine.transport.name === transports.at(-1));
    await player.walkTo(SPAWN.x + 1, SPAWN.y);
    assert.deepEqual([player.disconnected, player.turnedAway], [undefined, undefined]);
    return player;
  }
  for (const [name, transports] of Object.entries(TRANSPORTS)) {
    await t.test(`plays over ${name} with every client`, (t) => Promise.all(Object.keys(VERSIONS).map((version) => playStock(t, version, transports))));
  }

  await t.test("serves a polling client while no node is ready", async (t) => {
    const player = await playStock(t, "4.8", ["polling"]);
    await database.stop();
    await until(async () => (await Promise.all([...nodes.values()].map((node) => status(`${node.url}/readyz`)))).every((code) => code === 503));
    await player.walkTo(SPAWN.x + 20, SPAWN.y); // longer than the proxy takes to notice
    await database.start();
    await until(async () => (await Promise.all([...nodes.values()].map((node) => status(`${node.url}/readyz`)))).every((code) => code === 200));
    assert.equal(player.disconnected, undefined);
  });

  await t.test("finds a new node, and keeps its players when the others stop", async (t) => {
    const players = await Promise.all([1, 2, 3].map(() => play(t, url)));
    const old = [...nodes];
    await addNode("127.0.0.9");
    await spreadOver(4);
    for (const [address, node] of old) {
      assert.equal(await node.stop(), 0);
      nodes.delete(address);
    }
    await Promise.all(players.map(roundTrip));
  });
});

test("the single profile runs one process of a game's own main", async (t) => {
  const { single } = await readCompose(folder({ "public/index.html": "a ported game" }), "--profile", "single");
  assert.deepEqual([single.depends_on, single.deploy?.replicas], [undefined, undefined]);
  const address = `127.0.0.1:${await freePort()}`;
  const game = start(build(single.build.args.MAIN), single.command.map(translator({ [`:${single.ports[0].target}`]: address, ...mounts(single) })));
  t.after(() => game.stop());
  await game.logged(/listening on/);
  assert.equal(await (await fetch(`http://${address}/`)).text(), "a ported game");
});
