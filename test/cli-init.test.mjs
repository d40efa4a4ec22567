// Plays the games that `tilewire init` writes. cli-tutorial.test.mjs builds and plays the module of --go.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { gameFolder } from "./support/game.mjs";
import { ROOT, folder, run, serve } from "./support/tilewire.mjs";
import { PATIENCE } from "./support/wait.mjs";

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

async function play(t, game) {
  const server = await serve({ game });
  const page = await (await openWindow(t, browser, { viewport: { width: 1200, height: 840 } })).newPage();
  t.after(() => server.stop());
  await page.goto(server.url);
  await page.evaluate(async () => void Object.assign(globalThis, await import("./game.js")));
  const until = (condition) => page.waitForFunction(`client.self && (${condition})(client)`);
  await until((client) => client.token);

  /** Where a tile is in the window. These maps fit it, so they do not scroll. */
  const pointAt = (tile) => page.evaluate(async (tile) => {
    await new Promise(requestAnimationFrame);
    const pixels = Array.from({ length: 1200 }, (_, i) => i);
    return ["x", "y"].map((axis) => 20 + pixels.find((i) => globalThis.view.tileAt(i, i)[axis] === tile[axis]));
  }, tile);
  return { page, until, pointAt, click: async (tile) => page.mouse.click(...(await pointAt(tile))) };
}

test("in a game's folder, serve warns if it runs the demo instead", async () => {
  const cwd = folder();
  assert.equal(run("init", cwd).status, 0);
  for (const game of [undefined, "."]) {
    const server = await serve({ game }, { cwd });
    await server.stop();
    assert.equal(server.output.stderr.includes("add --game ."), !game);
  }
});

test("the new game is played with the mouse", { timeout: 2 * PATIENCE }, async (t) => {
  const game = folder();
  assert.equal(run("init", game).status, 0);
  const { page, until, click } = await play(t, game);

  await click({ x: 5, y: 6 });
  await until(({ entities }) => [...entities.values()].some((door) => door.type === "usable" && door.state === 1));
  await click({ x: 7, y: 3 });
  await page.getByRole("button", { name: "Sword ×1" }).click();
  await page.getByRole("button", { name: "Sword (worn)" }).waitFor();

  await page.evaluate(() => globalThis.client.on("event", ({ kind }) => (globalThis.slain ||= kind === "death")));
  // A slime may step away under the pointer, so click on until one is hit.
  const slime = () => page.evaluate(() => [...globalThis.client.entities.values()].find(({ type }) => type === "monster"));
  while (!(await page.evaluate(() => globalThis.slain))) {
    const tile = await slime();
    if (tile) await click(tile);
    await page.waitForTimeout(200);
  }

  await page.reload();
  await page.getByRole("button", { name: "Sword (worn)" }).waitFor();
});

test("a game with only maps gets that page, which draws it without art", async (t) => {
  const { page, until, pointAt } = await play(t, gameFolder());
  const colourAt = async (tile) => page.evaluate(([x, y]) => [...document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1).data], await pointAt(tile));
  assert.deepEqual(await colourAt({ x: 0, y: 0 }), [0x41, 0x3f, 0x5c, 255]);
  assert.deepEqual(await colourAt({ x: 3, y: 3 }), [0xa9, 0xac, 0xb6, 255]);
  await page.keyboard.down("ArrowDown");
  await until(({ self }) => self.y === 3); // A held key walks up to the wall.
});

test("a game's own page comes first", async (t) => {
  const server = await serve({ game: gameFolder({ "public/index.html": "mine" }) });
  t.after(() => server.stop());
  assert.equal(await (await fetch(server.url)).text(), "mine");
  assert.equal((await fetch(`${server.url}/absent`)).status, 404);
});

test("the game of room types builds as it is, and two tabs play it through a restart", async (t) => {
  const cwd = join(folder(), "dot");
  assert.equal(run("init", cwd, "--rooms", "--source", ROOT).status, 0);
  execFileSync("go", ["build", "-buildvcs=false"], { cwd });
  const binary = join(cwd, "dot");
  let server = await serve({}, { cwd, binary });
  t.after(() => server.stop());
  const window = await openWindow(t, browser);
  const [ada, bo] = [await window.newPage(), await window.newPage()];
  const shows = (page, hasText) => page.getByRole("status").filter({ hasText }).waitFor();
  for (const page of [ada, bo]) await page.goto(server.url);
  await shows(ada, "·");

  // The dot may jump under the pointer.
  while (!/You: [1-9]/.test(await bo.getByRole("status").innerText())) await bo.getByRole("button").click();
  await shows(ada, /[0-9a-f]{4}: [1-9]/);
  await server.stop();
  for (let attempts = 0; attempts < 2; attempts++) await bo.waitForEvent("websocket"); // so one has failed
  await shows(bo, "Reconnecting");
  server = await serve({ listen: new URL(server.url).host, data: server.data }, { cwd, binary });
  await shows(bo, /You: [1-9]/);
});
