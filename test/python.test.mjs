// Debian's python3-socketio, over polling, WebSocket and the upgrade.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { gameFolder } from "./support/game.mjs";
import { COMMAND } from "./support/hosted/host.mjs";
import { serve as serveProgram } from "./support/server-process.mjs";
import { build, serve } from "./support/tilewire.mjs";

const SERVERS = {
  echo: () => serveProgram(build("./server/internal/echo")),
  hosted: () => serve({}, { command: COMMAND }),
  world: () => serve({ game: gameFolder() }),
};

describe("python-socketio", { concurrency: true }, () => {
  for (const [name, start] of Object.entries(SERVERS)) {
    test(name, async (t) => {
      const server = await start();
      t.after(() => server.stop("SIGKILL"));
      // Debian's packages are for its own Python, which need not be the first on PATH.
      const { stdout } = await promisify(execFile)("/usr/bin/python3", [join(import.meta.dirname, "python_client.py"), name, server.url], { timeout: 120_000 });
      assert.equal(stdout.match(/played over/g).length, 3);
      assert.doesNotMatch(server.output.stderr, /(WARN|"warn").*"address"/, "no client is turned away for a fault");
    });
  }
});
