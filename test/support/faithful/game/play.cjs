// The game's events. Each does one small thing that a scenario asks for.
const { createHash } = require("node:crypto");
const { note } = require("./journal.cjs");

function play(io, socket) {
  const { conn, request, nsp } = socket;
  const numbers = [];
  const endings = {
    namespace: () => socket.disconnect(),
    connection: () => socket.disconnect(true),
    engine: () => conn.close(),
    transport: () => conn.transport.close(),
  };
  const handlers = {
    echo: (...args) => socket.emit("echo", ...args),
    mirror: (...args) => args.pop()(...args),
    question: (text, ack) => socket.emit("question", text, (...answer) => ack(...answer)),
    spell: (text, ack) => ack([...text].map((letter) => letter.codePointAt(0))),
    write: (codePoints, ack) => ack(String.fromCodePoint(...codePoints)),
    digest: (data, ack) => ack(Buffer.isBuffer(data), createHash("sha1").update(data).digest("hex")),
    repeat: (text, times, ack) => ack(text.repeat(times)),

    number: (number) => numbers.push(number),
    numbers: (ack) => ack(numbers),
    count(to, ack) {
      for (let number = 0; number < to; number++) socket.emit("number", number);
      ack();
    },

    join(room, ack) {
      socket.join(room);
      setImmediate(ack); // before 3.0, joining takes a tick
    },
    leave(room, ack) {
      socket.leave(room);
      setImmediate(ack);
    },
    announce(ack) {
      nsp.emit("news", "all");
      socket.broadcast.emit("news", "others");
      socket.emit("news", "self");
      nsp.emit("news", "all");
      nsp.emit("news", "all");
      nsp.to("red").emit("news", "red");
      socket.to("red").to("blue").emit("news", "red or blue");
      nsp.emit("news", Buffer.from("bytes"));
      ack();
    },
    tell: (room, ...args) => nsp.to(room).emit("news", ...args),
    census: async (room, ack) => ack((await nsp.in(room).fetchSockets()).map(({ handshake }) => handshake.address)),
    survey: async (room, ack) => ack(await nsp.to(room).timeout(45_000).emitWithAck("survey")),

    volatile: (text) => socket.volatile.emit("news", text),
    async flood(times, size, ack) {
      for (let i = 0; i < times; i++) {
        socket.volatile.compress(false).emit("flood", String(i).padEnd(size));
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      note(request, "flooded");
      ack();
    },

    transport: (ack) => ack(conn.transport.name),
    handshake: (ack) => ack(socket.handshake),
    request(ack) {
      const { method, url, headers, httpVersion, _query, guest } = request;
      ack({ method, url, headers, httpVersion, _query, guest, addresses: [request.socket.remoteAddress, request.connection.remoteAddress, conn.remoteAddress] });
    },
    engine(ack) {
      const { clients, clientsCount } = io.engine;
      ack({ id: conn.id, protocol: conn.protocol, listed: clients[conn.id] === conn, clients: Object.keys(clients).length, clientsCount });
    },
    member(ack) {
      request.session.reload((error) => {
        if (error) return ack(null);
        request.session.visits++;
        request.session.save(() => ack(request.user, request.session.visits));
      });
    },
    trace() {
      for (const event of ["packet", "packetCreate"]) conn.on(event, ({ type, data }) => note(request, event, type, data));
      conn.on("drain", () => note(request, "drain"));
    },
    raw: (packet) => conn.send(packet, {}, () => note(request, "sent")),

    last: (word) => note(request, "last", word),
    end(how) {
      socket.emit("last", "adiós");
      endings[how]();
    },
  };
  for (const [event, handler] of Object.entries(handlers)) socket.on(event, handler);
  socket.on("error", () => note(request, "error"));
  socket.on("disconnect", (reason) => note(request, "disconnect", reason));
  socket.emit("welcome", socket.id, nsp.name, socket.recovered === true);
}

module.exports = { play };
