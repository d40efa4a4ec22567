// One small game, in Node and ported to package server: real clients must see the same of both.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import io4 from "socket.io-client";
import io2 from "socket.io-client-2";
import { connect, serve } from "./support/server-process.mjs";
import { build } from "./support/tilewire.mjs";

const port = build("./test/support/tavern");
const original = `${import.meta.dirname}/support/tavern/tavern.mjs`;

for (const [language, program, args] of [["Node", process.execPath, [original]], ["Go", port, []]]) {
  describe(`the tavern in ${language}`, { timeout: 60_000 }, () => {
    let server;
    before(async () => (server = await serve(program, args)));
    after(() => server.stop("SIGKILL"));
    const enter = (t, name, namespace = "") => connect(t, io4, server.url + namespace, { query: { name } });

    test("a connect error has data", async (t) => {
      const [{ message, data }] = await enter(t, "banned").next("(connect_error)");
      assert.deepEqual({ message, data }, { message: "banned", data: { days: 3 } });
    });

    test("a second login replaces the first, and a route sees it", async (t) => {
      const first = enter(t, "twice");
      await first.ask("count");
      const second = enter(t, "twice");
      assert.equal((await first.next("(disconnect)"))[0], "io server disconnect");
      await second.ask("count");
      assert.ok((await (await fetch(server.url)).json()).includes("twice"));
    });

    test("middleware refuses an event, and a handler runs once", async (t) => {
      const socket = enter(t, "Ada");
      socket.emit("buy", () => assert.fail("it was let through"));
      assert.deepEqual(await socket.next("refused"), ["no gold"]);
      assert.deepEqual(await socket.ask("load"), [3]);
      assert.deepEqual(await socket.ask("buy"), [2]);
      socket.emit("load", () => assert.fail("it ran twice"));
      assert.deepEqual(await socket.ask("buy"), [1]);
    });

    test("one listener of two is removed", async (t) => {
      const socket = enter(t, "loud");
      await socket.ask("toast");
      socket.emit("hush");
      await socket.ask("toast");
      assert.deepEqual(socket.names, ["cheers"]);
    });

    test("an acknowledgement needs no timeout", async (t) => {
      const socket = enter(t, "thirsty");
      socket.on("which?", (answer) => answer("mead"));
      socket.emit("order");
      assert.deepEqual(await socket.next("served"), ["mead"]);
    });

    test("a socket is still in its rooms while disconnecting", async (t) => {
      const [stays, goes] = [enter(t, "stays"), enter(t, "goes")];
      await Promise.all([stays.ask("sit", "bar"), goes.ask("sit", "bar")]);
      goes.disconnect();
      assert.deepEqual(await stays.next("leaving"), ["goes", "client namespace disconnect", 2]);
    });

    test("namespaces are made on demand, and deleted", async (t) => {
      const first = enter(t, "a", "/table-1");
      assert.deepEqual(await first.next("seated"), ["/table-1", 1]);
      assert.deepEqual(await enter(t, "b", "/table-2").next("seated"), ["/table-2", 1]);
      const second = enter(t, "c", "/table-1");
      assert.deepEqual(await first.next("seated"), ["/table-1", 2]);
      first.emit("close");
      assert.equal((await second.next("(disconnect)"))[0], "io server disconnect");
      assert.deepEqual(await enter(t, "d", "/table-1").next("seated"), ["/table-1", 1]);
      assert.equal((await enter(t, "e", "/table-x").next("(connect_error)"))[0].message, "Invalid namespace");
    });
  });
}

// At 500 events a second the burst takes 3 s, which is two whole heartbeats of this server.
describe("a burst that outlasts the heartbeat", { concurrency: true, timeout: 60_000 }, () => {
  let server;
  before(async () => (server = await serve(port)));
  after(() => server.stop("SIGKILL"));
  for (const [major, io] of [[2, io2], [4, io4]]) {
    for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) {
      test(`${major}.x over ${transports.join(" and ")}`, async (t) => {
        const socket = connect(t, io, server.url, { transports, query: { name: t.name } });
        for (let i = 0; i < 2000; i++) socket.emit("sip");
        assert.deepEqual(await Promise.race([socket.ask("count"), socket.next("(disconnect)")]), [2000]);
      });
    }
  }
});
