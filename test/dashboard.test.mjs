// The dashboard, in Chromium.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { PacketHistory } from "../internal/admin/page/history.js";
import { PHONE, launchChromium } from "./support/browser.mjs";
import { answer, join, openDashboard, start } from "./support/dashboard.mjs";
import { SPAWN, WALL, dictionaries } from "./support/game.mjs";
import { until } from "./support/wait.mjs";

const TOKEN = "the token of the tests";

test("the log's history is bounded, and a flood of packets does not push an input out", () => {
  const history = new PacketHistory();
  const read = ({ json }) => ({ label: json, body: undefined });
  history.add({ up: true, json: "input" }, read);
  for (let i = 0; i < 5000; i++) history.add({ json: `${i}` }, read);
  assert.equal(history.overflowed, false);
  history.add({ json: "one too many" }, read);
  const kept = history.matching("", "").map(({ packet }) => packet.json);
  assert.deepEqual([history.overflowed, kept.length, ...kept.slice(0, 2)], [true, 5001, "input", "1"]);
});

describe("the dashboard", () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  const open = (t, url, options) => openDashboard(t, browser, url, options);
  const playerRow = (page, name) => page.locator("#players button", { hasText: name });
  const packet = (page, text) => page.locator("#packets summary", { hasText: text }).first();
  const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const drainButton = (page) => page.locator("#nodes").getByRole("button", { name: "Drain" });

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

    // The cache is on, and must give nothing, or a newer node would get an older page.
    await page.goto(url);
    await shows(page, "#status", "1 node");
    const files = await page.evaluate(() => performance.getEntriesByType("resource").filter(({ name }) => /\.(js|css)$/.test(name)).map((file) => file.toJSON()));
    assert.ok(files.length > 10);
    assert.deepEqual(files.filter(({ transferSize }) => !transferSize), []);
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
      assert.match(await page.locator("#pause").textContent(), /^Resume/);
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
    await page.locator("#wire h2:focus").waitFor();

    bo.moveTo(2, 2);
    await playerRow(page, "Bo2, 2").waitFor();
    await page.getByRole("button", { name: "Drain" }).click();
    await page.getByText("No other node is running").waitFor();
    await answer(page, "Drain");
    await until(() => server.child.exitCode !== null);
    assert.equal(server.child.exitCode, 0);
    await shows(page, "#status", "This node was drained");
    await shows(page, ".node .state", "drained");
    await page.locator("#cluster h2:focus").waitFor();
    assert.ok(await drainButton(page).isDisabled());
    assert.doesNotMatch(await page.locator("body").innerText(), /fail|not answer/);
    assert.equal(bo.closedAs, undefined, "a drained player keeps trying");

    const { self } = await join(t, (await start(t, { data: server.data })).server, { token: bo.token });
    assert.deepEqual([self.name, self.x, self.y], ["Bo", 2, 2]);
  });

  test("tells a failed request, a crash and a refused token apart", async (t) => {
    const { server, url } = await start(t, { "admin-token": TOKEN });
    const ada = await join(t, server, { name: "Ada" });
    const page = await open(t, url, { httpCredentials: { username: "me", password: TOKEN } });
    await watch(page, "Ada");

    const stalled = (route) => route.fulfill({ status: 503, contentType: "text/plain", body: "yard#1 does not answer" });
    await page.route("**/room?*", stalled);
    await shows(page, "#room-hint", "Reading this room failed: yard#1 does not answer");
    assert.equal(await page.locator("#watched").textContent(), "Ada");
    await page.unroute("**/room?*");
    await page.locator("#room-hint:empty").waitFor({ state: "attached" });

    const overview = await (await page.request.get(`${url}/api/overview`)).json();
    overview.nodes[0].health = { databaseFailing: true, unsavedRooms: 1 };
    await page.route("**/overview?*", (route) => route.fulfill({ json: overview }));
    await shows(page, ".node", "Its calls to the database fail. It cannot save 1 room.");

    await page.route("**/overview?*", (route) => route.fulfill({ status: 502, contentType: "text/html", body: "<h1>A proxy's page</h1>" }));
    await shows(page, "#status", "This node does not answer (status 502)");
    await page.unroute("**/overview?*");
    await shows(page, "#status", "1 node · 1 room");

    await server.stop("SIGKILL");
    ada.close();
    await shows(page, "#status", /This node does not answer\. Trying again\. What is shown is from \d/);
    assert.deepEqual([await drainButton(page).isDisabled(), await page.locator("#kick").isDisabled(), await page.locator("#watched").textContent()], [true, true, "Ada"]);

    const admin = new URL(url).host;
    const stranger = await start(t, { admin, "admin-token": `not ${TOKEN}` });
    await shows(page, "#status", "This node refuses the admin token");
    assert.ok(await drainButton(page).isDisabled());
    await stranger.server.stop();
    await start(t, { admin, "admin-token": TOKEN });
    await shows(page, "#status", "1 node · 0 rooms");
    assert.ok(await drainButton(page).isEnabled());
  });

  test("keeps every packet through a pause, a filter and stray clicks", async (t) => {
    const { server, url } = await start(t);
    const ada = await join(t, server, { name: "Ada" });
    const page = await open(t, url);
    const rows = page.locator("#packets summary");
    await watch(page, "Ada");
    ada.chat("before");
    await packet(page, 'text: "before"').waitFor();

    await packet(page, "before").focus(); // a keyboard pauses it, as a click does
    await shows(page, "#pause", "Resume");
    const shown = await rows.allTextContents();
    await page.locator("#direction").selectOption("in");
    ada.chat("during");
    for (let sent = 1; sent < 211; sent += 30) { // in batches that the node keeps
      await shows(page, "#pause", `Resume (${sent} new)`);
      for (let i = 0; i < 30; i++) ada.stop();
    }
    await shows(page, "#pause", "Resume (211 new)");
    assert.deepEqual(await rows.allTextContents(), shown.filter((text) => text.startsWith("↑")));

    await page.locator("#pause").click();
    assert.equal(await rows.count(), 200);
    await page.getByRole("button", { name: "Show earlier" }).press("Enter");
    assert.equal(await rows.count(), 212);
    await page.locator("#wire h2:focus").waitFor();

    await page.locator("#picture").click({ position: { x: 2, y: 2 } });
    await playerRow(page, "Ada").dblclick();
    await page.getByRole("button", { name: "yard#1" }).click();
    await page.locator("#filter").fill(" CHAT  -before ");
    assert.deepEqual(await rows.allTextContents(), ['↑ input{sequence: 2, chat: "during"}']);
    await page.locator("#filter").fill("nothing");
    await shows(page, "#packets-hint", "No packet matches.");

    await page.getByRole("button", { name: "Close" }).click();
    await shows(page, "#packets-hint", "Choose a player");
  });

  test("searches players and characters, in the order that people count", async (t) => {
    const { server, url } = await start(t);
    for (const name of ["Bot 10", "Bot 2", "Ada"]) await join(t, server, { name });
    const page = await open(t, url, PHONE);
    await playerRow(page, "Ada").waitFor();
    const search = page.locator("#search");
    await search.fill("nobody");
    await shows(page, "#players-hint", "No player matches.");
    await search.fill(" bot ");
    assert.deepEqual(await page.locator("#players .name").allTextContents(), ["Bot 2", "Bot 10"]);
    await search.press("Enter");
    await shows(page, "#watched", "Bot 2");
    assert.deepEqual(await page.evaluate(() => [...document.querySelectorAll("html, #live section, h2")].filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.outerHTML)), []);

    await page.getByRole("link", { name: "Characters" }).click();
    for (const [text, outcome] of [[" ", "Type the start of a name"], ["bot", "Found 2"]]) {
      await page.locator("#finder input").fill(text);
      await page.keyboard.press("Enter");
      await shows(page, "#finder .outcome", outcome);
    }
    assert.deepEqual(await page.locator("#found .name").allTextContents(), ["Bot 2", "Bot 10"]);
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
