// However a game is written, built and started, it runs hosted as it does under plain Node.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { build } from "esbuild";
import { compare, install, startTwice, stopTwice, VERSIONS } from "./support/faithful/twice.mjs";
import { ADDRESS, ROUTES } from "./support/faithful/visit.mjs";
import { ROOT } from "./support/tilewire.mjs";

const STARTS = {
  "listen before attaching": () => ["node", "listen-first.cjs"],
  "only a port": () => ["node", "port-only.cjs"],
  import: () => ["node", "imported.mjs"],
  async "a minified bundle, with no node_modules"(home) {
    await build({ absWorkingDir: home, entryPoints: ["imported.mjs"], outfile: "bundle.cjs", bundle: true, minify: true, platform: "node", external: ["uws"], logLevel: "error" });
    rmSync(join(home, "node_modules"), { recursive: true });
    return ["node", "bundle.cjs"];
  },
};

/** These are slow to start, and nothing in them depends on the version: they run with the oldest and the newest. */
const LAUNCHERS = {
  "npm start": () => ["npm", "start"],
  tsx: () => [join(ROOT, "node_modules/.bin/tsx"), "typed.ts"],
};

async function greet(visit) {
  for (const transports of Object.values(ROUTES)) {
    const socket = visit.dial({ transports });
    await socket.next("(connect)");
    let answer;
    do answer = await socket.ask("hello", "Žofie");
    while (answer[1] !== transports.at(-1));
    assert.deepEqual(answer, ["hello, Žofie", transports.at(-1), ADDRESS]);
  }
}

async function close(visit) {
  const socket = await visit.join();
  socket.emit("close");
  await socket.next("last");
  socket.emit("closing");
  assert.equal((await socket.next("(disconnect)"))[0], "transport close");
  await visit.game.logged(/server closed/);
  const [, reason] = await visit.game.logged(/left by <(.*?)>/);
  if (visit.version.major === 4) assert.equal(reason, "server shutting down");
  return reason;
}

for (const version of VERSIONS) {
  describe(`socket.io ${version.name}`, () => {
    async function play(t, prepare, scenario) {
      const home = install("starts", version);
      const games = await startTwice(await prepare(home), home);
      t.after(() => stopTwice(games));
      await compare(t, games, version, scenario);
    }

    const starts = { ...STARTS, ...([VERSIONS[0], VERSIONS.at(-1)].includes(version) && LAUNCHERS) };
    for (const [name, prepare] of Object.entries(starts)) test(name, { concurrency: true }, (t) => play(t, prepare, greet));
    test("require, listen after attaching, and io.close()", { concurrency: true }, (t) => play(t, () => ["node", "attach-first.cjs"], close));
  });
}
