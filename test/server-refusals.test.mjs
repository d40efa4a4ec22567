// On each kind of game, a client that is turned away leaves one line in the log. server/refusal_test.go has the causes that they all share.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { on, once } from "node:events";
import { describe, test } from "node:test";
import { io } from "socket.io-client";
import io2 from "socket.io-client-2";
import parser from "socket.io-msgpack-parser";
import WebSocket from "ws";
import { install, VERSIONS } from "./support/faithful/twice.mjs";
import { gameFolder } from "./support/game.mjs";
import { COMMAND, logOf } from "./support/hosted/host.mjs";
import { connect } from "./support/server-process.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { build, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

const parlour = build("./test/support/parlour");
const SECRET = "hunter2-secret";
const KEY = "0123456789abcdef".repeat(4);

function jwt(claims) {
  const signed = [{ alg: "HS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", KEY).update(signed).digest("base64url")}`;
}

/** The ways to approach a server. */
function clientsOf(t, { url }) {
  const stock = (options, namespace = "", library = io) => connect(t, library, url + namespace, { transports: ["websocket"], ...options });
  return {
    stock,
    get: (query, path = "/socket.io") => fetch(`${url}${path}/?${query}&token=${SECRET}`).then((response) => response.text()),
    refused: (auth) => stock({ auth }).next("(connect_error)"),
    player: (credentials) => new StockPlayer(t, url, { credentials }).join(),
    /** Resolves to a WebSocket that has had its open packet. `next(prefix)` waits for a message, and `status` for the close. */
    async bare(query = "EIO=4", protocols) {
      const ws = new WebSocket(`${url.replace("http", "ws")}/socket.io/?transport=websocket&${query}`, protocols);
      t.after(() => ws.terminate());
      const messages = on(ws, "message", { close: ["close"] });
      ws.status = once(ws, "close").then(([status]) => status);
      ws.next = async (prefix) => {
        while (!String((await messages.next()).value[0]).startsWith(prefix));
      };
      await ws.next('0{"sid":');
      return ws;
    },
  };
}

async function closedWith(status, socket, message, options) {
  const ws = await socket;
  ws.send(message, options);
  assert.equal(await ws.status, status);
}

// A row has a name, what the one line matches or else null for no line, and what the client does.
const SHARED = [
  ["a stripped upgrade", /a proxy has probably removed; in nginx/, (c) => c.get("EIO=4&transport=websocket")],
  ["huge cookies", /no readable HTTP request/, (c) => c.get(`padding=${"x".repeat(50_000)}`).catch(() => {})], // net/http reads up to 8 KiB past its limit
  ["a wrong path", /path where Socket.IO is not served.*"path":"\/game\/socket.io\/"/, (c) => c.get("EIO=4&transport=polling", "/game/socket.io")],
  ["another server's session", /make it sticky/, (c) => c.get(`EIO=4&transport=polling&sid=${SECRET}`)],
  ["JSONP", /without JSONP/, (c) => c.get("EIO=4&transport=polling&j=0")],
  ["a wrong namespace", /namespace that the game does not have.*"\/game"/, (c) => c.stock({}, "/game").next("(connect_error)")],
  ["a large message", /--max-message-size/, (c) => closedWith(1009, c.bare(), "4".repeat(1_000_001))],
  ["bad UTF-8", /not UTF-8/, (c) => closedWith(1007, c.bare(), Buffer.from([0x34, 0xe9]), { binary: false })],
  ["a subprotocol", null, async (c) => {
    const ws = await c.bare("EIO=4", ["arduino"]);
    ws.close(4000);
    assert.deepEqual([ws.protocol, await ws.status], ["arduino", 4000]);
  }],
];

async function unity(c) {
  const ws = await c.bare();
  ws.send("2");
  await ws.next("3");
  ws.close();
}

const OURS = [
  ...SHARED,
  ["bad JSON", /check the JSON/, (c) => closedWith(1008, c.bare(), `42/a,["${SECRET}`)],
  ["Unity's old client", null, unity],
];

const GAMES = {
  "the tile world": {
    start: () => serve({ game: gameFolder(), "unique-names": true, "jwt-key": KEY, "jwt-audience": "game" }),
    rows: [
      ...OURS,
      ["a long name", /for its auth.*name is too long/, (c) => c.refused({ name: "x".repeat(65) })],
      ["a guest of another database", /guest token is not known/, (c) => c.refused({ token: `guest_${SECRET}` })],
      ["an old token", /token is not valid.*expired/, (c) => c.refused({ token: jwt({ sub: SECRET, aud: "game", exp: 1 }) })],
      ["another app's token", /--jwt-audience.*shop/, (c) => c.refused({ token: jwt({ sub: SECRET, aud: "shop" }) })],
      ["a taken name", /--unique-names/, async (c) => (await c.player({ name: "Ada" }), c.refused({ name: "Ada" }))],
      ["a second login", /newer login/, async (c) => {
        const credentials = { token: jwt({ sub: "bo", aud: "game" }) };
        const first = await c.player(credentials);
        await c.player(credentials);
        await until(() => first.disconnected);
      }],
    ],
  },
  "a strict tile world": {
    start: () => serve({ game: gameFolder(), "join-timeout": "3s", "max-guests-per-address": 1 }),
    rows: [
      ["a token, with no accounts", /has no accounts/, (c) => c.refused({ token: SECRET })],
      ["no join", /did not ask to join/, (c) => c.stock().next("(disconnect)")],
      ["a second guest", /--max-guests-per-address/, async (c) => (await c.player(), c.refused({}))],
    ],
  },
  "a tile world with no guests": {
    start: () => serve({ game: gameFolder(), "no-guests": true, "jwt-key": KEY }),
    rows: [["a guest", /--no-guests/, (c) => c.refused({})]],
  },
  "room types": {
    start: () => serve({ "max-rooms": 2 }, { binary: parlour }),
    rows: [
      ...OURS,
      ["a full room", /room is full.*"type":"table"/, async (c) => {
        for (let i = 0; i < 5; i++) await c.stock().ask("sit", SECRET);
      }],
      ["a locked room", /room is locked/, async (c) => {
        const first = c.stock();
        await first.ask("sit", "locked");
        await first.ask("lock");
        await c.stock().ask("sit", "locked");
      }],
      ["one room too many", /--max-rooms/, (c) => c.stock().ask("sit", "third")],
    ],
  },
  "a full hosted game": {
    start: () => serve({ "room-size": 1, processes: 1 }, { command: COMMAND }),
    rows: [
      ["no room", /--room-size/, async (c) => (await c.stock().next("(connect)"), c.get("EIO=4&transport=polling"))],
    ],
  },
  "a hosted game of 4.x": {
    start: () => serve({}, { command: COMMAND, env: { OPTIONS: JSON.stringify({ connectTimeout: 3000 }) } }),
    rows: [
      ...SHARED,
      ["bad JSON", /packet that it cannot take/, (c) => closedWith(1000, c.bare(), `42["${SECRET}`)],
      ["MessagePack", /same parser/, (c) => once(c.stock({ parser }).io, "close")],
      ["Unity's old client", /give it EIO=3/, (c) => closedWith(1008, c.bare(), "2")],
      ["client 2.x", /allowEIO3/, (c) => c.stock({}, "", io2).next("(connect_error)")],
      ["client 1.0", /allowEIO3/, (c) => c.get("EIO=2&transport=polling")],
      ["no connect", /JoinTimeout/, async (c) => (await c.bare()).status],
    ],
  },
  "a hosted game of 2.x": {
    start: () => serve({}, { command: ["node", "game.cjs"], cwd: install("game", VERSIONS.find(({ name }) => name === "2.5")) }),
    rows: [
      ["Unity's old client", null, unity],
      ["client 1.0", null, async (c) => (await c.bare("EIO=2")).next("40")],
      ["Swift's old client", null, async (c) => (await c.bare("")).next("40")],
      ["middleware", /own middleware/, (c) => c.stock({ query: { refuse: SECRET } }, "", io2).next("(error)")],
      ["allowRequest", /its allowRequest/, (c) => c.get("EIO=3&transport=polling", "/guarded")],
      ["transports", /transports options/, (c) => c.get("EIO=3&transport=polling", "/only-websocket")],
    ],
  },
};

describe("the log", { concurrency: true }, () => {
  for (const [kind, { start, rows }] of Object.entries(GAMES)) {
    test(`of ${kind}`, { timeout: 120_000 }, async (t) => {
      const server = await start();
      t.after(() => server.stop("SIGKILL"));
      const lines = () => logOf(server).filter(({ msg, from }) => !from && /^(refused|closed|turned away|a client|the hosted game)/.test(msg)).map((line) => JSON.stringify(line));
      let expected = 0;
      for (const [name, pattern, provoke] of rows) {
        await provoke(clientsOf(t, server));
        if (pattern) assert.match(await until(() => lines()[expected]), pattern, `${name}: ${lines().join("\n")}`);
        expected += pattern ? 1 : 0;
      }
      await server.stop();
      assert.equal(lines().length, expected, lines().join("\n"));
      assert.doesNotMatch(server.output.stderr, /hunter2/);
    });
  }
});
