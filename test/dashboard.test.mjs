// The dashboard, in Chromium.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchChromium } from "./support/browser.mjs";
import { answer, join, openDashboard, start } from "./support/dashboard.mjs";
import { SPAWN, WALL, dictionaries } from "./support/game.mjs";
import { until } from "./support/wait.mjs";

const TOKEN = "the token of the tests";

describe("the dashboard", () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  const open = (t, url, options) => openDashboard(t, browser, url, options);
  const playerRow = (page, name) => page.locator("#players button", { hasText: name });
  const packet = (page, text) => page.locator("#packets summary", { hasText: text }).first();

  /** Returns the URL of the first request for the player's packets, once it is answered. */
  async function watch(page, name) {
    const [response] = await Promise.all([page.waitForResponse(/character=[1-9]/), playerRow(page, name).click()]);
    return response.url();
  }

  /** The middle of what a canvas has in one of the style sheet's colours, if anything. */
  const painted = (page, canvas, name) => page.locator(canvas).evaluate((element, name) => {
    const wanted = getComputedStyle(element).getPropertyValue(`--${name}`).match(/\w\w/g).map((hex) => parseInt(hex, 16));
    const { data, width } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    const middle = { x: 0, y: 0 };
    let count = 0;
    for (let i = 0; i < data.length / 4; i++) {
      if (wanted.some((value, channel) => Math.abs(data[4 * i + channel] - value) > 4)) continue;
      count++;
      middle.x += i % width;
      middle.y += Math.floor(i / width);
    }
    return count ? { x: middle.x / count, y: middle.y / count } : undefined;
  }, name);

  test("shows the node, its rooms, the plots and a live picture", async (t) => {
    const { server, url } = await start(t);
    const page = await open(t, url);
    await page.getByText("1 node · 0 rooms").waitFor();
    await page.getByText("No room is open").waitFor();

    const ada = await join(t, server, { name: "Ada" });
    await join(t, server, { name: "Bo", map: "cellar" });
    await page.getByText(`${new URL(server.url).host} · 2 players connected`).waitFor();
    await page.locator("#plot-players output", { hasText: /^2$/ }).waitFor();
    await page.locator("#plot-tick output", { hasText: /[1-9].* [µm]s/ }).waitFor();

    await page.getByRole("button", { name: "cellar#1" }).click();
    await playerRow(page, "Bo").waitFor();
    await page.getByRole("button", { name: "yard#1" }).click();
    await playerRow(page, `Ada${SPAWN.x}, ${SPAWN.y}`).waitFor();
    assert.equal(await playerRow(page, "Bo").count(), 0);
    assert.ok(await painted(page, "#picture", "wall"));

    const before = await painted(page, "#picture", "player");
    ada.moveTo(6, 3);
    await playerRow(page, "Ada6, 3").waitFor();
    const position = await painted(page, "#picture", "player");
    assert.ok(Math.abs((position.x - before.x) / (position.y - before.y) - 5 / 2) < 0.1, "she is drawn 5 tiles to the right and 2 down");
    await page.locator("#picture").click({ position });
    await page.locator("#watched", { hasText: "Ada" }).waitFor();

    const resyncs = setInterval(() => ada.resync(), 200);
    t.after(() => clearInterval(resyncs));
    await page.locator("#plot-traffic output", { hasText: /[1-9]/ }).waitFor();
    for (const plot of ["players", "tick", "traffic"]) await until(() => painted(page, `#plot-${plot} canvas`, "player"));
  });

  for (const [which, { dictionary, flags }] of Object.entries(dictionaries())) {
    test(`names a player's packets under ${which}, and markup stays text`, async (t) => {
      const [name, words] = ["<img src=x onerror=f()>", "<b>héllo</b><script>f()</script>"];
      const { server, url } = await start(t, flags);
      const player = await join(t, server, { name });
      const { id } = player.self;
      const page = await open(t, url);
      await watch(page, name);

      player.chat(words);
      await packet(page, `{sequence: 1, chat: "${words}"}`).waitFor();
      const said = await packet(page, 'kind: "chat"').textContent();
      for (const part of ["tick: ", `source: ${id}`, `text: "${words}"`, "playerSpecificData: {sequence: 1}"]) assert.ok(said.includes(part), said);

      player.moveTo(WALL.x, WALL.y);
      await packet(page, 'refused: [{sequence: 2, reason: "blocked"}]').waitFor();
      player.moveTo(1, 3);
      await packet(page, `entities: [{id: ${id}, y: 2}]`).waitFor();
      player.resync();
      const init = await packet(page, "map init").textContent();
      for (const part of ['map: "yard"', "static: {", "blocked: [", `dynamic: [{id: ${id}, `, `name: "${name}"`]) assert.ok(init.includes(part), init);

      await packet(page, "map init").click();
      const [event, [digits]] = JSON.parse(await page.locator("#packets [open] pre").textContent());
      assert.deepEqual([event, digits[0], init.includes("map init, packed")], [dictionary.game.gameMapInit, "{", true]);
      assert.equal(await page.locator("#pause").getAttribute("aria-pressed"), "true");
      await page.locator("#kick").click();
      assert.equal(await page.locator("dialog h2").textContent(), `Kick ${name}?`);
      assert.equal(await page.locator("main img, dialog img, .named b, body script").count(), 0);
      assert.ok(!(await page.content()).includes(player.token));
    });
  }

  test("kicks one player, and then drains a node that is alone", async (t) => {
    const { server, url } = await start(t);
    const [ada, bo] = [await join(t, server, { name: "Ada" }), await join(t, server, { name: "Bo" })];
    const page = await open(t, url);
    await page.getByRole("button", { name: "Drain" }).click();
    await answer(page, "Cancel");

    await watch(page, "Ada");
    await page.locator("#kick").click();
    await answer(page, "Kick");
    assert.equal(await until(() => ada.closedAs), "kicked");
    await page.getByText("Ada has left this room").waitFor();

    bo.moveTo(2, 2);
    await playerRow(page, "Bo2, 2").waitFor();
    await page.getByRole("button", { name: "Drain" }).click();
    await page.getByText("No other node is running").waitFor();
    await answer(page, "Drain");
    await until(() => server.child.exitCode !== null);
    assert.equal(server.child.exitCode, 0);
    await page.getByText("This node does not answer").waitFor();
    assert.equal(await page.locator("#notice").textContent(), "");
    assert.equal(bo.closedAs, undefined, "a drained player keeps trying");

    const { self } = await join(t, (await start(t, { data: server.data })).server, { token: bo.token });
    assert.deepEqual([self.name, self.x, self.y], ["Bo", 2, 2]);
  });

  // The game's own page is of the dashboard's site, and under another name it is of another.
  for (const { whose, host, token } of [
    { whose: "the game's page", host: "127.0.0.1" },
    { whose: "another site's page, in a browser that has given the token,", host: "localhost", token: TOKEN },
  ]) {
    test(`${whose} cannot kick, drain, read or frame`, async (t) => {
      const { server, url } = await start(t, { "admin-token": token });
      const ada = await join(t, server, { name: "Ada" });
      const dashboard = await open(t, url, { httpCredentials: token && { username: "me", password: token } });
      const asked = await watch(dashboard, "Ada");
      const [kick, drain] = [asked.replace("/room?", "/kick?"), asked.replace(/room\?.*/, "drain")];

      const origin = server.url.replace("127.0.0.1", host);
      const page = await dashboard.context().newPage();
      await page.goto(origin);
      const read = await page.evaluate(async ([posts, gets]) => {
        const attempt = (target, options) => fetch(target, { credentials: "include", ...options }).then((response) => response.text(), () => "");
        return (await Promise.all([
          ...posts.flatMap((target) => ["cors", "no-cors"].map((mode) => attempt(target, { method: "POST", mode }))),
          ...gets.map((target) => attempt(target)),
        ])).join("");
      }, [[kick, drain], [asked, `${url}/metrics`, `${url}/api/overview`]]);
      assert.equal(read, "");

      await page.evaluate((src) => new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { src, onload }))), url);
      assert.equal(await page.frameLocator("iframe").locator("#nodes").count(), 0);

      for (const action of [kick, drain]) {
        await page.goto(origin);
        await page.evaluate((action) => document.body.appendChild(Object.assign(document.createElement("form"), { method: "post", action })).submit(), action);
        await page.getByText("pages of other origins may not use this address").waitFor();
      }
      ada.moveTo(2, 2);
      await playerRow(dashboard, "Ada2, 2").waitFor();
      assert.doesNotMatch(server.output.stderr, /operator/);

      // The same requests do work from the dashboard's own origin.
      for (const action of [kick, drain]) assert.equal(await dashboard.evaluate(async (action) => (await fetch(action, { method: "POST" })).status, action), 204);
      await server.logged(/an operator kicked[^]*an operator drains/);
    });
  }
});
