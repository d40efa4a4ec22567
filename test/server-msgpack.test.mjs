// What is special to socket.io-msgpack-parser. server-clients.test.mjs runs the rest with it too.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import io from "socket.io-client";
import io2 from "socket.io-client-2";
import parser from "socket.io-msgpack-parser";
import { launchChromium, openWindow } from "./support/browser.mjs";
import { gameFolder } from "./support/game.mjs";
import { connect, serve } from "./support/server-process.mjs";
import { StockPlayer } from "./support/stock.mjs";
import { ROOT, build, serve as serveGame } from "./support/tilewire.mjs";

const timeout = 120_000;
const bytes = Buffer.from([0, 30, 255]);
let server;
before(async () => (server = await serve(build("./server/internal/echo"), ["-client", ROOT])));
after(() => server.stop("SIGKILL"));

const open = (t, options) => connect(t, io, server.url, { transports: ["websocket"], ...options });

test("a handler gets the very JSON that the default parser would send", { timeout }, async (t) => {
  const socket = open(t, { parser });
  const values = [
    { z: 1, gone: undefined, a: [undefined, null], method() {} },
    [new Date(1e12 + 5), new Date(-1), new Date(8.64e15), new Date(-8.64e15)],
    [NaN, Infinity, -0, 0.1, -1e-10, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER],
    ['"\\', "é🎮", "x".repeat(70_000), Array.from({ length: 300 }, (_, i) => i - 150)],
  ];
  for (const value of values) {
    assert.deepEqual(await socket.ask("spell", value), [JSON.stringify(value)]);
    assert.deepEqual(await socket.ask("message-with-ack", value), [JSON.parse(JSON.stringify(value))]);
  }
  assert.deepEqual(await socket.ask("message-with-ack", 2 ** 62, -(2 ** 62), undefined), [2 ** 62, -(2 ** 62), null]);
  assert.deepEqual(await socket.ask("message-with-ack", new Uint8Array(bytes).buffer, Buffer.alloc(0)), [bytes, Buffer.alloc(0)]);
});

test("clients of both formats share a broadcast", { timeout }, async (t) => {
  const sockets = [{ parser }, {}, { parser, transports: ["polling"] }, { parser }].map((options) => open(t, options));
  await Promise.all(sockets.map((socket) => socket.next("auth")));
  for (const [i, speaker] of sockets.entries()) {
    const news = { bytes: Buffer.from([i]), text: "é" };
    speaker.emit("announce", news);
    for (const socket of sockets) assert.deepEqual(await socket.next("news"), [news]);
  }
});

test("the limits fall at the same place in both formats", { timeout }, async (t) => {
  const nest = (depth) => (depth ? [nest(depth - 1)] : 0);
  const limits = {
    Nesting: [nest(31), nest(32)],
    Attachments: [Array(10).fill(bytes), Array(11).fill(bytes)],
    MessageSize: [Array(160_000).fill(false), Array(170_000).fill(false)],
  };
  for (const [limit, [fits, over]] of Object.entries(limits)) {
    for (const socket of [open(t, { parser }), open(t)]) {
      assert.deepEqual(await socket.ask("message-with-ack", fits), [fits]);
      socket.emit("message", over);
      await socket.next("(disconnect)");
      await server.logged(new RegExp(limit));
    }
  }
});

test("a parser that the server does not know is named in the log", { timeout }, async (t) => {
  const writing = (encode) => ({ parser: { ...parser, Encoder: class { encode = (packet) => [encode(packet)]; } } });
  open(t, writing(JSON.stringify));
  await server.logged(/has a custom parser.*give it the default one, or socket.io-msgpack-parser/);
  open(t, writing(() => bytes));
  await server.logged(/no packet of socket.io-msgpack-parser; give the client/);
  const old = connect(t, io2, server.url);
  await old.next("auth");
  old.io.engine.send(new parser.Encoder().encode({ type: 2, nsp: "/", data: ["message"] })[0]);
  await server.logged(/2.x client has a custom parser.*use socket.io-client 3 or later/);
});

test("the tile world takes such a client, with no setting", { timeout }, async (t) => {
  const game = await serveGame({ game: gameFolder(), "max-lag": "1m" });
  t.after(() => game.stop());
  const player = await new StockPlayer(t, game.url, { parser, credentials: { name: "Zoë" } }).join();
  await player.walkTo(2, 1);
  assert.deepEqual([player.self.name, player.self.x], ["Zoë", 2]);
});

test("the bundle socket.io.msgpack.min.js works in a browser", { timeout }, async (t) => {
  const browser = await launchChromium();
  const page = await (await openWindow(t, browser)).newPage();
  t.after(() => browser.close());
  await page.goto(server.url);
  await page.addScriptTag({ url: "/socket.io/socket.io.msgpack.min.js" });
  for (const transport of ["polling", "websocket"]) {
    const answer = await page.evaluate(async (transport) => {
      const socket = globalThis.io({ transports: [transport], forceNew: true });
      const { data, ...rest } = await socket.emitWithAck("message-with-ack", { data: new Uint8Array([0, 255]).buffer, text: "é🎮", when: new Date(5), big: 2 ** 40 });
      return { data: [...new Uint8Array(data)], ...rest };
    }, transport);
    assert.deepEqual(answer, { data: [0, 255], text: "é🎮", when: "1970-01-01T00:00:00.005Z", big: 2 ** 40 });
  }
});
