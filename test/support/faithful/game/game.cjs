// A game for any version of socket.io, which knows nothing of tilewire. Each path has a Socket.IO server with options of its own.
const { createServer } = require("node:http");
const socketIO = require("socket.io");
const { note, watchEngine } = require("./journal.cjs");
const { play } = require("./play.cjs");
const { addWebSocket, app, logIn } = require("./site.cjs");

const major = parseInt(require("./node_modules/socket.io/package.json").version);
const server = createServer(app).setMaxListeners(0);

function open(path, options = {}) {
  const io = socketIO(server, { path, ...options });
  watchEngine(io.engine);
  io.on("connection", (socket) => play(io, socket));
  return io;
}

const main = open("/socket.io");
main.use((socket, next) => {
  const { refuse } = socket.handshake.query;
  setImmediate(next, refuse && new Error(refuse));
});
main.of("/club").use(checkTicket).on("connection", (socket) => play(main, socket));

function checkTicket(socket, next) {
  const { ticket } = socket.handshake.auth ?? socket.handshake.query;
  next(ticket === "gold ✓" ? undefined : Object.assign(new Error("no ticket"), { data: { price: 5 } }));
}

open("/deep/down/io");
open("/only-polling", { transports: ["polling"] });
open("/only-websocket", { transports: ["websocket"] });
open("/no-upgrades", { allowUpgrades: false });
open("/quick", { pingInterval: 40, pingTimeout: 54_321 });
open("/impatient", { pingInterval: 50, pingTimeout: 100 });
open("/small", { maxHttpBufferSize: 1000 });
open("/large", { maxHttpBufferSize: 50e6 });
open("/compressed", { perMessageDeflate: { threshold: 16 }, httpCompression: { threshold: 16 } });
open("/counted");
open("/named").engine.generateId = (request) => `id-of-${request._query.who}`;
open("/guarded", {
  allowRequest(request, answer) {
    request.guest = request.headers["x-guest"];
    note(request, "allowRequest", request.connection.remoteAddress);
    setImmediate(() => (request.guest ? answer(null, true) : answer(major < 3 ? 3 : "guests only", false)));
  },
});

if (major < 3) {
  open("/friends", { origins: "friend.example:80" });
  open("/cookie", { cookie: "seat", cookiePath: "/hall" });
  open("/no-cookie", { cookie: false });
} else {
  open("/friends", { cors: { origin: [/^http:\/\/friend\./], credentials: true, allowedHeaders: ["x-token"], maxAge: 600 } });
  open("/cookie", { cookie: { name: "seat", path: "/hall", sameSite: "strict" } });
  open("/no-cookie");
  open("/eio3", { allowEIO3: true });
  open("/hasty", { connectTimeout: 50 });
  open("/msgpack", { parser: require("socket.io-msgpack-parser") });
}

if (major < 4) {
  const members = open("/members");
  for (const step of logIn) members.use((socket, next) => step(socket.request, {}, next));
} else {
  const { engine } = open("/members");
  for (const step of logIn) engine.use(step);
  engine.use((request, response, next) => {
    response.setHeader("x-door", "open");
    next(request._query.bar && new Error("barred"));
  });

  open("/headers")
    .engine.on("initial_headers", (headers) => (headers["set-cookie"] = "first=1"))
    .on("headers", (headers) => (headers["x-every"] = "answer"));
  open("/recovery", { connectionStateRecovery: {} });

  // Its own parser takes only 10 attachments unless told otherwise.
  const { Encoder, Decoder } = require("socket.io-parser");
  open("/attachments", { parser: { Encoder, Decoder: Decoder.bind(null, { maxAttachments: 1000 }) } });
}

/** Two servers that hear of each other only through Redis. */
async function openOnRedis({ REDIS_URL: url, REDIS_KEY: key }) {
  for (const path of ["/east", "/west"]) {
    const clients = await Promise.all([0, 1].map(() => require("redis").createClient({ url }).connect()));
    open(path, { adapter: require("@socket.io/redis-adapter").createAdapter(...clients, { key, requestsTimeout: 45_000 }) });
    await clients[1].ping(); // its subscriptions come first
  }
}

async function listen() {
  if (major === 4 && process.env.REDIS_URL) await openOnRedis(process.env);
  addWebSocket(server);
  server.listen(process.env.PORT, "127.0.0.1", () => console.log(`ready as ${process.pid}`));
}

listen();
