// The real client library of each major version, over each transport.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import io4 from "socket.io-client";
import io1 from "socket.io-client-1";
import io2 from "socket.io-client-2";
import io3 from "socket.io-client-3";
import parser from "socket.io-msgpack-parser";
import { connect, serve } from "./support/server-process.mjs";
import { build } from "./support/tilewire.mjs";

const program = build("./server/internal/echo");
const text = "žluťoučký 游戏 🎮 Ã© \u2028";
const bytes = Buffer.from([0, 1, 30, 254, 255]);
const routes = { polling: ["polling"], websocket: ["websocket"], upgrade: ["polling", "websocket"] };

for (const [major, io, format] of [[1, io1], [2, io2], [3, io3], [4, io4], [3, io3, { parser }], [4, io4, { parser }]]) {
  describe(`client ${major}.x${format ? " with MessagePack" : ""}`, { timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await serve(program, major === 1 ? ["-latin1"] : [])));
    after(() => server.stop("SIGKILL"));

    for (const [route, transports] of Object.entries(routes)) {
      const open = (t, namespace = "", options = {}) => connect(t, io, server.url + namespace, { transports, ...format, ...options });

      test(`${route}: text beside binary, and acknowledgements both ways`, async (t) => {
        const socket = open(t);
        socket.emit("message", text, { bytes }, [], null);
        assert.deepEqual(await socket.next("message-back"), [text, { bytes }, [], null]);
        assert.deepEqual(await socket.ask("message-with-ack", bytes, text), [bytes, text]);
        assert.deepEqual(await socket.ask("message-with-ack"), []);
        socket.on("question", (question, answer) => answer(`${question}!`, bytes));
        assert.deepEqual(await socket.ask("ask", text), [true, `${text}!`, bytes]);
        assert.deepEqual(await socket.ask("whoami"), [socket.id]);
        socket.emit(7, { a: 1 });
        assert.deepEqual(await socket.next(7), [{ a: 1 }]);
        const long = "x".repeat(66_000);
        assert.deepEqual(await socket.ask("message-with-ack", long), [long]);
      });

      test(`${route}: nothing is lost or reordered`, async (t) => {
        const socket = open(t);
        let sent = 0;
        do {
          for (let i = 0; i < 20; i++) socket.emit("message", sent + i);
          for (let i = 0; i < 20; i++) assert.deepEqual(await socket.next("message-back"), [sent++]);
        } while (sent < 100 || socket.io.engine.transport.name !== transports.at(-1));
      });

      test(`${route}: namespaces, rooms and auth`, async (t) => {
        const credentials = major < 3 ? { query: { token: "a b" } } : { auth: { token: "a b" } };
        const [inside, outside, speaker] = [open(t, "/custom", credentials), open(t), open(t, "/custom")];
        assert.deepEqual(await inside.next("auth"), [{ token: "a b" }]);
        await Promise.all([inside, outside].map((socket) => socket.ask("join", "red")));
        speaker.emit("shout", "red", text);
        assert.deepEqual(await inside.next("news"), [text]);
        await outside.ask("whoami");
        assert.ok(!outside.names.includes("news"));
      });

      test(`${route}: a refusal carries its reason`, async (t) => {
        const reason = async (socket) => (major < 3 ? (await socket.next("(error)"))[0] : (await socket.next("(connect_error)"))[0].message);
        assert.equal(await reason(open(t, "", { query: { refuse: "no entry ✋" } })), "no entry ✋");
        assert.equal(await reason(open(t, "/nowhere")), "Invalid namespace");
      });

      test(`${route}: the last message precedes a kick or a close`, async (t) => {
        for (const [event, reason] of [["kick", "io server disconnect"], ["drop", "transport close"]]) {
          const socket = open(t);
          const heard = [];
          socket.on("last", (word) => heard.push(word));
          socket.emit(event);
          assert.equal((await socket.next("(disconnect)"))[0], reason);
          assert.deepEqual(heard, ["adiós"]);
        }
      });
    }
  });
}

test("SIGTERM closes only the transports, and the program ends well", { timeout: 60_000 }, async (t) => {
  const server = await serve(program);
  t.after(() => server.stop());
  const sockets = Object.values(routes).map((transports) => connect(t, io4, server.url, { transports }));
  await Promise.all(sockets.map((socket) => socket.next("auth")));
  assert.equal(await server.stop(), 0);
  for (const socket of sockets) assert.match((await socket.next("(disconnect)"))[0], /^transport (close|error)$/);
});
