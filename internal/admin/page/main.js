import { api, poll } from "./api.js";
import { ClusterPanel, roomsOf } from "./cluster.js";
import { fill } from "./dom.js";
import { counted, roomName } from "./format.js";
import { RoomPanel } from "./room.js";

/** @import { Overview } from "./api.js" */

/** @type {Overview} */
let overview = { self: "", tickRate: 1, nodes: [] };

const roomPanel = new RoomPanel();
const clusterPanel = new ClusterPanel((room) => {
  roomPanel.choose(room);
  show();
});

function show() {
  const { nodes } = overview;
  const rooms = nodes.flatMap((node) => roomsOf(node).map((status) => ({ node: node.id, ...status })));
  if (!roomPanel.room && rooms.length) roomPanel.choose(rooms.reduce((a, b) => (b.players > a.players ? b : a)).room);
  const chosen = roomPanel.room;
  roomPanel.node = chosen && rooms.find(({ room }) => roomName(room) === roomName(chosen))?.node;
  clusterPanel.show(overview, chosen);
  fill(document, { "#status": `${counted(nodes.length, "node")} · ${counted(rooms.length, "room")}` });
}

async function fetchOverview() {
  const latest = await api.overview();
  if (latest.self !== overview.self) roomPanel.log.use(await api.dictionary()); // a restart may bring another
  return latest;
}

poll(1000, async () => {
  const latest = await fetchOverview().catch(() => undefined);
  document.body.classList.toggle("offline", !latest);
  if (!latest) return fill(document, { "#status": "This node does not answer" });
  overview = latest;
  clusterPanel.measure(overview, performance.now());
  show();
});
poll(200, async () => {
  if (!document.body.classList.contains("offline")) await roomPanel.refresh();
});
