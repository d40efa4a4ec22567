// What the demo's page says and keeps when its server stalls, stops, drains or refuses, and when its art does not load.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BLUE, GOLD } from "../assets/demo-source/palette.js";
import { launchChromium } from "./support/browser.mjs";
import { Mouse } from "./support/hands.mjs";
import { behindProxy } from "./support/proxies.mjs";
import { startRelay } from "./support/relay.mjs";
import { serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const CHEST = { x: 24, y: 21 };
const ROOF = { x: 22, y: 17 };

describe("the demo's page", { concurrency: 3 }, () => {
  let browser, shared;
  before(async () => ([browser, shared] = await Promise.all([launchChromium(), serve({ path: "/play" })])));
  after(() => Promise.all([browser?.close(), shared?.stop()]));

  const storedToken = ({ page }) => page.evaluate(() => sessionStorage.getItem("tilewire.token"));
  const typed = ({ page }) => page.getByRole("textbox", { name: "Chat" }).inputValue();

  test("says when the server stalls, dies and drains, keeps what is typed, and plays on", async (t) => {
    let server = await serve();
    t.after(() => server.stop("SIGKILL"));
    const relay = await startRelay(t, server.url);
    const ada = await Mouse.join(t, browser, { url: relay.url }, "Ada");
    const { keyboard } = ada.page;

    relay.silence();
    await ada.say("Near", "late");
    await ada.sees("#notices", "The server is not answering");
    await ada.sees("#log [data-tag=sending]", "late");
    relay.heal();
    await ada.sees("#log", "Adalate");
    await ada.seesNo("#notices p, #log .unsent");
    assert.equal(await typed(ada), "");

    await ada.say("Party", "refused");
    await ada.sees("#log [data-tag='not sent']", "refused");
    assert.equal(await typed(ada), "refused");
    await ada.page.getByRole("textbox", { name: "Chat" }).clear();

    server.child.kill("SIGSTOP");
    await ada.say("World", "first");
    await ada.say("World", "second");
    await server.stop("SIGKILL");
    await ada.sees("#notices", "The server has stopped");
    await ada.sees("#log [data-tag='may be lost']", "second");
    await until(() => ada.page.locator("#view").evaluate((view) => getComputedStyle(view).opacity === "0.4"));
    await keyboard.press("Enter");
    await keyboard.press("Enter");
    await ada.sees("#toasts", "Not sent");
    assert.equal(await typed(ada), "first");

    server = await serve({ data: server.data });
    relay.target = server.url;
    await ada.seesNo("#notices p");
    await keyboard.press("Enter");
    await ada.sees("#log .world", "Adafirst");
    await ada.page.getByRole("button", { name: "Edit" }).last().click();
    await keyboard.press("Enter");
    await ada.sees("#log .world", "Adasecond");
    await ada.seesColour(CHEST, GOLD[2]);

    assert.equal(await server.stop(), 0); // which drains it
    await ada.sees("#notices", "The server has closed the connection on purpose");
    assert.equal(await ada.page.locator("#gate").isVisible(), false);
  });

  test("says why it is refused, and discards a character only with consent", async (t) => {
    const ada = await Mouse.arrive(t, browser, shared, "Ada");
    const { page } = ada;
    const consent = page.getByLabel("Give up my present character");
    await page.goto(`${shared.url}/?name=Ada&map=<u>nowhere`);
    await ada.sees("#gate", "no map called “<u>nowhere”");
    assert.equal(await consent.isVisible(), false);
    await ada.press("Start anew");
    await page.waitForURL(/name=Ada$/);
    const { token } = await ada.until(({ token }) => token);

    await page.goto(`${shared.url}/?map=nowhere&name=${"x".repeat(65)}`);
    assert.equal((await ada.until(({ token }) => token)).token, token);

    await ada.administer("PUT", "/ban", { seconds: 600, reason: "Pumpkin theft" });
    await ada.sees("#gate", "This character is banned");
    await ada.press("Start anew");
    assert.equal(await storedToken(ada), token);
    await ada.press("Try again");
    await ada.sees("#gate-detail", /Pumpkin theft\s+Until /);

    await page.evaluate(() => sessionStorage.setItem("tilewire.token", "made-up"));
    await page.reload();
    await ada.sees("#gate", "no longer knows your character");
    await page.getByPlaceholder("A name").fill("Bo");
    await consent.check();
    await ada.press("Start anew");
    await page.waitForURL(/name=Bo/);
    assert.equal((await ada.until(({ token }) => token)).self.name, "Bo");
  });

  test("works under a sub-path, names what the proxy fails to pass on, and draws it once it comes", async (t) => {
    const proxy = await behindProxy(t, shared);
    const [mendSocket, mendHeroes, mendHouses] = [proxy.fail("play", "cut"), proxy.fail("heroes.png", "refused"), proxy.fail("houses.png", "garbled")];
    const cy = await Mouse.arrive(t, browser, shared, "Cy");
    await cy.page.goto(proxy.game);
    await cy.sees("#notices", "did not load: heroes.png.");
    mendHeroes();
    await cy.sees("#notices", "opens no WebSocket");
    mendSocket();
    await cy.sees("#notices", "did not load: houses.png.");
    await cy.until(({ token }) => token);
    await cy.seesColour(CHEST, GOLD[2]);
    assert.ok(!(await cy.colours(ROOF)).includes(BLUE[2]));

    mendHouses();
    await cy.seesColour(ROOF, BLUE[2]);
    await cy.seesNo("#notices p");
    assert.deepEqual(proxy.strays(), []);
  });
});
