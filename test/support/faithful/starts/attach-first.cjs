const server = require("node:http").createServer();
require("./greet.cjs")(require("socket.io")(server));
server.listen(process.env.PORT, "127.0.0.1", () => console.log(`ready as ${process.pid}`));
