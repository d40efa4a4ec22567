import { createServer } from "node:http";
import * as socketIO from "socket.io";
import greet from "./greet.cjs";

const Server = socketIO.Server ?? socketIO.default;
const server = createServer();
greet(new Server(server, { serveClient: false }));
server.listen(process.env.PORT, "127.0.0.1", () => console.log(`ready as ${process.pid}`));
