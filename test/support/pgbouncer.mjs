// Starts PgBouncer on loopback.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, service, tool } from "./services.mjs";
import { folder } from "./tilewire.mjs";

/**
 * Puts PgBouncer, with its stock settings, before what startPostgres returned. `mode` is "session" or "transaction".
 * The result can stand in for that server: a new database's `url` leads through PgBouncer, and its `run` and `rows` go past it.
 */
export async function startPgBouncer(postgres, mode) {
  const [config, port] = [join(folder(), "pgbouncer.ini"), await freePort()];
  const lines = [
    "[databases]",
    `* = host=127.0.0.1 port=${postgres.port} user=postgres`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    `pool_mode = ${mode}`,
    ...(process.getuid() === 0 ? ["user = nobody"] : []), // it refuses to run as root
  ];
  writeFileSync(config, `${lines.join("\n")}\n`);
  return {
    ...(await service([tool("pgbouncer"), config], /process up/, "SIGKILL")),
    port,
    async newDatabase(name) {
      const database = await postgres.newDatabase(name);
      return { ...database, url: Object.assign(new URL(database.url), { port }).href };
    },
  };
}
