// A small game in Node. main.go is its port, and server-ported.test.mjs holds the two to the same behaviour.
import { createServer } from "node:http";
import { setImmediate as later } from "node:timers/promises";
import { Server } from "socket.io";

const players = new Map();
const web = createServer((_, response) => response.end(JSON.stringify([...players.keys()].sort())));
const io = new Server(web, { pingInterval: 500, pingTimeout: 1000 });
const loadGold = (name) => later(name.length);

io.use((socket, next) => {
  const { name } = socket.handshake.query;
  next(name === "banned" ? Object.assign(new Error("banned"), { data: { days: 3 } }) : undefined);
});

io.on("connection", (socket) => {
  const { name } = socket.handshake.query;
  players.get(name)?.disconnect();
  players.set(name, socket);
  socket.on("disconnect", () => players.delete(name));

  let gold = 0;
  socket.use(([event], next) => next(event === "buy" && gold === 0 ? new Error("no gold") : undefined));
  socket.on("error", (error) => socket.emit("refused", error.message));
  socket.once("load", async (ack) => ack((gold = await loadGold(name))));
  socket.on("buy", (ack) => ack(--gold));

  const cheer = () => socket.emit("cheers");
  socket.on("toast", cheer);
  socket.on("toast", (ack) => ack());
  socket.on("hush", () => socket.off("toast", cheer));
  socket.on("order", () => socket.emit("which?", (drink) => socket.emit("served", drink)));

  let sips = 0;
  socket.on("sip", () => sips++);
  socket.on("count", (ack) => ack(sips));

  socket.on("sit", (room, ack) => {
    socket.join(room);
    ack();
  });
  socket.on("disconnecting", (reason) => {
    for (const room of socket.rooms) {
      if (room !== socket.id) socket.to(room).emit("leaving", name, reason, io.sockets.adapter.rooms.get(room).size);
    }
  });
});

io.of(/^\/table-\d+$/).on("connection", (socket) => {
  const table = socket.nsp;
  table.emit("seated", table.name, table.sockets.size);
  socket.on("close", () => {
    table.disconnectSockets();
    io._nsps.delete(table.name);
  });
});

web.listen(0, "127.0.0.1", () => console.error(`listening on http://127.0.0.1:${web.address().port}`));
