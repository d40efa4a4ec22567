// The script that a node serves, in a page: where it finds the server, and what a browser may keep of it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { runInNewContext } from "node:vm";
import WebSocket from "ws";
import { connect } from "../client/src/client.js";
import { freePort } from "./support/services.mjs";
import { ROOT, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

describe("a node with --path /play", { concurrency: true }, () => {
  let server;
  let script;
  before(async () => {
    server = await serve({ path: "/play", "client-script": ROOT });
    script = await (await fetch(`${server.url}/tilewire.js`)).text();
  });
  after(() => server?.stop());

  const PAGE = "https://site.test/game/levels/one.html";
  for (const [name, src, url, dials, images] of [
    ["at the root", "https://site.test/tilewire.js", undefined, "wss://site.test/play/", "/tilesets/"],
    ["under a folder", "https://site.test/game/tilewire.js?v=2", undefined, "wss://site.test/game/play/", "/game/tilesets/"],
    ["in a bundle", "https://site.test/dist/all.js", undefined, "wss://site.test/play/", "/tilesets/"],
    ["as a module", undefined, undefined, "wss://site.test/play/", "/tilesets/"],
    ["from another origin", "https://other.test/game/tilewire.js", undefined, "wss://site.test/socket.io/", "/tilesets/"],
    ["from the node that url names", "https://other.test/game/tilewire.js", "https://other.test/game", "wss://other.test/game/play/", "/tilesets/"],
    ["with the url of another server", "https://site.test/tilewire.js", "/eu", "wss://site.test/eu/socket.io/", "/tilesets/"],
  ]) {
    test(`has a script that, loaded ${name}, dials ${dials}`, async (t) => {
      let dialed;
      class Redirected extends WebSocket {
        constructor(address) {
          const { origin, pathname, search } = new URL(address);
          dialed = origin + pathname;
          super(`${server.url}/play/${search}`);
        }
      }
      const page = { location: new URL(PAGE), document: { currentScript: src ? { src } : null }, WebSocket: Redirected, URL, performance, setTimeout, clearTimeout, queueMicrotask };
      runInNewContext(script, page);
      const client = page.tilewire.connect({ url });
      t.after(() => client.close());
      await client.ready;
      assert.equal(dialed, dials);
      assert.equal(client.map.tilesets[0].image, `${images}tilesets/ground.png`);
    });
  }

  test("has a client that says why it cannot connect, and goes on trying", async (t) => {
    const web = createServer((request, response) => response.writeHead(Number(request.url.split("/")[1])).end());
    await once(web.listen(0, "127.0.0.1"), "listening");
    t.after(() => web.close().closeAllConnections());
    const proxy = `http://127.0.0.1:${web.address().port}`;
    await Promise.all([
      [server.url, /has --path \/play: load its tilewire.js/],
      [`${proxy}/502`, /status 502, so the server is probably down/],
      [`${proxy}/404`, /has no tilewire.json: check the url/],
      [`ws://127.0.0.1:${await freePort()}`, /^tilewire: http:\S+ cannot be reached$/],
    ].map(async ([url, cause]) => {
      const client = connect({ url, WebSocket });
      t.after(() => client.close());
      const errors = [];
      client.on("connectError", (error) => errors.push(error));
      assert.match((await until(() => errors[0])).message, cause);
      assert.equal(client.status, "connecting");
    }));
  });

  test("tells the path to a page that has a socket of its own", async () => {
    assert.deepEqual(await (await fetch(`${server.url}/tilewire.json`)).json(), { path: "/play" });
  });

  for (const path of ["/", "/js/main.js", "/game.js", "/tilewire.js", "/tilewire.json", "/play/socket.io.js", "/tilesets/tilesets/ground.png"]) {
    test(`makes a browser ask for ${path} each time, and sends it once`, async () => {
      const { status, headers } = await fetch(server.url + path, { method: "HEAD" });
      assert.deepEqual([status, headers.get("cache-control")], [200, "no-cache"]);
      assert.equal((await fetch(server.url + path, { headers: { "if-none-match": headers.get("etag") } })).status, 304);
    });
  }
});
