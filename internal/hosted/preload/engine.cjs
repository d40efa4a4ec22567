// The game's own engine answers every handshake, so its middleware, checks and headers all hold.
// A session that it has opened for tilewire is then moved onto a Line.
"use strict";

const { Line, OBSERVING } = require("./line.cjs");
const { settings, visits, warn } = require("./shared.cjs");

/** @typedef {import("./shared.cjs").Foreign} Foreign */

const BAD_REQUEST = 3;
/** Of httpCompression, in a game that has not asked for it. */
const DEFAULT_THRESHOLD = 1024;

/** @type {Set<Foreign>} */
const servers = new Set();

/** @param {Foreign} namespace */
const noteNamespace = (namespace) => void servers.add(namespace.server);

/** Before engine.io 4, options are the engine's own fields. @param {Foreign} engine */
const optionsOf = (engine) => engine.opts ?? engine;

/** @param {Foreign} engine */
function hostEngine(engine) {
  if (settings.messageSize) optionsOf(engine).maxHttpBufferSize = settings.messageSize;
  if (settings.origins) dropCors(engine);
  refuseStrays(engine);
  if (settings.prefixed) prefixIds(engine);

  /** What a session sent before the engine announced it: the open packet, and in 2.x the first message. */
  const early = new WeakMap();
  const { emit } = engine;
  engine.emit = function (/** @type {string} */ name, /** @type {Foreign[]} */ ...args) {
    const [socket, packets] = args;
    const connection = (name === "flush" || name === "connection") && !(socket.transport instanceof Line) && visits.get(socket.request)?.connection;
    if (connection && name === "flush") early.set(socket, [...(early.get(socket) ?? []), ...packets]);
    else if (connection) new Line(connection, socket).open(termsOf(engine, socket), [...(early.get(socket) ?? []), ...socket.writeBuffer.splice(0)]);
    return emit.call(this, name, ...args);
  };
  engine.on("newListener", (/** @type {string} */ name) => {
    if (OBSERVING.has(name)) for (const socket of Object.values(engine.clients)) socket.transport.observed = true;
  });
}

/** @param {Foreign} engine @param {Foreign} socket */
function termsOf(engine, socket) {
  const { pingInterval, pingTimeout, upgradeTimeout, maxHttpBufferSize, cors } = optionsOf(engine);
  const limited = (/** @type {number} */ number) => Math.min(Math.ceil(number), 2 ** 31 - 1);
  return {
    id: String(socket.id),
    pingInterval: limited(pingInterval),
    pingTimeout: limited(pingTimeout),
    upgradeTimeout: limited(upgradeTimeout),
    messageSize: limited(maxHttpBufferSize || Infinity),
    latin1: !engine.constructor.errors?.FORBIDDEN, // only engine.io 1.x lacks that
    screen: engine.middlewares?.length > (cors ? 1 : 0) || engine.listenerCount("headers") > 0,
  };
}

/** @param {Foreign} engine */
function dropCors(engine) {
  if (!engine.opts?.cors) return;
  engine.opts.cors = engine.corsMiddleware = false;
  engine.middlewares?.shift();
}

let strayReported = false;

/**
 * Refuses a request that the engine takes for a handshake and tilewire does not, or the
 * other way round. Its session would have no connection, or would get round every limit.
 * @param {Foreign} engine
 */
function refuseStrays(engine) {
  const { verify } = engine;
  engine.verify = function (/** @type {Foreign} */ request, /** @type {boolean} */ upgrade, /** @type {Function} */ done) {
    overrule();
    const visit = request.method === "OPTIONS" ? undefined : visits.get(request);
    const stray = visit && (!visit.connection || Boolean(visit.handshake) === Boolean(request._query.sid));
    return verify.call(this, request, upgrade, (/** @type {Foreign[]} */ ...verdict) => {
      const allowed = verdict.length === 0 || verdict[1] === true;
      if (!stray || !allowed) return done(...verdict);
      const { EIO, b64, sid } = request._query;
      if (!strayReported && [EIO, b64, sid].every((value) => value === undefined)) {
        strayReported = true; // tilewire knows any other for a client's, and logs it
        warn("refused a handshake with no EIO in its URL; give the client EIO=3 or EIO=4");
      }
      return done(BAD_REQUEST, false);
    });
  };
}

/**
 * A prefix tells other nodes where a session is, and keeps the ids of copies apart.
 * The game may replace generateId at any time, so that is wrapped only during a handshake.
 * @param {Foreign} engine
 */
function prefixIds(engine) {
  const { handshake } = engine;
  engine.handshake = function (/** @type {string} */ transport, /** @type {object} */ request, /** @type {unknown[]} */ ...rest) {
    const prefix = visits.get(request)?.prefix ?? "";
    const { generateId } = engine;
    engine.generateId = () => {
      const id = generateId.call(this, request);
      return id?.then ? id.then((/** @type {string} */ own) => prefix + own) : prefix + id;
    };
    try {
      return handshake.call(this, transport, request, ...rest);
    } finally {
      engine.generateId = generateId;
    }
  };
}

/** Gives socket.io those of tilewire's settings that win over its own, which the game may set at any time. */
function overrule() {
  for (const io of servers) {
    if (settings.origins) io.origins?.("*:*");
    if (settings.joinTimeout) io.connectTimeout?.(settings.joinTimeout);
  }
}

/**
 * Lists what the game asks of an engine and does not get.
 * @param {Foreign} engine
 */
function unmet(engine) {
  const { perMessageDeflate, httpCompression, transports, wsEngine } = optionsOf(engine);
  return [
    perMessageDeflate && "perMessageDeflate: WebSocket messages are not compressed",
    httpCompression && httpCompression.threshold !== DEFAULT_THRESHOLD && "httpCompression: polls are not compressed",
    transports.includes("webtransport") && "transports: there is no WebTransport",
    typeof wsEngine === "string" && wsEngine !== "ws" && "wsEngine: tilewire has its own WebSockets",
    settings.prefixed && engine.generateId !== Object.getPrototypeOf(engine).generateId && "generateId: over several copies or nodes, each id gets a prefix",
  ].filter(Boolean);
}

/**
 * Disconnects as the game would, so that the client does not come back by itself.
 * @param {Foreign} conn
 */
function kick(conn) {
  const values = (/** @type {Foreign} */ table) => (table instanceof Map ? [...table.values()] : Object.values(table));
  const sockets = [...servers].flatMap((io) => values(io._nsps ?? io.nsps)).flatMap((namespace) => values(namespace.sockets));
  sockets.find((socket) => socket.conn === conn)?.disconnect(true);
  conn.close();
}

module.exports = { hostEngine, kick, noteNamespace, unmet };
