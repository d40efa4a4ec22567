// Turns the game's HTTP server to a private socket, whatever port it names, and gives each request there its client's address.
"use strict";

const net = require("node:net");
const { networkInterfaces } = require("node:os");
const { announce } = require("./control.cjs");
const { inFolder, mark, settings, visits, warn } = require("./shared.cjs");

/** @typedef {import("./shared.cjs").Foreign} Foreign */

/**
 * @typedef {object} Turned A server whose `listen` was turned.
 * @property {string} path Where it listens instead.
 * @property {unknown[]} asked The arguments that it gave.
 * @property {net.Server} [outer] What listens there for it.
 */

/** How long a server may listen without Socket.IO before the log says that it is not hosted. */
const ATTACH_WITHIN_MS = 1000;

const { listen } = net.Server.prototype;
/** @type {Map<Foreign, Turned>} */
const turned = new Map();
/** @type {WeakMap<Foreign, Foreign[]>} */
const engines = new WeakMap();
const prepared = new WeakSet();
let hosted = /** @type {Foreign} */ (undefined);
let sockets = 0;

const newPath = () => inFolder(`${process.pid}-${++sockets}`);
const hasIPv6 = () => Object.values(networkInterfaces()).flat().some((own) => own?.address.includes(":"));

/** @param {Foreign} server */
const isWebServer = (server) => server instanceof net.Server && ("headersTimeout" in server || "updateSettings" in server);

/**
 * @param {Foreign[]} args Those of `listen`.
 * @returns {net.AddressInfo | string}
 */
function askedAddress([first, second]) {
  const { port = 0, host, path } = typeof first === "object" && first ? first : { port: first ?? 0, host: second };
  if (path || Number.isNaN(Number(port))) return path ?? port;
  const named = typeof host === "string" && Number.isNaN(Number(host)) && host; // a number there is the backlog
  const address = named === "localhost" ? "127.0.0.1" : named || (hasIPv6() ? "::" : "0.0.0.0");
  return { address, family: address.includes(":") ? "IPv6" : "IPv4", port: Number(port) };
}

net.Server.prototype.listen = /** @this {net.Server} @param {Foreign[]} args */ function (...args) {
  if (!isWebServer(this)) return listen.apply(this, /** @type {Foreign} */ (args));
  mark("listened");
  if (typeof args[args.length - 1] === "function") this.once("listening", args.pop());
  this.prependOnceListener("listening", () => settle(this));
  const address = askedAddress(args);
  // Any free port is in nobody's way, and its user needs to know the real one.
  if (typeof address === "object" && address.port === 0) return listen.apply(this, /** @type {Foreign} */ (args));

  const path = newPath();
  turned.set(this, { path, asked: args });
  this.address = () => (this.listening ? address : null);
  this.once("close", () => {
    turned.get(this)?.outer?.close();
    turned.delete(this);
  });
  return listen.call(this, { path, exclusive: true, backlog: 4096 });
};

/** @param {Foreign} server @param {Foreign} engine */
function attach(server, engine) {
  engines.set(server, [...(engines.get(server) ?? []), engine]);
  if (server.listening) settle(server);
}

/**
 * Hosts the first server that both listens and has Socket.IO. Any other gets the port that it asked for.
 * @param {Foreign} server
 */
function settle(server) {
  if (engines.has(server) && !hosted?.listening) hosted = server;
  if (server === hosted) host(server);
  else expose(server);
}

/**
 * Opens a server's own port. It may yet get Socket.IO, so the log hears of it only later.
 * @param {Foreign} server
 */
function expose(server) {
  const own = turned.get(server);
  if (!own || own.outer) return;
  let outcome = settings.first ? "not through tilewire" : "only the first copy may";
  own.outer = relay(server).on("error", (error) => {
    outcome = `cannot be reached: ${error.message}. If that port is tilewire's, give --listen the one that Socket.IO asks for`;
  });
  if (settings.first) listen.apply(own.outer, /** @type {Foreign} */ (own.asked));
  setTimeout(() => {
    if (server === hosted || !server.listening) return;
    const what = engines.has(server) ? "another Socket.IO server, which is not hosted," : "an HTTP server without Socket.IO";
    warn(`${what} listens on ${server.address().port ?? server.address()}, and ${outcome}`);
  }, ATTACH_WITHIN_MS).unref();
}

/** @param {Foreign} server */
function relay(server) {
  const outer = net.createServer({ allowHalfOpen: true }, (socket) => server.emit("connection", socket));
  server.once("close", () => outer.close());
  return outer.unref();
}

/** @param {Foreign} server */
function host(server) {
  const own = turned.get(server) ?? { path: newPath(), asked: [] };
  own.outer?.close();
  if (!turned.has(server)) listen.call(relay(server), { path: own.path, exclusive: true, backlog: 4096 });
  // What the game starts from now on is its own affair.
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(/--require "[^"]*tilewire-\d+\/index\.cjs" /, "") ?? "";
  const secure = "setSecureContext" in server;
  if (!prepared.has(server)) {
    prepared.add(server);
    if (secure) skipTLS(server);
    identifyVisitors(server, secure);
  }
  announce(own.path, secure, () => engines.get(server) ?? []);
}

/** @param {Foreign} server */
function skipTLS(server) {
  server.removeAllListeners("connection");
  server.on("connection", (/** @type {net.Socket} */ socket) => server.emit("secureConnection", Object.assign(socket, { alpnProtocol: false })));
}

/** @param {Foreign} server @param {boolean} secure */
function identifyVisitors(server, secure) {
  const { emit } = server;
  const dualStack = server.address().address === "::";
  server.emit = function (/** @type {string} */ name, /** @type {Foreign[]} */ ...args) {
    const [request] = args;
    const visit = request?.headers?.[settings.header] && takeVisit(request);
    if (visit) describeClient(request.socket, visit, dualStack, secure);
    if (!visit?.direct) return emit.call(this, name, ...args);
    engines.get(server)?.[0][name === "upgrade" ? "handleUpgrade" : "handleRequest"](...args);
    return true;
  };
}

/**
 * Makes a private connection look like the client's. tilewire never sends two clients' requests over one.
 * @param {net.Socket} socket @param {import("./shared.cjs").Visit} visit @param {boolean} dualStack @param {boolean} secure
 */
function describeClient(socket, visit, dualStack, secure) {
  const asNodeWould = (/** @type {string} */ address) => (dualStack && net.isIPv4(address) ? `::ffff:${address}` : address);
  const [, localAddress = "", localPort] = visit.local.match(/^\[?(.*?)\]?:(\d+)$/) ?? [];
  const remoteAddress = asNodeWould(visit.address);
  const facts = {
    remoteAddress, remotePort: visit.port, remoteFamily: net.isIPv4(remoteAddress) ? "IPv4" : "IPv6",
    localAddress: asNodeWould(localAddress), localPort: Number(localPort), encrypted: secure || visit.secure || undefined,
  };
  for (const [key, value] of Object.entries(facts)) Object.defineProperty(socket, key, { value, configurable: true, writable: true });
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {import("./shared.cjs").Visit}
 */
function takeVisit(request) {
  const visit = JSON.parse(String(request.headers[settings.header]));
  delete request.headersDistinct?.[settings.header]; // now, since Node makes it from the raw headers that it has counted
  visits.set(request, visit);
  delete request.headers[settings.header];
  request.rawHeaders.splice(request.rawHeaders.findIndex((name) => name.toLowerCase() === settings.header), 2);
  return visit;
}

module.exports = { attach, isWebServer };
