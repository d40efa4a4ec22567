// The Phaser adapter and its example, judged by what Chromium shows.
/* global built, client, errors, scene, view */
import assert from "node:assert/strict";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { build, preview } from "vite";
import { GRASS } from "../assets/demo-source/palette.js";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { COLOURS, PORTAL, TILE, WAY_BACK, ZOOM, gallery } from "./support/gallery.mjs";
import { ROOT, folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser?.close());

/** Takes a screenshot, and returns a function that gives the colour of a pixel in it. */
async function look(page) {
  const { width, bytes } = await page.evaluate(async (png) => {
    const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    return { width: picture.width, bytes: btoa(Array.from(pen.getImageData(0, 0, picture.width, picture.height).data, (byte) => String.fromCharCode(byte)).join("")) };
  }, (await page.screenshot()).toString("base64"));
  const pixels = Buffer.from(bytes, "base64");
  return (x, y) => `#${pixels.subarray((y * width + x) * 4).toString("hex", 0, 3)}`;
}

/** Waits until the page has drawn the map of this name, and its player. */
async function drawn(page, map) {
  await page.waitForFunction((name) => globalThis.view?.layers.length > 0 && client.map.name === name && view.figureOf(client.self), map);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

const walk = (page, tile) => page.evaluate(({ x, y }) => client.moveTo(x, y), tile);

const restsAt = (page, tile) =>
  page.waitForFunction(({ x, y }) => {
    const { self, map } = client;
    const figure = view.figureOf(self);
    return self.x === x && self.y === y && !self.destination && figure.x === (x + 0.5) * map.tileSize[0] && figure.y === (y + 1) * map.tileSize[1];
  }, tile);

describe("the Phaser adapter", () => {
  const { grey, red, green, blue, yellow, white, cyan, brown, night } = COLOURS;
  const VIEWPORT = { width: 320, height: 240 };
  let game;
  before(() => (game = gallery()));

  async function visit(t, query = "") {
    const server = await serve({ game });
    t.after(() => server.stop());
    const page = await (await openWindow(t, browser, { viewport: VIEWPORT })).newPage();
    await page.goto(`${server.url}/?${query}`);
    await drawn(page, "hall");
    return page;
  }

  /** The colour in the middle of a tile, or of a part of one, while the camera is in the hall's top left corner. */
  const tileIn = (colourAt) => (x, y) => colourAt((x + 0.5) * TILE * ZOOM, (y + 0.5) * TILE * ZOOM);

  function assertNear(colour, wanted) {
    const [got, want] = [colour, wanted].map((text) => Buffer.from(text.slice(1), "hex"));
    assert.ok(got.every((channel, i) => Math.abs(channel - want[i]) <= 2), `${colour} is not ${wanted}`);
  }

  test("draws a map as Tiled does", async (t) => {
    const page = await visit(t);
    const colourAt = await look(page);
    const at = tileIn(colourAt);

    const corners = (x) => [at(x - 0.25, -0.25), at(x + 0.25, -0.25), at(x - 0.25, 0.25), at(x + 0.25, 0.25)];
    assert.deepEqual([0, 1, 2, 3, 4, 5, 6, 7].map(corners), [
      [red, green, blue, yellow], [green, red, yellow, blue], [blue, yellow, red, green], [yellow, blue, green, red],
      [red, blue, green, yellow], [blue, red, yellow, green], [green, yellow, red, blue], [yellow, green, blue, red],
    ], "no flip, x, y and both; then each after the diagonal one");
    assert.equal(at(10, 0), night, "the background");
    assert.deepEqual([at(0, 2), at(1, 2), at(2, 2)], [red, blue, white], "decorations below and above a tile layer");
    assert.deepEqual([0, 1, 2, 3, 4].map((y) => at(12, y)), [grey, yellow, green, green, grey], "a tall tile with an offset");
    assert.deepEqual([13, 14, 15, 16, 17].map((x) => at(x, 3)), [grey, yellow, green, green, grey], "the same on its side");
    assert.equal(at(14, 1), white, "a part of an image");
    assert.equal(at(18, 13), yellow, "a tall tile from a segment out of sight");
    assert.equal(at(5, 2), grey);
    assertNear(at(6, 2), "#c04040"); // white, tinted red, at half opacity and moved by a tile
    assertNear(at(8, 2), "#8080ff"); // blue added to grey
    assert.deepEqual([at(5, 10), at(10, 10)], [grey, white], "parallax");
    assert.deepEqual([at(3, 7), at(4, 5)], [cyan, blue], "the player before a decoration of its row, and a door");
    for (let i = 0; i < VIEWPORT.width * VIEWPORT.height; i++) assert.notEqual(colourAt(i % VIEWPORT.width, Math.floor(i / VIEWPORT.width)), "#ff00ff");

    assert.deepEqual(await page.evaluate(() => [view.layers.map(({ name }) => name), view.layer("mist").properties, client.map.properties]), [
      ["ground", "rugs", "walls", "things", "mist", "glow", "clouds"], { above: true }, { Music: "waltz" },
    ]);
    for (const colour of [red, blue, red]) await until(async () => tileIn(await look(page))(9, 0) === colour);

    const typeAt = async (x, y) => {
      await page.mouse.move((x + 0.5) * TILE * ZOOM, (y + 0.5) * TILE * ZOOM);
      return page.evaluate(() => view.entityAt(scene.input.activePointer)?.type);
    };
    assert.deepEqual([await typeAt(3, 7), await typeAt(4, 5), await typeAt(3, 6)], ["player", "usable", undefined]);
    await page.evaluate(() => void view.figureOf(client.self).setScale(1, 2));
    assert.equal(await typeAt(3, 6), "player", "the head of a tall figure");
    await page.evaluate(() => void view.figureOf(client.self).setScale(1));

    await walk(page, { x: 4, y: 6 });
    await restsAt(page, { x: 4, y: 6 });
    await page.evaluate(() => client.use([...client.entities.values()].find(({ type }) => type === "usable").id));
    await until(async () => tileIn(await look(page))(4, 5) === white); // the open door
    const later = tileIn(await look(page));
    assert.deepEqual([later(3, 7), later(4, 6)], [white, yellow], "the player has gone behind the pole");
  });

  test("has game objects only for what the camera sees of a million tiles, and puts entities where it is told", async (t) => {
    const page = await visit(t, "entityLayer=ground&renderer=CANVAS");
    assert.equal(tileIn(await look(page))(3, 7), white, "the player is under the decorations");
    const ground = () => page.evaluate(() => view.layer("ground").container.list.map(({ x }) => x));
    assert.equal((await ground()).length, 4 * 16 * 16 - 1);

    await page.evaluate(() => scene.cameras.main.setZoom(8));
    await until(async () => (await ground()).length === 16 * 16 - 1);
    await walk(page, { x: 24, y: 7 });
    await restsAt(page, { x: 24, y: 7 });
    const lefts = (await ground()).map((x) => x / TILE - 0.5);
    assert.deepEqual([lefts.length, Math.min(...lefts), Math.max(...lefts)], [16 * 16, 16, 31]);
    await page.mouse.move(VIEWPORT.width / 2 + 8 * TILE, VIEWPORT.height / 2);
    assert.deepEqual(await page.evaluate(() => view.tileAt(scene.input.activePointer)), { x: 25, y: 7 });
  });

  test("leaves nothing behind of a map, even of one that goes before its images come", async (t) => {
    const page = await visit(t);
    const held = () => page.evaluate(() => ({
      textures: scene.textures.getTextureKeys().filter((key) => key.startsWith("tilewire")).length,
      objects: scene.children.list.flatMap((object) => object.list ?? object).length,
      listeners: scene.events.listenerCount("update"),
    }));
    const inHall = await held();
    assert.equal(inHall.textures, 2);

    const requests = [];
    await page.route("**/earth.png", (route) => requests.push(route), { times: 1 });
    await walk(page, PORTAL);
    const slowImage = await until(() => requests[0]);
    assert.deepEqual(await held(), { ...inHall, textures: 0, objects: 0 });
    await walk(page, WAY_BACK);
    await drawn(page, "hall");
    await Promise.all([page.waitForEvent("requestfinished"), slowImage.continue()]);
    await drawn(page, "hall");
    assert.deepEqual([await held(), await page.evaluate(() => built)], [inHall, ["hall", "hall"]]);

    await page.evaluate(() => (errors.length = 0));
    await walk(page, PORTAL);
    await drawn(page, "cellar");
    const colourAt = await look(page);
    const at = (x, y) => tileIn(colourAt)(8 + x, 5.5 + y); // a small map lies in the middle
    assert.deepEqual([at(0, 0), at(1, 0), at(1, 1), at(3, 3), at(4, 3)], ["#000000", brown, cyan, brown, "#000000"]);
    assert.match((await page.evaluate(() => errors)).join("\n"), /^tilewire: the tileset image \S+\/missing.png did not load$/);
    await page.mouse.move(10, 10);
    assert.equal(await page.evaluate(() => view.tileAt(scene.input.activePointer)), undefined);

    const inCellar = await held();
    await page.evaluate(() => void scene.scene.restart());
    await page.waitForFunction(() => built.length === 4);
    await drawn(page, "cellar");
    assert.deepEqual(await held(), inCellar);
    await page.evaluate(() => view.destroy());
    assert.deepEqual(await held(), { textures: 0, objects: 0, listeners: inCellar.listeners - 1 });
  });
});

/** The example with the client as npm packs it, and Phaser and Vite from this checkout. */
function installExample() {
  const root = folder();
  for (const file of ["index.html", "main.js", "package.json", "vite.config.js"]) cpSync(join(ROOT, "examples/phaser", file), join(root, file));
  const client = join(root, "node_modules/tilewire-client");
  mkdirSync(client, { recursive: true });
  const packed = execFileSync("npm", ["pack", "--offline", "--silent", join(ROOT, "client")], { cwd: root, encoding: "utf8" });
  execFileSync("tar", ["-xzf", packed.trim(), "-C", client, "--strip-components=1"], { cwd: root });
  for (const name of ["phaser", "vite"]) symlinkSync(join(ROOT, "node_modules", name), join(root, "node_modules", name));
  return root;
}

test("the Phaser example, built by Vite, plays the demo", async (t) => {
  const [SQUARE, ARCH] = [{ x: 25, y: 22 }, { x: 28, y: 20 }];
  const VIEWPORT = { width: 641, height: 481 };
  const server = await serve();
  t.after(() => server.stop());
  process.env.GAME_SERVER = server.url;
  const config = { root: installExample(), logLevel: "warn", build: { minify: false, chunkSizeWarningLimit: Infinity }, preview: { host: "127.0.0.1", port: 0 } };
  await build(config);
  const page = await (await openWindow(t, browser, { viewport: VIEWPORT })).newPage();
  const site = await preview(config);
  t.after(() => site.close());
  await page.goto(site.resolvedUrls.local[0]);
  await drawn(page, "brookvale");
  assert.deepEqual(await page.evaluate(() => view.layers.map(({ name }) => name)), ["ground", "terrain", "details", "objects"]);

  /** Where the middle of a tile is in the window, whose own middle shows the player. */
  const pointAt = async ({ x, y }) => {
    const self = await page.evaluate(() => client.self);
    return [Math.floor(VIEWPORT.width / 2) + (x - self.x) * 48, Math.floor(VIEWPORT.height / 2) + (y - self.y) * 48];
  };
  await page.mouse.click(...(await pointAt(SQUARE)));
  await restsAt(page, SQUARE);

  const paving = ["#9c968f", "#b9b2a4", "#c3bcac", "#d0c9b8"];
  const picture = await until(async () => { // A slime may wander over that tile.
    const colourAt = await look(page);
    return paving.includes(colourAt(...(await pointAt({ x: 23, y: 24 })))) && colourAt;
  });
  assert.ok(!paving.includes(picture(...(await pointAt(SQUARE)))), "the player stands on the paving");
  const [left, top] = (await pointAt(ARCH)).map((middle) => middle - 24);
  const arch = (colourAt) => Array.from({ length: 256 }, (_, i) => colourAt(left + (i % 16) * 3, top + (i >> 4) * 3)).join();
  await until(async () => arch(await look(page)) !== arch(picture));

  // With the server halted, only prediction can move the picture.
  server.child.kill("SIGSTOP");
  try {
    await page.keyboard.down("ArrowDown");
    await page.waitForFunction(({ y }) => view.figureOf(client.self).y > (y + 1) * 16 && client.self.y === y, SQUARE);
  } finally {
    server.child.kill("SIGCONT");
  }
  await page.waitForFunction(({ y }) => client.self.y > y, SQUARE);
  await page.keyboard.up("ArrowDown");

  await walk(page, ARCH);
  await drawn(page, "greenwood");
  const grass = await look(page);
  const greens = Array.from({ length: VIEWPORT.width }, (_, x) => grass(x, 0)).filter((colour) => GRASS.includes(colour));
  assert.ok(greens.length > VIEWPORT.width / 10, `${greens.length} pixels of grass`);

  // At the first zoom, this window would see past the segments that the server has sent.
  const WIDE = { width: 3200, height: 40 };
  await page.setViewportSize(WIDE);
  await page.waitForFunction(({ width }) => document.querySelector("canvas").width === width, WIDE);
  await drawn(page, "greenwood");
  const wide = await look(page);
  for (const x of [0, WIDE.width - 1]) assert.notEqual(wide(x, 0), "#000000");
});
