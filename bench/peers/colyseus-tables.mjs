// Tables of four in a row on Colyseus, which wait for a second player. They store nothing, and have no state to patch.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [host, port] = process.argv[2].split(":");
const HEARTBEAT = 25_000; // as in Socket.IO
const HOUR = 3_600_000;

class Table extends Room {
  maxClients = 2;
  autoDispose = false;
  patchRate = HOUR; // With none at all, Colyseus would wake each room 60 times a second for its clock.
  /** @type {string[]} */
  players = [];
  /** @type {number[]} */
  moves = [];

  onCreate() {
    this.onMessage("drop", (client, column) => {
      if (this.players[this.moves.length % 2] === client.sessionId) this.moves.push(column);
      this.broadcast("table", { moves: this.moves });
    });
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin({ sessionId }) {
    this.players.push(sessionId);
  }
}

const server = new Server({ greet: false, transport: new WebSocketTransport({ pingInterval: HEARTBEAT }) });
server.define("table", Table);
await server.listen(Number(port), host);
