import { createServer, type Server } from "node:http";
import greet from "./greet.cjs";

const server: Server = createServer();
greet(require("socket.io")(server));
server.listen(Number(process.env.PORT), "127.0.0.1", () => console.log(`ready as ${process.pid}`));
