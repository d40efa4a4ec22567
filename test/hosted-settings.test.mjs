// What tilewire's own settings and routes do to a hosted game.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { get } from "node:https";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect, handshake, host } from "./support/hosted/host.mjs";
import { freePort } from "./support/services.mjs";
import { ROOT, folder } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const options = (all) => ({ env: { OPTIONS: JSON.stringify(all) } });
const program = (code) => ({ command: ["node", "-e", code], cwd: ROOT });
const text = async (url, init) => (await fetch(url, init)).text();

describe("hosting", { concurrency: 3 }, () => {
  test("--path, --origins and the limits win over the game's own", async (t) => {
    const flags = { path: "/ours", origins: "https://ours.example,https://*.kin.example", "max-message-size": 2000, "max-nesting": 3 };
    const server = await host(t, flags, options({ path: "/its", cors: { origin: "https://its.example" }, maxHttpBufferSize: 100 }));
    const from = (origin) => fetch(`${server.url}/ours/?EIO=4&transport=polling`, { headers: { origin } });
    assert.equal((await from("https://ours.example")).headers.get("access-control-allow-origin"), "https://ours.example");
    assert.equal((await from("https://a.kin.example")).status, 200);
    assert.equal((await from("https://its.example")).status, 403);
    await assert.rejects(connect(t, server.url, { path: "/its" }));

    for (const [fits, over, reason] of [["x".repeat(1500), "x".repeat(2500), "transport error"], [[[1]], [[[1]]], "parse error"]]) {
      const client = await connect(t, server.url, { path: "/ours", transports: ["polling", "websocket"] });
      await until(async () => (await client.ask("who")).transport === "websocket");
      assert.deepEqual(await client.ask("echo", fits), fits);
      client.emit("all", over);
      await server.logged(new RegExp(`left: ${reason}`));
    }
  });

  test("--origins wins over the origins of 2.x", async (t) => {
    const server = await host(t, { origins: "https://ours.example" }, program('require("socket.io-2")(1, { origins: "its.example:443" }).on("connection", () => {})'));
    const from = async (origin) => (await fetch(`${server.url}/socket.io/?EIO=3&transport=polling`, { headers: { origin } })).status;
    assert.deepEqual([await from("https://ours.example"), await from("https://its.example")], [200, 403]);
  });

  test("a client cannot choose its address, and a trusted proxy can", async (t) => {
    const headers = { "x-forwarded-for": "203.0.113.7" };
    for (const [flags, address] of [[{}, "127.0.0.1"], [{ "trusted-proxies": "127.0.0.1" }, "203.0.113.7"]]) {
      const { url } = await host(t, flags);
      const page = JSON.parse(await text(`${url}/who`, { headers }));
      const socket = await (await connect(t, url, { extraHeaders: headers })).ask("who");
      assert.deepEqual([page.address, socket.address], [address, address]);
      assert.deepEqual(page.headers.filter((name) => /tilewire|forwarded/.test(name)), ["x-forwarded-for"]);
      const forged = { "tilewire-pass": "guess", "tilewire-copy": "1", "tilewire-visit": '{"address":"203.0.113.9"}' };
      assert.equal((await fetch(`${url}/who`, { headers: forged })).status, 421);
    }
  });

  test("what cannot be honoured is named at the start, and JSONP is refused", async (t) => {
    const server = await host(t, {}, options({ perMessageDeflate: true, transports: ["polling", "webtransport"] }));
    await server.logged(/perMessageDeflate[^]*WebTransport/);
    assert.deepEqual([(await handshake(server.url)).status, (await handshake(server.url, "&j=0")).status], [200, 400]);
  });

  test("a health check is the game's own route if it has one", async (t) => {
    const { url } = await host(t, {}, { env: { OWN_ROUTE: "/healthz" } });
    await until(async () => (await text(`${url}/healthz`)) === "the game's own");
    assert.equal(await text(`${url}/readyz`), "ok\n");
  });

  test("a second server of the game keeps its own port", async (t) => {
    const port = await freePort();
    const server = await host(t, {}, program(`require("http").createServer((_, r) => r.end("admin")).listen(${port}, "127.0.0.1", async () => {
      await fetch("http://127.0.0.1:${port}");
      require("socket.io")(1);
    })`));
    await server.logged(new RegExp(`listens on ${port}, and not through tilewire`));
    assert.equal(await text(`http://127.0.0.1:${port}`), "admin");
    assert.ok((await connect(t, server.url)).connected);
  });

  test("a game that listens on any free port, and attaches later, is hosted", async (t) => {
    const server = await host(t, {}, program('const web = require("http").createServer().listen(0, "127.0.0.1", () => require("socket.io")(web))'));
    assert.ok((await connect(t, server.url)).connected);
  });

  test("an HTTPS game is served with tilewire's certificate", async (t) => {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(folder(), name));
    execFileSync("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-out", cert, "-keyout", key], { stdio: "pipe" });
    const server = await host(t, { "tls-cert": cert, "tls-key": key }, program(`
      const [cert, key] = ${JSON.stringify([cert, key])}.map((file) => require("fs").readFileSync(file));
      const web = require("https").createServer({ cert, key }, (_, response) => response.writeHead(204).end()).listen(443);
      require("socket.io")(web).on("connection", (socket) => socket.on("secure", (reply) => reply(socket.handshake.secure)));`));
    await server.logged(/HTTPS certificate/);
    assert.equal(await (await connect(t, server.url, { rejectUnauthorized: false })).ask("secure"), true);
    const response = await new Promise((resolve, reject) => get(server.url, { rejectUnauthorized: false, agent: false }, resolve).on("error", reject));
    assert.equal(response.resume().statusCode, 204);
  });
});
