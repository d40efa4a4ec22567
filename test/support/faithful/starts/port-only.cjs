const io = require("socket.io")(Number(process.env.PORT));
require("./greet.cjs")(io);
io.httpServer.on("listening", () => console.log(`ready as ${process.pid}`));
