// A game that misbehaves when it is told to.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { Server } from "socket.io";
import { WebSocketServer } from "ws";

const web = createServer((request, response) => {
  if (request.url === process.env.OWN_ROUTE) return response.end("the game's own");
  if (request.url === "/hang-up") return request.socket.destroy();
  if (!request.url.startsWith("/who")) return response.writeHead(404).end();
  response.setHeader("Content-Type", "application/json");
  const { remoteAddress: address } = request.socket;
  response.end(JSON.stringify({ pid: process.pid, address, headers: Object.keys(request.headersDistinct), players: io.engine.clientsCount }));
});
const io = new Server(web, { destroyUpgrade: false, pingInterval: 600_000, ...JSON.parse(process.env.OPTIONS ?? "{}") });
const other = new WebSocketServer({ noServer: true });
web.on("upgrade", (request, socket, head) => {
  if (request.url === "/other") other.handleUpgrade(request, socket, head, (ws) => ws.on("message", (text) => ws.send(`${text} from ${process.pid}`)));
});

let most = 0;
io.on("connection", (socket) => {
  most = Math.max(most, io.engine.clientsCount);
  let heard = 0;
  socket.on("who", (reply) => reply({ pid: process.pid, most, address: socket.handshake.address, transport: socket.conn.transport.name }));
  socket.on("echo", (value, reply) => reply(value));
  socket.on("all", (...args) => io.emit("all", ...args));
  socket.on("numbered", (number) => (heard += number === heard ? 1 : NaN));
  socket.on("heard", (reply) => reply(heard));
  socket.on("environment", (reply) => reply(process.env));
  socket.on("print", (text) => (console.log(text), console.error(text)));
  socket.on("crash", () => {
    throw new Error("the game is broken");
  });
  socket.on("hang", (untilFile) => {
    console.log("hanging");
    while (!existsSync(untilFile)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  });
  socket.on("helper", (reply) => reply(spawn("sleep", ["120"]).pid));
  socket.on("send", (id, bytes, volatile, reply) => {
    (volatile ? io.volatile : io).to(id).emit("bulk", "x".repeat(bytes));
    reply(io.sockets.sockets.has(id));
  });
  socket.on("hang up", (how) => {
    const { transport } = socket.conn;
    console.log(`buffered: ${transport.socket._socket.setNoDelay(true) && transport.socket.bufferedAmount}`);
    ({ transport: () => transport.close(), webSocket: () => transport.socket.terminate(), tcp: () => socket.request.connection.destroy() })[how]();
  });
  socket.on("disconnect", (reason) => console.log(`left: ${reason}`));
});

if (process.env.ON_SIGTERM) {
  process.on(process.env.SIGNAL ?? "SIGTERM", (signal) => {
    console.log(`${signal} with ${io.engine.clientsCount} clients`);
    io.emit("goodbye");
    if (process.env.ON_SIGTERM === "exit") process.exit(0);
  });
}
web.listen(1, "127.0.0.1"); // a port that it could not have
