// The whole game, however its server was started.
module.exports = function greet(io) {
  io.on("connection", (socket) => {
    socket.on("hello", (name, ack) => ack(`hello, ${name}`, socket.conn.transport.name, socket.handshake.address.replace("::ffff:", "")));
    socket.on("disconnect", (reason) => console.log(`left by <${reason}>`));
    socket.on("close", () => {
      io.emit("last", "adiós");
      io.httpServer.on("close", () => console.log("server closed"));
      socket.once("closing", () => io.close());
    });
  });
};
