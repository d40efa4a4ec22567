// The dashboard and the metrics of a hosted game, in Chromium.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { io } from "socket.io-client";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { startPostgres, startRedis } from "./support/services.mjs";
import { ROOT, build, folder, start } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const GAME = `
const { existsSync } = require("node:fs");
const io = require(${JSON.stringify(join(ROOT, "node_modules/socket.io"))})(3000);
io.on("connection", (socket) => {
  socket.on("say", (words) => io.emit("said", words));
  socket.on("ask", (acknowledge) => acknowledge("yes"));
  socket.on("crash", () => process.exit(1));
  socket.on("hang", () => { while (existsSync("hanging")); });
});
io.of("/shop");
`;
const TILE_WORDS = /\b(players?|ticks?|tiles?|maps?|rooms?|dictionary|entities|monster|saves)\b/i;

describe("the dashboard of a hosted game", () => {
  const program = process.env.TILEWIRE_BINARY ?? build("./cmd/tilewire");
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  async function host(t, ...flags) {
    const cwd = folder({ "server.js": GAME });
    const node = start(program, ["serve", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", ...flags, "--", "node", "server.js"], { TMPDIR: folder() }, cwd);
    t.after(() => node.stop("SIGKILL"));
    const [[, url], [, admin]] = await Promise.all([node.logged(/is serving (\S+)\s/), node.logged(/dashboard is at (\S+)\s/)]);
    const scrape = async () => (await fetch(new URL("/metrics", admin))).text();
    /** The value of a series, which is named without "tilewire_". */
    const metric = async (series) => Number((await scrape()).split(`\ntilewire_${series} `)[1]?.split("\n")[0]);
    return { ...node, cwd, url, admin, scrape, metric };
  }

  async function connect(t, { url }) {
    const socket = io(url, { forceNew: true, transports: ["websocket"] });
    t.after(() => socket.close());
    await until(() => socket.connected);
    return socket;
  }

  async function open(t, { admin }) {
    const page = await (await openWindow(t, browser, { viewport: { width: 1280, height: 800 } })).newPage();
    await page.goto(admin);
    return page;
  }

  /** Waits until the rows' texts, with one space between cells, match the patterns in order. */
  async function rowsBeginWith(rows, ...patterns) {
    const check = async () => {
      const texts = (await rows.allInnerTexts()).map((text) => text.trim().replace(/\s+/g, " "));
      return patterns.every((pattern, i) => pattern.test(texts[i] ?? ""));
    };
    await until(Object.assign(check, { toString: () => `${rows} begin with ${patterns}` }));
  }

  const copies = (page) => page.locator(".rooms button");
  const events = (page) => page.locator("#events tbody tr");
  const line = (page, text) => page.locator("#packets summary", { hasText: text }).first();

  async function follow(page, socket) {
    const row = page.locator("#players button", { hasText: socket.io.engine.id });
    await Promise.all([page.waitForResponse(/character=[1-9]/), row.click()]);
  }

  test("counts each event, and lists the costliest first", async (t) => {
    const node = await host(t);
    const [ada] = [await connect(t, node), await connect(t, node)];
    const words = "x".repeat(1000);
    for (let i = 0; i < 3; i++) ada.emit("say", words);
    for (let i = 0; i < 10; i++) await ada.emitWithAck("ask");

    for (const [direction, event, count] of [["in", "say", 3], ["out", "said", 6], ["in", "ask", 10], ["out", "(ack)", 10]]) {
      await until(async () => (await node.metric(`event_messages_total{direction="${direction}",event="${event}"}`)) === count);
    }
    assert.equal(await node.metric('event_bytes_total{direction="out",event="said"}'), 6 * `2["said","${words}"]`.length);

    const page = await open(t, node);
    await page.getByText("1 node · 1 copy").waitFor();
    await rowsBeginWith(events(page), /^↓ out said 0 0 B\/s 6 6.07 kB$/, /^↑ in say 0 0 B\/s 3 3.03 kB$/);
    await page.getByRole("button", { name: "Messages", exact: true }).click();
    await rowsBeginWith(events(page), /ask|\(ack\)/, /ask|\(ack\)/, /said/);

    // What flows now comes before what once cost more.
    await page.getByRole("button", { name: "Bytes/s" }).click();
    const moving = setInterval(() => ada.emit("move").emit("say", ""), 200);
    t.after(() => clearInterval(moving));
    await rowsBeginWith(events(page), /^↓ out said [1-9]/, /^↑ in say [1-9]/, /^↑ in move [1-9]/);
    await page.locator("#plot-traffic output", { hasText: /[1-9]/ }).waitFor();

    for (let i = 0; i < 300; i++) ada.emit(`invented ${i}`);
    await until(async () => (await node.metric('event_messages_total{direction="in",event="(other)"}')) > 0);
    assert.ok((await node.scrape()).match(/^tilewire_event_messages_total\{direction="in"/gm).length <= 257);
    await page.locator("#events-facts", { hasText: /^The first 100 of 2\d\d$/ }).waitFor();
    assert.equal(await events(page).count(), 100);

    await page.getByRole("button", { name: "Drain" }).click();
    assert.doesNotMatch(await page.locator("body").innerText(), TILE_WORDS);
    assert.equal(await page.locator("#picture").isVisible(), false);
    assert.equal(await page.getByRole("link", { name: /Characters|Inspect/ }).count(), 0);
  });

  test("shows a copy that runs, hangs and crashes", async (t) => {
    const node = await host(t);
    const ada = await connect(t, node);
    const page = await open(t, node);
    const copy = (name) => node.metric(`copy_${name}{copy="1"}`);
    await rowsBeginWith(copies(page), /^1 running 1 \d+% [\d.]+ MB [\d.]+ [µm]?s 0$/);
    assert.deepEqual(await Promise.all(["up", "hung", "players", "restarts_total"].map(copy)), [1, 0, 1, 0]);
    assert.ok((await copy("memory_bytes")) > 10e6);

    writeFileSync(join(node.cwd, "hanging"), "");
    ada.emit("hang");
    await rowsBeginWith(copies(page), /^1 hung 1 .* [\d.]+ s 0$/);
    assert.deepEqual(await Promise.all(["up", "hung"].map(copy)), [0, 1]);
    assert.ok((await copy("loop_delay_seconds")) >= 1);
    rmSync(join(node.cwd, "hanging"));
    await rowsBeginWith(copies(page), /^1 running 1 [1-9]\d*% /);

    const cpu = await copy("cpu_seconds_total");
    ada.emit("crash");
    await rowsBeginWith(copies(page), /^1 running 1 .* 1$/);
    assert.equal(await copy("restarts_total"), 1);
    assert.ok((await copy("cpu_seconds_total")) >= cpu);
  });

  test("finds one connection in a crowd, follows it as text, and kicks it", async (t) => {
    const node = await host(t);
    const crowd = await Promise.all(Array.from({ length: 200 }, () => connect(t, node)));
    const ada = await connect(t, node);
    const { id } = ada.io.engine;
    const page = await open(t, node);
    await page.getByText("The first 200 of 201").waitFor();
    assert.equal(await page.locator("#players li").count(), 200);
    await page.locator("#search").fill("no such id");
    await page.getByText("No connection matches.").waitFor();
    await page.locator("#search").fill(id);
    await rowsBeginWith(page.locator("#players li"), new RegExp(`^${id} 127.0.0.1$`));
    await follow(page, ada);

    const [name, words] = ["<img src=x onerror=f()>", "<b>héllo</b><script>f()</script>"];
    crowd[0].emit("unseen");
    ada.emit(name, { [name]: 1 }).emit("say", words);
    await line(page, `↑ ${name}`).waitFor();
    await line(page, `↓ said["${words}"]`).waitFor();
    await events(page).filter({ hasText: name }).waitFor();
    await until(async () => (await node.metric(`event_messages_total{direction="in",event=${JSON.stringify(name)}}`)) === 1);
    assert.equal(await page.locator("main img, .named b, body script").count(), 0);

    ada.io.socket("/shop", { auth: { password: "swordfish" } }).emit("buy", 7);
    await line(page, "↑ /shop buy[7]").waitFor();
    await line(page, "↑ /shop (connect)").waitFor();
    assert.ok(!(await page.content()).includes("swordfish"));
    ada.emit("deep", JSON.parse("[".repeat(1500) + "]".repeat(1500))).emit("file", Buffer.from("bytes")).emit("last");
    await line(page, /↑ deep.*…/).waitFor();
    await line(page, "↑ file").waitFor();
    await line(page, "↑ last").waitFor();
    assert.equal(await line(page, "unseen").count(), 0);
    await page.locator("#filter").fill("héllo");
    await page.locator("#direction").selectOption("out");
    assert.deepEqual(await page.locator("#packets .label").allTextContents(), ["said"]);

    const kicked = new Promise((resolve) => ada.once("disconnect", resolve));
    await page.locator("#kick").click();
    assert.doesNotMatch(await page.locator("dialog").innerText(), TILE_WORDS);
    await page.getByRole("dialog").getByRole("button", { name: "Kick" }).click();
    assert.equal(await kicked, "io server disconnect");
    await page.getByText(`${id} has disconnected`).waitFor();
    assert.ok(crowd.every((socket) => socket.connected));
  });

  test("adds up a cluster's events, and follows a connection of another node's copy", async (t) => {
    const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    t.after(() => Promise.all([postgres.stop(), redis.stop()]));
    const flags = [`--database=${(await postgres.newDatabase()).url}`, `--redis=${redis.url}`, "--room-size=1", "--processes=1"];
    const first = await host(t, ...flags);
    const second = await host(t, ...flags);
    const page = await open(t, first);
    await page.getByText("2 nodes").waitFor();
    const [ada, bo] = [await connect(t, first), await connect(t, first)];
    for (const socket of [ada, bo]) socket.emit("wave");

    await page.getByText("2 nodes · 2 copies").waitFor();
    await rowsBeginWith(events(page).filter({ hasText: "wave" }), /B\/s 2 \d+ B$/);
    for (const node of [first, second]) assert.equal(await node.metric('event_messages_total{direction="in",event="wave"}'), 1);
    assert.equal(await second.metric('copy_players{copy="2"}'), 1);

    await page.getByTitle("Copy 2").click();
    await follow(page, bo);
    bo.emit("say", "from afar");
    await line(page, /↓ said.*from afar/).waitFor();
    await page.locator("#kick").click();
    await page.getByRole("dialog").getByRole("button", { name: "Kick" }).click();
    await page.getByText("has disconnected").waitFor();
    assert.ok(ada.connected);
  });
});
