import { api, poll } from "./api.js";
import { ClusterPanel, roomsOf } from "./cluster.js";
import { fill } from "./dom.js";
import { EventTable } from "./events.js";
import { counted, roomName } from "./format.js";
import { HOSTED, TILES } from "./kinds.js";
import { hostedLine, tileLines } from "./lines.js";
import { RoomPanel } from "./room.js";

/** @import { Overview } from "./api.js" */

/** The panels, for the kind of game that the node first told of. */
class Dashboard {
  #overview;
  #kind;
  #room;
  #cluster;
  #events = new EventTable();

  /** @param {Overview} overview */
  constructor(overview) {
    this.#overview = { ...overview, self: "" };
    this.#kind = overview.hosted ? HOSTED : TILES;
    document.body.classList.add(this.#kind.name);
    this.#room = new RoomPanel(this.#kind);
    this.#cluster = new ClusterPanel(this.#kind, (room) => {
      this.#room.choose(room);
      this.#show();
    });
    poll(() => this.#room.period, async () => {
      if (!document.body.classList.contains("offline")) await this.#room.refresh();
    });
  }

  /** @param {Overview} latest @param {number} time */
  async update(latest, time) {
    // A restart may bring another dictionary, or another kind of game.
    if (latest.hosted !== this.#overview.hosted) return location.reload();
    if (latest.self !== this.#overview.self) this.#room.log.use(latest.hosted ? hostedLine : tileLines(await api.dictionary()));
    this.#overview = latest;
    this.#cluster.measure(latest, time);
    this.#events.measure(latest, time);
    this.#show();
  }

  #show() {
    const { nodes } = this.#overview;
    const { words } = this.#kind;
    const rooms = nodes.flatMap((node) => roomsOf(node).map((status) => ({ node: node.id, ...status })));
    if (!this.#room.room && rooms.length) this.#room.choose(rooms.reduce((a, b) => (b.players > a.players ? b : a)).room);
    const chosen = this.#room.room;
    this.#room.node = chosen && rooms.find(({ room }) => roomName(room) === roomName(chosen))?.node;
    this.#cluster.show(this.#overview, chosen);
    fill(document, { "#status": `${counted(nodes.length, "node")} · ${counted(rooms.length, words.room, words.rooms)}` });
  }
}

/** @type {Dashboard | undefined} */
let dashboard;

poll(() => 1000, async () => {
  const asked = performance.now(); // a busy page reads the answer late, which would skew the rates
  const latest = await api.overview().catch(() => undefined);
  document.body.classList.toggle("offline", !latest);
  if (!latest) return fill(document, { "#status": "This node does not answer" });
  dashboard ??= new Dashboard(latest);
  await dashboard.update(latest, asked);
});
