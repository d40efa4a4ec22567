// The dashboard, the metrics and the recordings of a game with room types.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { io } from "socket.io-client";
import { unpack } from "../client/src/client.js";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { build, folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const binary = build("./test/support/parlour");
const [NAME, KEY, WORDS] = ["<b>Ada</b>", '../<img src=x onerror=f()>&key="é"', "<script>f()</script>, [1]"];

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser?.close());

async function parlour(t, flags) {
  const node = await serve(flags, { binary });
  t.after(() => node.stop("SIGKILL"));
  await node.logged(/dashboard is at \S+\s/);
  return node;
}

async function seat(t, { url }, name, key) {
  const socket = io(url, { forceNew: true, transports: ["websocket"], query: { name }, auth: { encoding: "packed" } });
  t.after(() => socket.close());
  assert.equal(await socket.emitWithAck("sit", key), undefined);
  return socket;
}

test("finds one room among many, shows it as text, follows a player and kicks it", async (t) => {
  const node = await parlour(t);
  const scrape = async () => (await (await fetch(`${node.adminUrl}/metrics`)).text()).match(/^tilewire_(type_|rooms|characters).*/gm);
  assert.ok((await scrape()).includes('tilewire_type_rooms{type="booth"} 0'));
  const [ada, bo] = [await seat(t, node, NAME, KEY), await seat(t, node, "bo", KEY)];
  await bo.emitWithAck("build", 120);
  assert.deepEqual(await scrape(), [
    "characters 2", "rooms 121", 'type_players{type="booth"} 0', 'type_players{type="table"} 2', 'type_rooms{type="booth"} 120', 'type_rooms{type="table"} 1',
  ].map((series) => `tilewire_${series}`));

  const page = await (await openWindow(t, browser, { viewport: { width: 1280, height: 800 } })).newPage();
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  await page.goto(node.adminUrl);
  await shows("#status", "1 node · 121 rooms");
  await shows(".node .cut", "The first 100 of 121");
  await shows("#types li", /table\s*1\s*2/);
  await shows("#room-name", `table/${KEY}`); // the fullest
  await shows("#labels", KEY);
  await shows("#timers", '["ring",');

  const booths = (await page.locator(".rooms .name").allTextContents()).slice(1);
  for (const [search, name] of [[` ${booths[7].split("/")[1]} `, booths[7]], ["TABLE/", `table/${KEY}`]]) {
    await page.locator("#room-search").fill(search);
    await page.keyboard.press("Enter");
    await shows("#room-name", name);
  }

  await page.locator("#room-search").fill("BOOTH/no such key");
  await shows(".node .cut", "No room matches.");
  await Promise.all([page.waitForResponse(/character=[1-9]/), page.locator("#players button", { hasText: NAME }).click()]);
  ada.emit("lock");
  const rolls = await ada.emitWithAck("say", WORDS);
  for (const line of [`↑ say["${WORDS}"]`, `↓ said["${WORDS}"]`, `↓ (ack)[[${rolls}]]`]) await shows("#packets summary", line);
  const tracked = await new Promise((resolve) => ada.once("tracked", resolve).emit("track"));
  assert.deepEqual([tracked, unpack(tracked)], [["AB$", WORDS], { rows: [[0, "1", WORDS]] }]);
  await shows("#packets summary", `↓ tracked, packed[{rows: [[0, "1", "${WORDS}"]]}]`);
  await shows("#room-facts", "public · 4 seats · locked");
  await shows("#state", "9007199254740993");
  assert.deepEqual(JSON.parse(await page.locator("#state").innerText()).Said, [WORDS]);
  assert.equal(await page.locator("main img, main bdi b, body script").count(), 0);

  await bo.emitWithAck("say", "é".repeat(100_000));
  await shows("#state-cut", "The first 65.5 kB of 200 kB");

  const kicked = new Promise((resolve) => ada.once("disconnect", resolve));
  await page.locator("#kick").click();
  await page.getByRole("dialog").getByRole("button", { name: "Kick" }).click();
  assert.equal(await kicked, "io server disconnect");
  await shows("#watched", "has left this room");
  assert.ok(bo.connected);
});

test("the game's own binary replays what a killed node has recorded", async (t) => {
  const record = folder();
  const node = await parlour(t, { record });
  const ada = await seat(t, node, NAME, KEY);
  await ada.emitWithAck("say", "one");
  const rolls = await ada.emitWithAck("say", "two");
  const replay = (...args) => spawnSync(binary, ["replay", ...readdirSync(record).map((name) => join(record, name)), ...args], { encoding: "utf8" });
  const confirmed = () => {
    const [, last] = replay().stdout.match(/: steps 0 to (\d+) are as recorded\n$/) ?? [];
    return last && JSON.parse(replay("--step", last, "--game", folder()).stdout);
  };
  await until(() => confirmed()?.state.Said?.length === 2);
  await node.stop("SIGKILL");

  const { state, players } = confirmed();
  assert.deepEqual([state.Said, state.Rolls, players], [["one", "two"], rolls, [{ id: NAME }]]);
});
