// The clients of one scenario on one side: stock ones, bare ones that speak Engine.IO by hand, and plain HTTP.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { Agent, request } from "node:http";
import { buffer } from "node:stream/consumers";
import WebSocket from "ws";
import { connect } from "../server-process.mjs";
import { until } from "../wait.mjs";

/** Clients come from here, so that a game cannot take a proxy's address for theirs. */
export const ADDRESS = "127.0.0.7";

export const ROUTES = { polling: ["polling"], WebSocket: ["websocket"], upgrade: ["polling", "websocket"] };

const agent = new Agent({ localAddress: ADDRESS });
let visits = 0;

export class Visit {
  /** The game keeps a journal of the connections that bear this name. */
  who = `visitor${++visits}`;

  constructor(t, game, version) {
    Object.assign(this, { t, game, version, url: game.url, protocol: version.major < 3 ? 3 : 4 });
  }

  /** Starts a stock client. `path` picks one of the game's servers. */
  dial({ io = this.version.io, namespace = "", query, transports = ROUTES.WebSocket, ...options } = {}) {
    return connect(this.t, io, this.url + namespace, { agent, transports, query: { who: this.who, ...query }, ...options });
  }

  /** Like `dial`, but waits until both ends are on the last of the transports. */
  async join(options = {}) {
    const socket = this.dial(options);
    await socket.next("(connect)");
    if (options.transports?.length > 1) await until(async () => (await socket.ask("transport"))[0] === options.transports.at(-1));
    return socket;
  }

  /** Waits for an entry of the game's journal, and returns all entries of its kind. */
  async noted(kind) {
    return until(async () => {
      const entries = (await this.journal()).filter((entry) => entry[0] === kind);
      return entries.length > 0 && entries.map((entry) => entry.slice(1));
    });
  }

  async journal() {
    return JSON.parse((await this.http(`/journal/${this.who}`)).text);
  }

  /** Starts a request, for the caller to end. */
  request(path, options = {}) {
    const sent = request(this.url, { path, agent, ...options });
    this.t.after(() => sent.on("error", () => {}).destroy());
    return sent;
  }

  async http(path, { body, ...options } = {}) {
    const [response] = await once(this.request(path, options).end(body), "response");
    const bytes = await buffer(response);
    return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
  }

  /** The address of an Engine.IO request. */
  address(path, query = {}) {
    return `${path}/?${new URLSearchParams({ EIO: this.protocol, transport: "polling", b64: 1, who: this.who, ...query })}`;
  }

  /** Opens a session by polling, and polls only when told to. */
  async barePolling(path = "/socket.io", { query, headers } = {}) {
    const response = await this.http(this.address(path, query), { headers });
    assert.equal(response.status, 200, response.text);
    const open = JSON.parse(response.text.match(/0(\{.*?\})/)[1]);
    const address = this.address(path, { ...query, sid: open.sid });
    let received = response.text;
    const session = {
      response,
      open,
      address,
      post: (packet) => this.http(address, { method: "POST", headers, body: this.protocol === 3 ? `${packet.length}:${packet}` : packet }),
      poll: () => this.http(address, { headers }),
      /** Polls until a text has come, and returns all that came. */
      async pollFor(text) {
        while (!received.includes(text)) {
          const answer = await session.poll();
          assert.equal(answer.status, 200, answer.text);
          received += answer.text;
        }
        return received;
      },
      /** Enters the main namespace. */
      enter: async () => {
        if (this.protocol === 4) await session.post("40");
        await session.pollFor("welcome");
        return session;
      },
    };
    return session;
  }

  /** Resolves to an open WebSocket with `next()` and `closed`, or to `{ refused }` with the status of the answer. */
  webSocket(path, { protocols, ...options } = {}) {
    const socket = new WebSocket(this.url.replace("http", "ws") + path, protocols, { agent, ...options });
    this.t.after(() => socket.terminate());
    const messages = on(socket, "message");
    socket.next = async () => {
      const [data, isBinary] = (await messages.next()).value;
      return isBinary ? data : data.toString();
    };
    socket.closed = new Promise((resolve) => socket.on("close", (code, reason) => resolve([code, reason.toString()])));
    socket.on("upgrade", (response) => (socket.headers = response.headers));
    return new Promise((resolve) => {
      socket.on("open", () => resolve(socket));
      socket.on("unexpected-response", (_, response) => resolve({ refused: response.statusCode }));
      socket.on("error", (error) => resolve({ refused: error.code }));
    });
  }

  /** Opens a session by WebSocket and enters the main namespace. It answers no ping. */
  async bareWebSocket(path = "/socket.io", options = {}) {
    const socket = await this.webSocket(this.address(path, { transport: "websocket" }), options);
    assert.equal(socket.refused, undefined);
    socket.open = JSON.parse((await socket.next()).slice(1));
    if (this.protocol === 4) socket.send("40");
    while (!(await socket.next()).includes("welcome"));
    return socket;
  }
}

/** The headers whose names match. */
export function pick(headers, pattern) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => pattern.test(name)));
}
