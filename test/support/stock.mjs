// Stock Socket.IO clients, and a player that reads the protocol by itself, with nothing from client/.
import io4 from "socket.io-client";
import io1 from "socket.io-client-1";
import io2 from "socket.io-client-2";
import io3 from "socket.io-client-3";
import { until } from "./wait.mjs";

export const VERSIONS = { "1.7": io1, "2.5": io2, "3.1": io3, "4.8": io4 };
export const TRANSPORTS = { polling: ["polling"], WebSocket: ["websocket"], "an upgrade": ["polling", "websocket"] };

export class StockPlayer {
  entities = new Map();
  rows = [];
  refused = [];
  handled = 0;
  #sequence = 0;

  /** It disconnects when the test `t` ends. */
  constructor(t, url, { version = "4.8", transports = ["websocket"], credentials = {}, ...options } = {}) {
    const place = Number(version) < 3 ? "query" : "auth";
    this.socket = VERSIONS[version](url, { forceNew: true, reconnection: false, transports, [place]: credentials, ...options });
    this.socket.on("disconnect", (reason) => (this.disconnected = reason));
    this.socket.on(place === "query" ? "error" : "connect_error", (error) => (this.turnedAway = error.message ?? error));
    t.after(() => this.socket.disconnect());
  }

  get self() {
    return this.entities.get(this.init[this.dictionary.mapInit.self]);
  }

  /** Joins by events or, with `acks`, by acknowledgements. */
  async join({ acks = false } = {}) {
    this.dictionary = await this.#ask("network-dict", acks);
    const { game, handshakeResources } = this.dictionary;
    this.socket.on(game.gameMapInit, (init) => this.#readMapInit(init));
    this.socket.on(game.id, (packet) => this.#readGame(packet));
    this.resources = await this.#ask(handshakeResources.id, acks);
    await until(() => this.init);
    return this;
  }

  /** Returns the input's sequence. */
  send(action, value) {
    const { game, input } = this.dictionary;
    this.socket.emit(game.clientToSeverData, { [input.sequence]: ++this.#sequence, [input[action]]: value });
    return this.#sequence;
  }

  async walkTo(x, y) {
    this.send("moveTo", [x, y]);
    await until(() => this.self.x === x && this.self.y === y && !this.self.destination);
  }

  #ask(event, acks) {
    let answer;
    const keep = (value) => (answer = value);
    if (acks) this.socket.emit(event, keep);
    else this.socket.once(event, keep).emit(event);
    return until(() => answer);
  }

  #readMapInit(init) {
    this.init = init;
    this.entities.clear();
    this.#readSegments(init[this.dictionary.mapInit.segments]);
  }

  #readGame(packet) {
    const { game, player } = this.dictionary;
    const own = packet[game.playerSpecificData] ?? {};
    for (const id of packet[game.removed] ?? []) this.entities.delete(id);
    this.#readSegments(packet[game.segments]);
    this.#readRows(packet[game.entities]);
    this.refused.push(...(own[player.refused] ?? []));
    this.handled = own[player.sequence] ?? this.handled;
    this.token ??= own[player.token];
  }

  #readSegments(segments = []) {
    for (const segment of segments) this.#readRows(segment[this.dictionary.segment.dynamic]);
  }

  #readRows(rows = []) {
    for (const [id, mask, ...values] of rows) {
      const fields = this.dictionary.entity.exports.filter((_, i) => mask[i] === "1");
      const row = { id, ...Object.fromEntries(fields.map((field, i) => [field, values[i]])) };
      this.rows.push(row);
      this.entities.set(id, { x: 0, y: 0, ...this.entities.get(id), ...row });
    }
  }
}
