const server = require("node:http").createServer();
server.listen({ port: process.env.PORT, host: "127.0.0.1" }, async () => {
  await require("node:timers/promises").setTimeout(200); // as if it opened a database
  require("./greet.cjs")(require("socket.io")(server));
  console.log(`ready as ${process.pid}`);
});
