// Plays the games that `tilewire init` writes, with the browser's cache on. cli-tutorial.test.mjs builds and plays the module of --go.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { PHONE, launchChromium, openWindow } from "./support/browser.mjs";
import { gameFolder, yard } from "./support/game.mjs";
import { behindProxy } from "./support/proxies.mjs";
import { ROOT, folder, run, serve } from "./support/tilewire.mjs";
import { PATIENCE, until } from "./support/wait.mjs";

const WIDE = { viewport: { width: 1200, height: 840 } };
const [WALL, FLOOR, OTHER_FLOOR, OWN_PLAYER, SLIME, STEEL] = ["#413f5c", "#a9acb6", "#b2b5bd", "#4671b0", "#8f72f0", "#d5d6d4"];

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

const says = (page, hasText) => page.getByRole("status").filter({ hasText }).waitFor();

function newGame() {
  const game = folder();
  assert.equal(run("init", game).status, 0);
  return game;
}

async function start(t, flags, options) {
  const server = await serve(flags, options);
  t.after(() => server.stop());
  return server;
}

/** Does as the dashboard's Kick, to the players of a node's one room. */
async function kickAll(server) {
  const api = async (path, method) => (await fetch(`${await until(() => server.adminUrl)}/api/${path}`, { method })).text();
  const { self, nodes } = JSON.parse(await api("overview"));
  const room = new URLSearchParams(nodes[0].rooms[0].room);
  const { entities } = JSON.parse(await api(`nodes/${self}/room?${room}`));
  for (const { character } of entities) assert.equal(await api(`nodes/${self}/kick?${room}&character=${character}`, "POST"), "");
}

/** Runs in the page: the colours that the canvas has on each tile, as `{ "x,y": { "#rrggbb": [a point] } }`. Where nothing is drawn, the colour is "none". */
function coloursByTile(step) {
  const canvas = document.querySelector("canvas");
  const pixels = new DataView(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const tiles = {};
  for (let y = 1; y < canvas.height; y += step) {
    for (let x = 1; x < canvas.width; x += step) {
      const [rgba, point] = [pixels.getUint32(4 * (y * canvas.width + x)), [(x + 0.5) / devicePixelRatio, (y + 0.5) / devicePixelRatio]];
      const tile = globalThis.view.tileAt(...point);
      (tiles[`${tile.x},${tile.y}`] ??= {})[(rgba & 255) === 255 ? `#${(rgba >>> 8).toString(16).padStart(6, "0")}` : "none"] ??= point;
    }
  }
  return tiles;
}

/** Waits until the tile world's page has joined and drawn a frame. */
async function playing(page) {
  await page.evaluate(async () => void Object.assign(globalThis, await import("./game.js")));
  const when = (condition) => page.waitForFunction(`client.self && (${condition})(client)`);
  await when((client) => client.token);
  const colours = async (step = 9) => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return page.evaluate(coloursByTile, step);
  };
  /** These tiles are on a map that fits the window, so they stay where they are. */
  const click = async (tile) => page.mouse.click(...Object.values((await colours(20))[tile])[0]);
  return { when, colours, click };
}

/** An old file is one that a browser would keep for long, unless it is told not to. */
const age = (file) => utimesSync(file, new Date(2020, 0), new Date(2020, 0));

async function expectAnEditToRun(page, file) {
  appendFileSync(file, '\ndocument.title = "Edited";\n');
  await page.reload();
  await page.waitForFunction(() => document.title === "Edited");
}

test("in a game's folder, serve warns if it runs the demo instead", async () => {
  const cwd = newGame();
  for (const game of [undefined, "."]) {
    const server = await serve({ game }, { cwd });
    await server.stop();
    assert.equal(server.output.stderr.includes("add --game ."), !game);
  }
});

test("the new game is drawn whole, played with the mouse and edited, under --path and a proxy's folder", { timeout: 2 * PATIENCE }, async (t) => {
  const game = newGame();
  const [map, script] = [join(game, "maps/meadow.tmx"), join(game, "public/game.js")];
  const sword = '<object id="7" type="item" x="144" y="160" width="16" height="16"><properties><property name="item" value="Sword"/></properties></object>';
  writeFileSync(map, readFileSync(map, "utf8").replace("</objectgroup>", `${sword}$&`));
  age(script);
  const page = await (await openWindow(t, browser, WIDE)).newPage();
  await page.goto((await behindProxy(t, await start(t, { game, path: "/play" }))).game);
  const { when, colours, click } = await playing(page);

  const meadow = Array.from({ length: 24 * 16 }, (_, i) => `${i % 24},${Math.floor(i / 24)}`);
  const hasArt = (tile) => !("none" in tile) && Object.keys(tile).some((colour) => ![WALL, FLOOR, OTHER_FLOOR].includes(colour));
  await until(async () => hasArt((await colours())["0,0"]));
  const drawn = await colours(3);
  assert.deepEqual(meadow.filter((tile) => !hasArt(drawn[tile])), []);
  assert.ok(STEEL in drawn["9,10"]);
  assert.ok("#f2bd3f" in drawn["9,10"] && !("#f2bd3f" in drawn["5,11"]), "the sword has a hilt, and the potion none");

  await click("3,12");
  await says(page, "Something is in the way.");
  await click("7,3");
  await says(page, "There is no way there.");
  await click("5,6");
  await when(({ entities }) => [...entities.values()].some((door) => door.type === "usable" && door.state === 1));
  await click("7,3");
  await page.getByRole("button", { name: "Sword ×1" }).click();
  await page.getByRole("button", { name: "Sword (worn)" }).waitFor();

  // One press, on a pixel of a walking slime that is on the tile of none. It is made in the frame that has drawn it.
  await page.evaluate(() => globalThis.client.on("event", ({ kind, source }) => {
    globalThis.struck ||= kind === "damage" && source === globalThis.client.self.id;
  }));
  await page.waitForFunction(`{
    const slimes = [...client.entities.values()].filter(({ type }) => type === "monster");
    const between = slimes.some((slime) => Math.hypot(client.position(slime).x - slime.x, client.position(slime).y - slime.y) > 0.4);
    const tiles = between ? Object.entries((${coloursByTile})(9)) : [];
    const [, found] = tiles.find(([tile, colours]) => colours["${SLIME}"] && !slimes.some(({ x, y }) => tile === x + "," + y)) ?? [];
    const [clientX, clientY] = found?.["${SLIME}"] ?? [];
    found && document.querySelector("canvas").dispatchEvent(new PointerEvent("pointerdown", { clientX, clientY }));
  }`);
  await when(() => globalThis.struck);

  await expectAnEditToRun(page, script);
  await page.getByRole("button", { name: "Sword (worn)" }).waitFor();
});

/** A map with no art, and a wall on its last tile. */
function field(width, height, spawn) {
  const map = yard();
  Object.assign(map.layers[0], { width, height, data: Array.from({ length: width * height }, (_, i) => Number(i === width * height - 1)) });
  Object.assign(map.layers[1].objects[0], { x: 16 * spawn[0], y: 16 * spawn[1] });
  return { ...map, width, height };
}

test("a game with only maps gets that page, which draws all of each that the window has room for", async (t) => {
  const fields = [[5, 4, [1, 1]], [16, 16, [15, 0]], [17, 33, [2, 20]], [100, 70, [47, 32]], [100, 3, [96, 1]]];
  const game = gameFolder(Object.fromEntries(fields.map((size, i) => [`maps/field${i}.tmj`, field(...size)])));
  const [usual, nearSighted] = await Promise.all([16, 4].map((side) => start(t, { game, "start-map": "yard", "segment-size": side })));
  const page = await (await openWindow(t, browser, { deviceScaleFactor: 1.25 })).newPage();

  for (const [server, i] of [...fields.map((_, i) => [usual, i]), [nearSighted, 3]]) {
    const [width, height, spawn] = fields[i];
    await page.goto(`${server.url}/?map=field${i}`);
    const { colours } = await playing(page);
    for (const viewport of [{ width: 1900, height: 400 }, PHONE.viewport]) {
      await page.setViewportSize(viewport);
      const drawn = await colours();
      const where = `field${i} in ${viewport.width} pixels`;
      assert.ok(OWN_PLAYER in drawn[spawn], where);
      delete drawn[spawn];
      for (const [tile, found] of Object.entries(drawn)) {
        const [x, y] = tile.split(",").map(Number);
        const ground = x === width - 1 && y === height - 1 ? WALL : (x + y) % 2 ? OTHER_FLOOR : FLOOR;
        assert.deepEqual(Object.keys(found), [x < 0 || y < 0 || x >= width || y >= height ? "none" : ground], `tile ${tile} of ${where}`);
      }
    }
    await page.evaluate(() => sessionStorage.clear());
  }

  await page.goto(usual.url);
  const { when } = await playing(page);
  await page.keyboard.down("ArrowDown");
  await when(({ self }) => self.y === 3); // A held key walks up to the wall.
});

test("the page says why it cannot play, and has a way on", async (t) => {
  const game = gameFolder();
  let server = await start(t, { game });
  const listen = new URL(server.url).host;
  const page = await (await openWindow(t, browser, PHONE)).newPage();
  const goOn = async (name) => {
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).tap()]);
    await says(page, "yard");
    await playing(page);
  };
  const token = () => page.evaluate(() => sessionStorage.getItem("tilewire.token"));

  await page.goto((await behindProxy(t, server)).bare);
  await says(page, "a proxy must pass on the Upgrade");

  await page.goto(`${server.url}/?map=nowhere`);
  await says(page, "The game has no map of the name in this page's address.");
  await goOn("Join without it");
  const first = await token();

  await kickAll(server);
  await says(page, "An operator has removed you");
  await goOn("Join again");

  const drained = server.stop(); // as Drain does
  await says(page, /closed the connection on purpose.*Reconnecting…/);
  await drained;
  server = await start(t, { game, listen, data: server.data });
  await says(page, "yard");

  await server.stop("SIGKILL");
  await says(page, /^(The connection is lost|tilewire: .* cannot be reached)\. Reconnecting…/);
  server = await start(t, { game, listen }); // with no characters
  await says(page, "This server does not know your character.");
  assert.equal(await token(), first);
  await goOn("Start a new character");
  assert.notEqual(await token(), first);
});

test("a game's own page comes first", async (t) => {
  const server = await start(t, { game: gameFolder({ "public/index.html": "mine" }) });
  assert.equal(await (await fetch(server.url)).text(), "mine");
  assert.equal((await fetch(`${server.url}/absent`)).status, 404);
});

test("the game of room types builds as it is, and two tabs play it through a restart, under --path and a proxy's folder", async (t) => {
  const cwd = join(folder(), "dot");
  assert.equal(run("init", cwd, "--rooms", "--source", ROOT).status, 0);
  execFileSync("go", ["build", "-buildvcs=false"], { cwd });
  const [binary, script] = [join(cwd, "dot"), join(cwd, "public/game.js")];
  age(script);
  let server = await start(t, { path: "/play" }, { cwd, binary });
  const [ada, bo] = [await (await openWindow(t, browser, PHONE)).newPage(), await (await openWindow(t, browser)).newPage()];
  await ada.goto(server.url);
  await bo.goto((await behindProxy(t, server)).game);
  await says(ada, "·");

  // The dot may jump under the pointer.
  const dot = (page) => page.getByRole("button", { name: "The dot" });
  while (!/You: [1-9]/.test(await bo.getByRole("status").innerText())) await dot(bo).click();
  await says(ada, /[0-9a-f]{4}: [1-9]/);
  const { x, y, width, height } = await dot(ada).boundingBox();
  assert.ok(x >= 0 && y >= 0 && x + width <= PHONE.viewport.width && y + height <= (await ada.locator("footer").boundingBox()).y);

  await server.stop();
  await says(bo, "No WebSocket to the server opens. Reconnecting…");
  assert.ok(await dot(bo).isHidden());
  server = await start(t, { path: "/play", listen: new URL(server.url).host, data: server.data }, { cwd, binary });
  await says(bo, /You: [1-9]/);
  await expectAnEditToRun(bo, script);
  await says(bo, /You: [1-9]/);

  await kickAll(server);
  await says(bo, "The server has removed you from the game.");
  await bo.getByRole("link", { name: "Join again" }).click();
  await says(bo, "You: 0");
});
