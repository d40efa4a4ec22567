// Follows docs/tutorial.md, with the commands and the code that it shows.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { ROOT, folder } from "./support/tilewire.mjs";

const blocks = [...readFileSync(join(ROOT, "docs/tutorial.md"), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms)];

function next(language) {
  const [, found, code] = blocks.shift();
  assert.equal(found, language);
  return code;
}

test("the tutorial works as written", async (t) => {
  const [home, bin] = [folder(), folder()];
  const game = join(home, "my-game");
  symlinkSync(ROOT, join(home, "tilewire"));
  const env = {
    ...process.env, GOBIN: bin, PATH: bin + delimiter + process.env.PATH, GOFLAGS: `${process.env.GOFLAGS ?? ""} -buildvcs=false`,
    TILEWIRE_LISTEN: "127.0.0.1:0", TILEWIRE_ADMIN: "off",
  };
  const shell = (cwd, script) => spawnSync("sh", ["-ec", `exec 2>&1; ${script}`], { cwd, env, encoding: "utf8" }).stdout;
  const edit = (file, from, to) => writeFileSync(join(game, file), readFileSync(join(game, file), "utf8").replace(from, to));

  const browser = await launchChromium();
  const page = await (await openWindow(t, browser)).newPage();
  t.after(() => browser.close());
  const until = (condition) => page.waitForFunction(`globalThis.client?.self && (${condition})(client)`);

  /** Runs commands that end in a server, opens its page, and returns Ctrl-C. */
  async function play(cwd, script) {
    const child = spawn("sh", ["-ec", `exec 2>&1; ${script}`], { cwd, env, detached: true });
    let stopped;
    const ended = once(child, "close");
    const stop = () => (stopped ??= (child.exitCode === null && process.kill(-child.pid, "SIGINT"), ended));
    t.after(stop);
    let output = "";
    const url = await new Promise((resolve, reject) => {
      child.stdout.on("data", (text) => /serving \S+\n/.test((output += text)) && resolve(output.match(/serving (\S+)/)[1]));
      ended.then(() => reject(new Error(output)));
    });
    await page.goto(url);
    await page.evaluate(async () => void (globalThis.client = (await import("./game.js")).client));
    await until((client) => client.status === "playing");
    return () => Promise.all([stop(), page.goto("about:blank")]); // its drawing would slow the compiler
  }

  assert.match(shell(home, next("sh")), /^tilewire \S+ go/m);
  let stop = await play(home, next("sh"));

  edit("maps/meadow.tmx", "</objectgroup>", `${next("xml")}$&`);
  await until(({ entities, resources }) => [...entities.values()].some((e) => e.type === "item" && resources.items[e.resource].name === "Sword"));
  edit("maps/meadow.tmx", '"Sword"', '"Swrod"');
  const [, command, printed] = next("console").match(/^\$ (.*?)\n(.*)/s);
  assert.equal(shell(game, command), printed);
  edit("maps/meadow.tmx", '"Swrod"', '"Sword"');
  await stop();

  writeFileSync(join(game, "home.go"), next("go"));
  edit("main.go", "func rules(r *world.Rules) {\n", `$&${next("go")}`);
  appendFileSync(join(game, "public/game.js"), next("js"));
  stop = await play(game, next("sh"));
  await page.evaluate("client.moveTo(14, 8)");
  await until(({ self }) => self.x === 14 && self.speed === 2);
  await page.keyboard.press("h");
  await until(({ self }) => self.x <= 10 && document.title === "Trips home: 1");
  await page.keyboard.press("h");
  await page.getByText("You must wait before you do that again.").waitFor();
  await stop();

  const [build, run] = next("sh").split("\n");
  assert.equal(shell(game, build), "");
  for (const name of ["maps", "art", "public", "resources.json"]) rmSync(join(game, name), { recursive: true });
  await play(game, run);
  await page.keyboard.press("h");
  await until(({ self }) => self.trips === 1);
  assert.deepEqual(blocks, []);
});
