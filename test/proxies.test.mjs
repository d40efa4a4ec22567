// Games behind real proxies: with the shipped settings, and with those that people bring.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { connect as joinWorld } from "../client/src/client.js";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { COMMAND, connect } from "./support/hosted/host.mjs";
import { PLAYER, SHIPPED, agentFor, nginx, request } from "./support/proxies.mjs";
import { freePort } from "./support/services.mjs";
import { build, folder, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const STRANGER = "https://other.example";
const HOSTED = "a hosted game";
const TILES = "a tile world";

/** Connects socket.io-client as a page at `url` would. */
function dial(t, url, transports, headers = {}) {
  const { origin, pathname } = new URL(url);
  return connect(t, origin, { path: pathname.replace(/\/?$/, "/socket.io"), transports, agent: agentFor(url), extraHeaders: { origin, ...headers }, query: { name: "Ada" } });
}

/** Opens a polling session as a browser does, which names its own origin only in a post. Returns the session's URL. */
async function openSession(url) {
  const handshake = `${url}/socket.io/?EIO=4&transport=polling`;
  const session = `${handshake}&sid=${JSON.parse((await request(handshake)).body.slice(1)).sid}`;
  assert.equal((await request(session, { body: "40", headers: { origin: new URL(url).origin } })).body, "ok");
  assert.match((await request(session)).body, /^40\{"sid"/);
  return session;
}

async function assertStrangersStayOut(t, url) {
  assert.equal((await request(`${url}/socket.io/?EIO=4&transport=polling`, { headers: { origin: STRANGER } })).status, 403);
  await assert.rejects(dial(t, url, ["websocket"], { origin: STRANGER }), ({ description }) => /403/.test(description.message));
}

/** Our own client, as in a page at `url`. */
function play(t, url) {
  class FromPage extends WebSocket {
    constructor(address) {
      super(address, { agent: agentFor(address), origin: new URL(url).origin });
    }
  }
  const client = joinWorld({ url, WebSocket: FromPage });
  t.after(() => client.close());
  return client;
}

const games = {};
const hostOf = (kind) => new URL(games[kind].url).host;
let browser;

describe("proxies", () => {
  before(async () => {
    const flags = { "trusted-proxies": "127.0.0.1" };
    games[TILES] = await serve({ ...flags, origins: "null" });
    games[HOSTED] = await serve({ ...flags, origins: "https://friend.example" }, { command: COMMAND }); // without it, the game decides
    games["room types"] = await serve({ origins: "https://friend.example" }, { binary: build("./test/support/parlour") });
    browser = await launchChromium(["--host-resolver-rules=MAP *.example 127.0.0.1"]);
  });
  after(() => Promise.all([browser?.close(), ...Object.values(games).map((game) => game.stop())]));

  for (const [name, startProxy] of Object.entries(SHIPPED)) {
    describe(`${name} with the shipped settings`, { concurrency: true }, () => {
      const proxy = {};
      before(() => Promise.all([HOSTED, TILES].map(async (kind) => (proxy[kind] = await startProxy(hostOf(kind))))));
      after(() => Promise.all(Object.values(proxy).map(({ stop }) => stop())));

      for (const site of name === "HAProxy" ? ["root"] : ["root", "subPath"]) {
        test(`${site}: passes polling, WebSocket and the upgrade, with the client's true address`, async (t) => {
          for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) {
            const client = await dial(t, proxy[HOSTED][site], transports, { "x-forwarded-for": "203.0.113.9" });
            await until(async () => (await client.ask("who")).transport === transports.at(-1));
            assert.equal((await client.ask("who")).address, PLAYER);
            const large = "x".repeat(990_000);
            assert.ok((await client.ask("echo", large)) === large);
          }
        });

        test(`${site}: lets the own page into a tile world, and no other`, async (t) => {
          const url = proxy[TILES][site];
          await play(t, url).ready;
          await assertStrangersStayOut(t, url);
        });
      }

      test("takes no other port of its host for its own", async () => {
        const { root } = proxy[TILES];
        const headers = { host: "game.example", origin: "https://game.example:8443" };
        assert.equal((await request(`${root}/socket.io/?EIO=4&transport=polling`, { headers })).status, 403);
      });

      test("ends a session whose poll is abandoned", async () => {
        // A poll may be given up before it has arrived. This game's heartbeat would take ten minutes.
        await until(async () => {
          const session = await openSession(proxy[HOSTED].root);
          await assert.rejects(request(session, { signal: AbortSignal.timeout(200) }));
          await sleep(100);
          return (await request(session, { body: '42["heard?"]' })).status === 400;
        });
      });

      if (name === "HAProxy") return;

      test("adds the slash that a sub-path's page needs", async () => {
        const { subPath } = proxy[TILES];
        assert.equal(new URL((await request(subPath)).headers.location, subPath).href, `${subPath}/`);
      });
    });
  }

  test("the demo's page plays under a sub-path and --path, and asks for nothing outside", async (t) => {
    const game = await serve({ path: "/play" });
    t.after(() => game.stop());
    const { subPath, stop } = await SHIPPED.nginx(new URL(game.url).host);
    t.after(stop);
    const page = await (await openWindow(t, browser, { ignoreHTTPSErrors: true })).newPage();
    const answers = new Map();
    page.on("response", (response) => answers.set(response.url(), response.status()));
    await page.goto(`${subPath}/?name=Ada`);
    const tilesets = await (await page.waitForFunction(() => globalThis.demo?.client.map?.tilesets)).jsonValue();
    await until(() => tilesets.every(({ image }) => answers.has(new URL(image, subPath).href)));
    assert.deepEqual([...answers].filter(([url, status]) => url.startsWith("http") && (!url.startsWith(`${subPath}/`) || status >= 400)), []);
  });

  test("a page from a file joins once null is listed", async (t) => {
    const { url } = games[TILES];
    const file = join(folder({ "index.html": `<script src="${url}/tilewire.js"></script>` }), "index.html");
    const page = await (await openWindow(t, browser)).newPage();
    await page.goto(pathToFileURL(file).href);
    await page.evaluate((url) => void (globalThis.client = globalThis.tilewire.connect({ url })), url);
    await page.waitForFunction(() => globalThis.client.self);
  });

  describe("nginx with the usual settings, on a port that is not 80", { concurrency: true }, () => {
    const UPGRADE = 'proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";';
    const SETTINGS = {
      bare: "",
      recommended: `proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; proxy_set_header Host $host; ${UPGRADE}`,
      hidingHost: UPGRADE,
      cured: `proxy_set_header Host $http_host; ${UPGRADE}`,
      strippingUpgrade: "proxy_set_header Host $http_host;",
    };
    let urls;
    before(async () => {
      const servers = [];
      const all = {};
      for (const kind of Object.keys(games)) {
        for (const [name, lines] of Object.entries(SETTINGS)) {
          const port = await freePort();
          servers.push(`server { listen 127.0.0.1:${port}; location / { proxy_pass ${games[kind].url}; ${lines} } }`);
          all[`${kind}, ${name}`] = `http://game.example:${port}`;
        }
      }
      urls = await nginx(servers.join("\n"), all);
    });
    after(() => urls?.stop());

    for (const kind of [HOSTED, "room types", TILES]) {
      test(`${kind} takes its own page with Socket.IO's recommended settings`, async (t) => {
        const url = urls[`${kind}, recommended`];
        for (const transport of ["polling", "websocket"]) assert.ok((await dial(t, url, [transport])).connected);
        await assertStrangersStayOut(t, url);
      });

      test(`${kind} lets its own page poll through a bare proxy_pass`, async (t) => {
        await openSession(urls[`${kind}, bare`]);
        await assertStrangersStayOut(t, urls[`${kind}, bare`]);
      });

      test(`${kind} logs the line that a proxy needs if it hides Host`, async (t) => {
        await assert.rejects(dial(t, urls[`${kind}, hidingHost`], ["websocket"]));
        await games[kind].logged(/proxy_set_header Host \$http_host/);
        assert.ok((await dial(t, urls[`${kind}, cured`], ["websocket"])).connected);
      });
    }

    test("our client says that the upgrade is missing, in the console if nobody listens", async (t) => {
      const page = await (await openWindow(t, browser)).newPage();
      const warned = page.waitForEvent("console", (message) => message.type() === "warning" && message.text().includes("Upgrade"));
      await page.goto(`${urls[`${TILES}, strippingUpgrade`]}/healthz`);
      await page.addScriptTag({ url: "tilewire.js" });
      await page.evaluate(() => void globalThis.tilewire.connect());
      assert.match((await warned).text(), /answers HTTP but opens no WebSocket: a proxy must pass on the Upgrade/);
    });
  });
});
