// Starts PostgreSQL and Redis on loopback.
import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { tool } from "../../scripts/rehearsal/programs.mjs";
import { start } from "./tilewire.mjs";

export { tool };
export const execute = promisify(execFile);

const given = new Set();

/** Returns a port below those that the system hands out, so that it stays free while its server restarts. */
export async function freePort() {
  const port = randomInt(10_000, 32_000);
  const probe = createServer();
  const free = await once(probe.listen(port, "127.0.0.1"), "listening").then(() => !given.has(port), () => false);
  await new Promise((resolve) => probe.close(resolve));
  if (!free) return freePort();
  given.add(port);
  return port;
}

/** Starts a program that can be stopped and started again. */
export async function service([program, ...args], ready, signal) {
  let running;
  const self = {
    async start() {
      running = start(program, args);
      await running.logged(ready);
    },
    stop: () => running.stop(signal),
  };
  await self.start();
  return self;
}

/** `args` are further settings. `program` may also be valkey-server. */
export async function startRedis(args = [], program = "redis-server") {
  const port = await freePort();
  const command = [tool(program), "--bind", "127.0.0.1", "--port", port, "--save", "", ...args];
  return { ...(await service(command, /ready to accept/i, "SIGKILL")), port, url: `redis://127.0.0.1:${port}` };
}

/** PostgreSQL refuses to run as root. */
const unprivileged = (...command) =>
  process.getuid() === 0 ? [tool("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", ...command] : command;

/** `args` are further settings. By default it does not flush, as no test cuts the power. */
export async function startPostgres({ user = "postgres", args = ["-F"] } = {}) {
  const home = mkdtempSync(join(tmpdir(), "tilewire-pg-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  chmodSync(home, 0o777);
  const [data, port] = [join(home, "data"), await freePort()];
  const [initdb, ...options] = unprivileged(tool("initdb"), "-D", data, "-U", user, "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
  await execute(initdb, options, { cwd: home });
  const command = unprivileged(tool("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", ...args);
  let made = 0;
  const urlOf = (name) => `postgres://${user}@127.0.0.1:${port}/${name}`;
  const psql = async (name, sql) => (await execute(tool("psql"), ["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql, urlOf(name)])).stdout;
  return {
    ...(await service(command, /ready to accept connections/, "SIGINT")),
    port,
    async newDatabase(name = `game${++made}`) {
      await psql("postgres", `CREATE DATABASE ${name}`);
      return {
        url: urlOf(name),
        run: (statements) => psql(name, statements),
        rows: async (query) => JSON.parse(await psql(name, `SELECT coalesce(json_agg(result), '[]') FROM (${query}) result`)),
      };
    },
  };
}
