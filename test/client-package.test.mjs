// The client as its users get it: packed and installed outside the checkout, or served as a script.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { runInThisContext } from "node:vm";
import WebSocket from "ws";
import { ROOT, folder, serve } from "./support/tilewire.mjs";
import { PATIENCE } from "./support/wait.mjs";

const manual = ["client", "phaser"].map((page) => readFileSync(join(ROOT, `docs/${page}.md`), "utf8")).join("\n");
const samples = [...manual.matchAll(/^```([jt]s)\n(.*?)^```/gms)].map(([, language, code], i) => [`sample${i}.${language}`, code]);

describe("tilewire-client", { concurrency: true }, () => {
  let server;
  let project;
  const exec = (command, ...args) => promisify(execFile)(command, args, { cwd: project, timeout: PATIENCE });

  before(async () => {
    server = await serve();
    project = folder({
      "package.json": { type: "module" },
      "tsconfig.json": { compilerOptions: { strict: true, checkJs: true, noEmit: true, module: "nodenext", target: "es2022", types: [], skipDefaultLibCheck: true } },
      "ws.d.ts": 'declare module "ws";',
      "typed.js": [
        'import { connect } from "tilewire-client";',
        '/** @type {import("tilewire-client").Client<{ inputs: { cast: number } }>} */',
        "const client = connect();",
        'client.send("cast", 1);',
        "// @ts-expect-error",
        'client.send("cast", "far");',
      ].join("\n"),
      "typed-client.ts": readFileSync(join(ROOT, "test/support/typed-client.ts"), "utf8"),
    });
    const packed = await exec("npm", "pack", "--offline", "--silent", join(ROOT, "client"));
    await exec("npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed.stdout.trim()}`);
    for (const name of ["ws", "socket.io-client", "phaser"]) symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
    for (const [file, code] of samples) writeFileSync(join(project, file), code.replaceAll("http://localhost:3000", server.url));
  });
  after(() => server?.stop());

  test("has types that accept the manual's samples and check a game's own inputs, messages and Vars", async () => {
    const { stdout } = await exec(process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")).catch((error) => assert.fail(error.stdout || error));
    assert.equal(stdout, "");
  });

  test("runs the manual's samples, which print what they say", async () => {
    const runnable = samples.filter(([, code]) => code.includes("// Prints: "));
    assert.equal(runnable.length, 2);
    for (const [file, code] of runnable) {
      const { stdout } = await exec(process.execPath, file);
      assert.deepEqual(stdout.trimEnd().split("\n"), [...code.matchAll(/\/\/ Prints: (.*)/g)].map(([, line]) => line));
    }
  });

  test("is served as a classic script that defines one global", async (t) => {
    const known = new Set(Object.keys(globalThis));
    runInThisContext(await (await fetch(`${server.url}/tilewire.js`)).text());
    assert.deepEqual(Object.keys(globalThis).filter((name) => !known.has(name)), ["tilewire"]);
    const client = globalThis.tilewire.connect({ url: server.url, WebSocket, name: "Ada" });
    t.after(() => client.close());
    await client.ready;
    assert.equal(client.self.name, "Ada");
  });
});
