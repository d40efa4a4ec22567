// A Line is the transport of a session whose connection tilewire holds.
"use strict";

const EventEmitter = require("node:events");
const { Kind, post, send } = require("./pipe.cjs");
const { settings, visits } = require("./shared.cjs");

/** @typedef {import("./shared.cjs").Foreign} Foreign */

/** The events that cost something for each packet, and so are emitted only once the game listens to one. */
const OBSERVING = new Set(["packetCreate", "flush", "drain"]);

/** @type {Map<number, Line>} */
const lines = new Map();

// A real transport is not writable from a write until the code that wrote has returned. Volatile emits depend on that.
let turn = 1;
let turnEnding = false;
function endTurn() {
  turn++;
  turnEnding = false;
}

/** What a client that is not keeping up is said to have waiting. tilewire alone knows the true amount. */
const CONGESTED_BYTES = 256 << 10;

/** What a Close tells tilewire of the client, for its log. */
const Fault = { NONE: "", PACKET: "packet", SILENCE: "silence" };

const nothing = () => {};

class Line extends EventEmitter {
  /** The number of the latest record that the pipe has queued for it. */
  lastRecord = -1;
  wroteInTurn = 0;
  congested = false;
  observed = false;
  readyState = "open";

  /** @param {number} connection @param {Foreign} conn The engine's socket. */
  constructor(connection, conn) {
    super();
    this.connection = connection;
    this.conn = conn;
    this.real = conn.transport;
    /** @type {string} */
    this.name = this.real.name;
    this.sid = conn.id;
    this.protocol = this.real.protocol;
    // From Engine.IO 4. Only engines that have two protocols name the one in use, and only those before 4 have no opts.
    this.serverPings = conn.protocol ? conn.protocol === 4 : "opts" in conn.server;
    this.supportsBinary = this.real.supportsBinary;
    /** Why the game would be closing, if it did so now. socket.io hands on a packet that it can take only in a later tick. */
    this.fault = this.serverPings ? Fault.SILENCE : Fault.NONE;
  }

  /** @param {object} terms @param {{type: string, data: Foreign}[]} packets The open packet, and any messages after it. */
  open(terms, [open, ...messages]) {
    const { conn } = this;
    this.real.discard();
    conn.clearTransport();
    conn.setTransport(this);
    // tilewire keeps the heartbeat, and leads an upgrade once the engine has allowed it.
    clearTimeout(conn.pingIntervalTimer);
    conn.setPingTimeout = conn.resetPingTimeout = nothing;
    conn.maybeUpgrade = conn._maybeUpgrade = allowUpgrade;
    conn.sendPacket = sendPacket;
    conn.on("newListener", noteListener);
    this.observed = [...OBSERVING].some((name) => conn.server.listenerCount(name) > 0);

    conn.request.socket = this.socket?._socket ?? conn.request.socket;

    lines.set(this.connection, this);
    post(this, Kind.OPENED, JSON.stringify({ ...terms, protocol: this.serverPings ? 4 : 3, open: open.data }));
    for (const { data } of messages) send(this, data);
  }

  get writable() {
    return this.wroteInTurn !== turn && !this.congested;
  }

  /** Stands for the WebSocket and its TCP socket, which games reach into to tune, to measure lag, or to hang up. */
  get socket() {
    if (this.name !== "websocket") return undefined;
    const value = () => this.close();
    const open = this.readyState === "open";
    const _socket = Object.create(this.real.socket?._socket ?? this.conn.request.socket, {
      destroy: { value }, end: { value }, destroyed: { get: () => this.readyState !== "open" },
    });
    return { _socket, close: value, terminate: value, readyState: open ? 1 : 3, bufferedAmount: this.congested ? CONGESTED_BYTES : 0 };
  }

  /** Lets a later request of the session through, which the engine's middleware has seen. @param {Foreign} request */
  onRequest(request) {
    if (request.method === "OPTIONS") return this.real.onRequest(request);
    const { res } = request;
    res.writeHead(200, this.real.headers(request, visits.has(request) ? { [settings.header]: "passed" } : {}));
    res.end();
  }

  discard() {}

  /** @param {() => void} [done] */
  close(done) {
    if (this.readyState === "closed") return;
    this.readyState = "closed";
    lines.delete(this.connection);
    post(this, Kind.CLOSE, this.fault);
    done?.();
    this.emit("close");
  }

  /** Acts on a record from tilewire. @param {number} kind @param {string | Buffer} data */
  receive(kind, data) {
    const { conn } = this;
    switch (kind) {
      case Kind.TEXT:
      case Kind.BINARY:
        this.fault = Fault.PACKET;
        try {
          return conn.onPacket({ type: "message", data });
        } finally {
          this.fault = Fault.NONE;
        }
      case Kind.CLOSE:
        return conn.onClose(data);
      case Kind.PINGED:
        if (this.serverPings) return conn.emit("packetCreate", { type: "ping", options: {} });
        conn.emit("packet", { type: "ping" });
        conn.emit("packetCreate", { type: "pong", options: {} });
        return conn.emit("heartbeat");
      case Kind.PONGED:
        conn.emit("packet", { type: "pong" });
        return conn.emit("heartbeat");
      case Kind.UPGRADED:
        this.name = "websocket";
        conn.upgraded = true;
        return conn.emit("upgrade", this);
      case Kind.CONGESTED:
      case Kind.DRAINED:
        this.congested = kind === Kind.CONGESTED;
    }
  }
}

// These become methods of the engine's socket.

/** @this {Foreign} @param {string} type @param {Foreign} data @param {Foreign} options @param {Function} [callback] */
function sendPacket(type, data, options, callback) {
  /** @type {Line} */
  const line = this.transport;
  if (line.readyState !== "open" || type !== "message") return;
  if (line.observed) sendObserved(line, { type, options: typeof options === "object" ? options : {}, data });
  else send(line, data);
  line.wroteInTurn = turn;
  if (!turnEnding) {
    turnEnding = true;
    process.nextTick(endTurn);
  }
  const sent = callback ?? options;
  if (typeof sent === "function") setImmediate(sent, line);
}

/** @param {Line} line @param {{type: string, options: object, data: Foreign}} packet */
function sendObserved(line, packet) {
  const { conn } = line;
  conn.emit("packetCreate", packet);
  conn.emit("flush", [packet]);
  conn.server.emit("flush", conn, [packet]);
  send(line, packet.data);
  conn.emit("drain");
  conn.server.emit("drain", conn);
}

/** @this {Foreign} @param {Foreign} transport */
function allowUpgrade(transport) {
  this.emit("upgrading", transport.on("error", nothing));
  transport.close();
}

/** @this {Foreign} @param {string} name */
function noteListener(name) {
  if (OBSERVING.has(name)) this.transport.observed = true;
}

module.exports = { Line, OBSERVING, lines };
