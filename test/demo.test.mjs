// The embedded demo, played in Chromium.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BLUE, CHERRY, GOLD, GRASS, MAGIC, WATER } from "../assets/demo-source/palette.js";
import { Tab, launchChromium } from "./support/browser.mjs";
import { Keys, Mouse, Touch } from "./support/hands.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const [SWORD, POTION, EMBER_BLADE, JELLY] = [1, 2, 7, 8];

// Places on the start map.
const CHEST = { x: 24, y: 21 };
const PORTAL = { x: 28, y: 20 };
const SQUARE = { x: 22, y: 22 };
const EDGE_OF_SQUARE = { x: 25, y: 25 };
const ROW_BELOW_COTTAGE = 20;

const POND_ARCH = { x: 32, y: 94 };
const GROTTO_EXIT = { x: 23, y: 29 };
const CELLAR_DOOR = { x: 40, y: 34 };

const goods = (...items) => ({ goods: items.map((item) => ({ item, count: [POTION, JELLY].includes(item) ? 3 : 1 })) });

/** Returns the state once the server has handled all that the page has sent. */
async function settled(player) {
  const words = `${performance.now()}`;
  await player.say("Near", words);
  await player.sees("#log li:not(.unsent)", words);
  return player.tab.state();
}

describe("the demo", { concurrency: 3 }, () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  /** Each test has a server of its own, with a full chest. */
  async function join(t, Hands, name = "Ada") {
    const server = await serve();
    t.after(() => server.stop());
    return Hands.join(t, browser, server, name);
  }

  test("two tabs see each other walk, and markup in a name or in chat stays text", async (t) => {
    const [name, words] = ["<img src=x onerror=f()>".padEnd(64, "é"), "<b>héllo</b><script>f()</script>"];
    const { tab: first, page, server } = await join(t, Mouse, name);
    const second = await Tab.open(page.context(), server.url, "Bo");
    for (const [walker, watcher, who, tile] of [[first, second, name, SQUARE], [second, first, "Bo", { x: 21, y: 25 }]]) {
      await walker.page.bringToFront();
      await walker.click(tile);
      await watcher.until(({ entities }) => entities.some((entity) => entity.name === who && entity.x === tile.x && entity.y === tile.y));
    }

    await first.page.bringToFront();
    await first.page.keyboard.press("Enter");
    await first.page.keyboard.insertText(words);
    await first.page.keyboard.press("Enter");
    assert.deepEqual(await second.page.locator("#log li", { hasText: "héllo" }).evaluate((line) => [...line.children].map((part) => part.textContent)), [name, words]);
    assert.equal(await first.page.locator("#name").textContent(), name);
    for (const { page } of [first, second]) assert.equal(await page.locator("img, #log b, body script").count(), 0);
    await first.page.locator("#traffic", { hasText: /[1-9].* k?B\/s/ }).waitFor();
  });

  test("a chest, a sword, a kill and a portal are all kept over a reload", async (t) => {
    const { tab, page } = await join(t, Mouse);
    await tab.click(CHEST);
    assert.deepEqual((await tab.until(({ bag }) => bag.Sword)).bag, { Sword: 1, Potion: 3 });

    await page.getByRole("button", { name: "Bag" }).click();
    await page.locator("#inventory").getByRole("button", { name: "Sword" }).click();
    await tab.until(({ worn }) => worn.includes("Sword"));
    await page.keyboard.press("Escape");

    const walkToEdge = () => tab.insist(() => tab.click(EDGE_OF_SQUARE), ({ self }) => self.x === EDGE_OF_SQUARE.x && self.y === EDGE_OF_SQUARE.y);
    await walkToEdge();
    await tab.insist(() => page.keyboard.press("Space"), ({ medals }) => medals.includes("First blood"));
    await tab.insist(() => page.keyboard.press("e"), ({ bag }) => bag.Coin);

    await walkToEdge();
    await tab.click(PORTAL);
    const summary = ({ map, self: { name, x, y }, bag, worn, medals }) => ({ map, name, x, y, bag, worn, medals });
    const left = summary(await tab.until(({ map, worn }) => map === "greenwood" && worn.length));

    await page.reload();
    assert.deepEqual(summary(await tab.until(({ worn }) => worn.length)), left);
    await page.keyboard.press("b");
    await page.locator("#equipment").getByRole("button", { name: "Sword" }).waitFor();
    assert.equal(await page.locator("#medals .slot:not(.locked)").count(), 1);
    assert.equal(await page.locator("#place").textContent(), "greenwood");
  });

  test("the village and each other map are drawn whole, wide and narrow", async (t) => {
    const ada = await join(t, Mouse);
    const spot = { x: 26, y: 23 };
    await ada.teleport("brookvale", spot.x, spot.y);
    const sights = [[CHEST, GOLD[2]], [PORTAL, MAGIC[1]], [{ x: 22, y: 17 }, BLUE[2]], [{ x: 30, y: 16 }, CHERRY[2]], [{ x: 33, y: 26 }, WATER[1]], [{ x: 29, y: 25 }, GRASS[1]]];
    for (const [tile, colour] of sights) await ada.seesColour(tile, colour);
    const hero = await ada.colours(spot);
    await ada.teleport("brookvale", 24, 24);
    const ground = await ada.colours(spot);
    assert.ok(hero.filter((colour) => !ground.includes(colour)).length >= 5, "the player is drawn on its tile");

    // Missing ground would show first in a long window.
    for (const [map, x, y, width, height] of [["brookvale", 41, 17, 1280, 540], ["greenwood", 40, 88, 1280, 540], ["undercroft", 40, 37, 360, 700], ["grotto", 20, 32, 360, 700]]) {
      await ada.page.setViewportSize({ width, height });
      await ada.teleport(map, x, y);
      await until(async () => (await ada.colours()).length > 50);
      assert.ok(!(await ada.colours()).includes("none"), `${map} has a hole`);
    }
  });

  test("the keyboard walks and uses, and a remedy is taken only when hurt, the best first", async (t) => {
    const ada = await join(t, Keys);
    const { tab } = ada;
    await ada.command("grant", goods(JELLY));
    await ada.until(({ bag }) => bag.Jelly);
    const { keyboard } = tab.page;
    const { self: start } = await tab.state();
    await keyboard.down("ArrowUp");
    await tab.untilAt({ x: start.x, y: ROW_BELOW_COTTAGE }); // A held key walks until a wall, from any tile of the spawn.
    await keyboard.up("ArrowUp");
    await keyboard.press("e");
    const { self: atChest } = await tab.until(({ bag, self }) => bag.Sword && !self.destination);

    await keyboard.press("a");
    const { self } = await tab.until(({ self }) => self.x < atChest.x);
    assert.equal(self.y, atChest.y);
    await keyboard.press("q");
    await ada.sees("#toasts", "You are at full health");
    assert.deepEqual((await settled(ada)).bag, { Jelly: 3, Sword: 1, Potion: 3 });

    await ada.teleport("brookvale", 27, 27);
    await tab.insist(() => keyboard.press("1"), ({ self }) => self.health < self.maxHealth); // A slime that is hit strikes back.
    await keyboard.press("q");
    assert.equal((await tab.until(({ bag }) => bag.Potion === 2)).bag.Jelly, 3);
  });

  test("a key or a drag that is held through a portal does not lead back", async (t) => {
    const ada = await join(t, Keys);
    const { keyboard, mouse } = ada.page;
    await ada.teleport("greenwood", POND_ARCH.x, POND_ARCH.y + 1);
    await ada.reach(POND_ARCH);
    await ada.until(({ map }) => map === "grotto");
    await ada.teleport("grotto", GROTTO_EXIT.x, GROTTO_EXIT.y + 1);
    await keyboard.down("w");
    await ada.until(({ map }) => map === "greenwood");
    const { map, self } = await settled(ada);
    assert.deepEqual([map, self.x, self.y, self.destination], ["greenwood", POND_ARCH.x, POND_ARCH.y + 1, null]);
    await keyboard.up("w");

    await ada.teleport("brookvale", PORTAL.x, PORTAL.y + 2);
    const [x, y] = await ada.tab.pointAt(PORTAL);
    await mouse.move(x, y);
    await mouse.down();
    const { self: arrived } = await ada.until(({ map }) => map === "greenwood");
    await ada.tab.pointAt(arrived);
    await mouse.move(x, y + 1);
    const { self: later } = await settled(ada);
    assert.deepEqual([later.x, later.y, later.destination], [arrived.x, arrived.y, null]);
  });

  test("a double click is one press, and closing the bag ends dropping", async (t) => {
    const ada = await join(t, Mouse);
    await ada.command("grant", goods(SWORD, EMBER_BLADE));
    await ada.button("Bag").dblclick();
    await ada.press("Drop…");
    await ada.close();
    await ada.open("Bag");
    await ada.press("Sword");
    await ada.until(({ worn }) => worn.includes("Sword"));
    await ada.button("Ember blade").dblclick();
    await ada.until(({ worn }) => worn.includes("Ember blade"));
    await ada.close();

    await ada.teleport("undercroft", CELLAR_DOOR.x, CELLAR_DOOR.y + 1);
    await ada.page.mouse.dblclick(...(await ada.tab.pointAt(CELLAR_DOOR)));
    const { entities } = await settled(ada);
    assert.equal(entities.find(({ type, x, y }) => type === "usable" && x === CELLAR_DOOR.x && y === CELLAR_DOOR.y).state, 1);
    assert.deepEqual((await ada.until(({ worn }) => worn.length)).worn, ["Ember blade"]);
  });

  test("the chat scrolls back by wheel and key, and follows new lines only from its end", async (t) => {
    const ada = await join(t, Mouse);
    const { page } = ada;
    const addLines = (from) => page.evaluate(async (from) => {
      const { addLine } = await import("./js/chat.js");
      for (let i = from; i < from + 40; i++) addLine([`line ${i}.`]);
    }, from);
    const isShown = (text) => page.getByText(text).evaluate((line) => {
      const { x, y, height } = line.getBoundingClientRect();
      return document.elementFromPoint(x + 10, y + height / 2) === line;
    });
    await addLines(0);
    assert.deepEqual([await isShown("line 0."), await isShown("line 39.")], [false, true]);
    await page.getByText("line 39.").hover();
    await page.mouse.wheel(0, -5000);
    await until(() => isShown("line 0."));
    await addLines(40);
    assert.deepEqual([await isShown("line 0."), await isShown("line 79.")], [true, false]);
    await until(async () => (await isShown("line 79.")) || page.keyboard.press("PageDown"));
  });

  test("touch finds help, walks, opens, wears and drops on a phone, where toasts stay clear of the bag", async (t) => {
    const ada = await join(t, Touch);
    const { tab, page } = ada;
    await ada.open("How to play");
    await ada.sees("#help:visible", "closing the tab loses it");
    await ada.close();
    await tab.tap(SQUARE);
    await tab.untilAt(SQUARE);
    await tab.tap(CHEST);
    await tab.until(({ bag }) => bag.Sword);
    await ada.open("Bag");
    await ada.press("Sword");
    await tab.until(({ worn }) => worn.length);
    await ada.press("Potion");
    await ada.sees("#toasts", "You are at full health");
    const [toasts, bag] = await Promise.all(["#toasts", "#bag"].map((selector) => page.locator(selector).boundingBox()));
    assert.ok(toasts.y >= 0 && toasts.y + toasts.height <= bag.y, "toasts are above the bag");
    await ada.press("Drop…");
    await ada.press("Potion");
    assert.deepEqual((await tab.until(({ bag }) => !bag.Potion)).worn, ["Sword"]);
  });
});
