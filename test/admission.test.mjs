// Who gets in: an identity provider's accounts, bans, new guests, and clients that hoard input.
import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { on, once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import WebSocket from "ws";
import { connect as play } from "../client/src/client.js";
import { gameFolder } from "./support/game.mjs";
import { connect, host } from "./support/hosted/host.mjs";
import { run, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

/** An identity provider, which publishes the keys that `rotate` has made while it is `up`. */
async function provider(t) {
  const keys = [];
  const web = createServer((_, response) => response.writeHead(self.up ? 200 : 503).end(JSON.stringify({ keys })));
  await once(web.listen(0, "127.0.0.1"), "listening");
  t.after(() => web.close().closeAllConnections());
  const self = {
    up: true,
    flags: { "jwks-url": `http://127.0.0.1:${web.address().port}/keys`, "jwt-audience": "game", "jwt-issuer": "us" },
    /** Returns what signs with a new key. */
    rotate() {
      const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
      const kid = `key ${keys.length}`;
      keys.push({ ...publicKey.export({ format: "jwk" }), kid, use: "sig", alg: "RS256" });
      return (claims) => {
        const signed = `${encode({ alg: "RS256", kid })}.${encode({ aud: "game", iss: "us", exp: Math.floor(Date.now() / 1000) + 600, ...claims })}`;
        return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
      };
    },
  };
  return self;
}

async function started(t, flags) {
  const server = await serve({ game: gameFolder(), ...flags });
  t.after(() => server.stop("SIGKILL"));
  return server;
}

async function join(t, { url }, options) {
  const client = play({ url, WebSocket, ...options });
  t.after(() => client.close());
  await client.ready;
  return client;
}

/** A bare WebSocket. `next` resolves to the next message that has one of some prefixes. */
async function bare(t, { url }, query = "EIO=4") {
  const ws = new WebSocket(`${url.replace("http", "ws")}/socket.io/?transport=websocket&${query}`).on("error", () => {});
  t.after(() => ws.terminate());
  const messages = on(ws, "message");
  ws.next = async (...prefixes) => {
    for (;;) {
      const text = String((await messages.next()).value[0]);
      if (prefixes.some((prefix) => text.startsWith(prefix))) return text;
    }
  };
  await ws.next("0");
  return ws;
}

test("a guest signs in with a provider's newest key, keeps its character, and is told of its ban", async (t) => {
  const accounts = await provider(t);
  accounts.rotate();
  const server = await started(t, { ...accounts.flags, "unique-names": true });
  const stored = new Map();
  const storage = { getItem: (key) => stored.get(key), setItem: (key, value) => stored.set(key, value) };
  const guest = await join(t, server, { storage, name: " Ada\u202e  👩‍🚀" });
  await until(() => guest.token);
  await assert.rejects(join(t, server, { name: "ADA 👩‍🚀" }), { message: "name is taken" });

  const tokenOf = accounts.rotate();
  const token = tokenOf({ sub: "auth0|ada" });
  assert.equal((await join(t, server, { storage, token: () => token })).self.name, "Ada 👩‍🚀");
  await until(() => guest.status === "closed");
  for (const claims of [{ aud: "shop" }, { iss: "them" }, { exp: 1 }, { sub: "" }]) {
    await assert.rejects(join(t, server, { token: tokenOf({ sub: "bo", ...claims }) }), { message: "bad token" });
  }
  await server.logged(/check --jwt-audience.*"shop"/);

  await server.logged(/dashboard is at \S+\s/);
  const api = (path, init) => fetch(new URL(`/v1/characters${path}`, server.adminUrl), init);
  const [id] = (await (await api(`?account=${encodeURIComponent("auth0|ada")}`)).text()).match(/\d+/);
  const ban = async (body) => {
    assert.ok((await api(`/${id}/ban`, { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })).ok);
    const { message, data } = await connect(t, server.url, { auth: { token } }).catch((error) => error);
    assert.equal(message, "banned");
    return data;
  };
  assert.deepEqual(await ban({ reason: "for good" }), { reason: "for good" });
  const { reason, until: end } = await ban({ reason: "<rude>", seconds: 3600 });
  assert.deepEqual([reason, Math.round((Date.parse(end) - Date.now()) / 3600_000)], ["<rude>", 1]);
  assert.equal(await (await bare(t, server, `EIO=3&token=${token}`)).next("44"), '44"banned"');
  await server.logged(/(turned away a character that is banned;[^]*){3}/);
});

test("a provider that is down keeps out its accounts and nobody else", async (t) => {
  const accounts = Object.assign(await provider(t), { up: false });
  const server = await started(t, accounts.flags);
  await server.logged(/cannot fetch the keys of --jwks-url.*503/);
  await assert.rejects(connect(t, server.url, { auth: { token: accounts.rotate()({ sub: "ada" }) } }), { message: "unavailable" });
  await connect(t, server.url, { auth: { guest: true } });

  const { status, stderr } = run("serve", "--listen=127.0.0.1:0", `--jwks-url=${accounts.flags["jwks-url"]}`);
  assert.deepEqual([status, /needs --jwt-audience/.test(stderr)], [1, true]);
});

test("a connection makes three guests, and an address as many as it is given", async (t) => {
  const server = await started(t, { "max-guests-per-address": 4 });
  const ws = await bare(t, server);
  for (let guests = 0; guests < 3; guests++) {
    for (const packet of ["40", "42[1]", "41"]) ws.send(packet);
    assert.match(await ws.next("40", "44"), /^40/);
  }
  ws.send("40");
  assert.match(await ws.next("40", "44"), /too many new guests/);
  await server.logged(/its connection has made too many;/);
  await join(t, server);
  await assert.rejects(join(t, server), { message: "too many new guests" });
  await server.logged(/its address has made too many;/);
});

test("a hosted game's clients share a bound on what they leave unfinished, in the game too", async (t) => {
  const server = await host(t, { "max-unfinished-input": 390_000 });
  const player = await connect(t, server.url);
  const padding = "x".repeat(100_000);
  for (const hoard of [
    (ws) => ws.send(`40{"padding":"${padding}"}`),
    (ws) => ["40", '452-["echo"]', Buffer.from(padding)].forEach((part) => ws.send(part)),
    (ws) => ws.send(padding, { fin: false }),
  ]) {
    const greedy = await Promise.all(Array.from({ length: 8 }, () => bare(t, server)));
    greedy.forEach(hoard);
    await until(() => greedy.filter((ws) => ws.readyState === ws.CLOSED).length >= 5);
    assert.equal(await player.ask("echo", "still here"), "still here");
    for (const ws of greedy) ws.terminate();
  }
  await until(async () => (await (await fetch(`${server.url}/who`)).json()).players === 1);
  const upload = Buffer.alloc(60_000);
  for (let i = 0; i < 10; i++) assert.deepEqual(await player.ask("echo", [upload, upload]), [upload, upload]);
});
