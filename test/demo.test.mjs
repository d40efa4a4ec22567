// The embedded demo, played in Chromium.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Tab, launchChromium, openWindow } from "./support/browser.mjs";
import { serve } from "./support/tilewire.mjs";

// Places on the start map.
const CHEST = { x: 24, y: 21 };
const PORTAL = { x: 28, y: 20 };
const SQUARE = { x: 22, y: 22 };
const EDGE_OF_SQUARE = { x: 25, y: 25 };
const ROW_BELOW_COTTAGE = 20;

describe("the demo", () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  /** Each test has a server of its own, with a full chest. */
  async function visit(t, windowOptions) {
    const server = await serve();
    t.after(() => server.stop());
    const context = await openWindow(t, browser, windowOptions);
    return (name) => Tab.open(context, server.url, name);
  }

  test("two tabs see each other walk, and markup in a name or in chat stays text", async (t) => {
    const [name, words] = ["<img src=x onerror=f()>".padEnd(64, "é"), "<b>héllo</b><script>f()</script>"];
    const open = await visit(t);
    const [first, second] = [await open(name), await open("Bo")];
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
    const tab = await (await visit(t))("Ada");
    const { page } = tab;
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

  test("the keyboard walks and uses", async (t) => {
    const tab = await (await visit(t))();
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
    await tab.until(({ bag }) => bag.Potion === 2);
  });

  test("touch walks, opens, wears and drops on a phone", async (t) => {
    const tab = await (await visit(t, { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true }))();
    const button = (name) => tab.page.getByRole("button", { name, exact: true });
    await tab.tap(SQUARE);
    await tab.untilAt(SQUARE);
    await tab.tap(CHEST);
    await tab.until(({ bag }) => bag.Sword);
    await button("Bag").tap();
    await button("Sword").tap();
    await tab.until(({ worn }) => worn.length);
    await button("Drop…").tap();
    await button("Potion").tap();
    assert.deepEqual((await tab.until(({ bag }) => !bag.Potion)).worn, ["Sword"]);
  });

  test("a token that the server does not know leads to a fresh start", async (t) => {
    const tab = await (await visit(t))("Ada");
    await tab.page.evaluate(() => sessionStorage.setItem("tilewire.token", "made-up"));
    await tab.page.reload();
    await tab.page.getByText("no longer knows your character").waitFor();
    await tab.page.getByPlaceholder("A name").fill("Bo");
    await tab.page.getByRole("button", { name: "Start anew" }).click();
    await tab.page.waitForURL(/name=Bo/);
    assert.equal((await tab.until(({ token }) => token)).self.name, "Bo");
  });
});
