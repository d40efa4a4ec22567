// The game's other HTTP.
const { createHash } = require("node:crypto");
const { gzipSync } = require("node:zlib");
const express = require("express");
const session = require("express-session");
const passport = require("passport");
const { WebSocketServer } = require("ws");
const { journal, note } = require("./journal.cjs");

const app = express();
const logIn = [session({ secret: "for tests", resave: false, saveUninitialized: true }), passport.initialize(), passport.session()];
passport.serializeUser((user, done) => done(null, user.name));
passport.deserializeUser((name, done) => done(null, { name }));

app.get("/journal/:who", (request, response) => response.json(journal(request.params.who)));

app.post("/login", logIn, express.json(), (request, response) => {
  request.login(request.body, () => {
    request.session.visits = 0;
    response.end();
  });
});
app.get("/visits", logIn, (request, response) => response.json(request.session.visits));

app.use("/inspect", async (request, response) => {
  const hash = createHash("sha1");
  for await (const chunk of request) hash.update(chunk);
  const { method, originalUrl: url, headers, ip, protocol, hostname } = request;
  response.json({ method, url, headers, ip, protocol, hostname, address: request.socket.remoteAddress, digest: hash.digest("hex") });
});

app.get("/moved", (_, response) => response.cookie("a", "1").cookie("b", "2").redirect(303, "/?from=moved"));
app.get("/zipped", (_, response) => response.set("content-encoding", "gzip").end(gzipSync("unzipped")));
app.get("/untyped", (_, response) => response.end("<html>no type</html>"));
app.get("/healthz", (_, response) => response.send("the game's own"));
app.get("/metrics", (_, response) => response.send("the game's scores"));

const streams = new Map();
app.get("/stream", (request, response) => {
  streams.set(request.query.who, response.writeHead(200, { "content-type": request.query.type }));
  response.on("close", () => note(request, "stream closed")).flushHeaders();
});
app.post("/stream", express.text({ type: () => true }), (request, response) => {
  streams.get(request.query.who).write(request.body);
  response.end();
});

app.use(express.static(__dirname));

function addWebSocket(server) {
  const sockets = new WebSocketServer({ noServer: true });
  server.on("upgrade", (request, stream, head) => {
    if (!request.url.startsWith("/voice")) return;
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.send(request.socket.remoteAddress);
      socket.on("message", (data, binary) => (String(data) === "bye" ? socket.close(4001, "as you wish") : socket.send(data, { binary })));
    });
  });
}

module.exports = { addWebSocket, app, logIn };
