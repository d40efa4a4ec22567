import { Refusal, api, poll } from "./api.js";
import { CharacterPanel } from "./character.js";
import { ClusterPanel, countRooms, roomsOf } from "./cluster.js";
import { fill, find, onEnter } from "./dom.js";
import { EventTable } from "./events.js";
import { Finder } from "./finder.js";
import { counted, roomName } from "./format.js";
import { TILES, kindOf } from "./kinds.js";
import { eventLine, tileLines } from "./lines.js";
import { RoomPanel } from "./room.js";

/** @import { Overview, Room } from "./api.js" */

/** The panels, for the kind of game that the node first told of. */
class Dashboard {
  #overview;
  #kind;
  #room;
  #cluster;
  #events = new EventTable();
  #search = /** @type {HTMLInputElement} */ (find("#room-search"));
  #reachable = true;

  /** @param {Overview} overview */
  constructor(overview) {
    this.#overview = { ...overview, self: "" };
    this.#kind = kindOf(overview);
    document.body.classList.add(this.#kind.name);
    this.#room = new RoomPanel(this.#kind);
    this.#cluster = new ClusterPanel(this.#kind, (room) => this.#choose(room));
    onEnter(this.#search, () => this.#chooseFound());
    poll(() => this.#room.period, () => this.#room.refresh());
    if (this.#kind === TILES) addCharacters();
  }

  /** A node lists only some of its named rooms. These are the ones that it should not leave out. */
  get wanted() {
    return { ...this.#room.room, search: this.#search.value.trim() };
  }

  /** Whether the node that served the page was last known to drain. */
  get drained() {
    return this.#overview.nodes.some((node) => node.id === this.#overview.self && this.#cluster.isDraining(node));
  }

  /** @param {Overview} latest @param {number} time */
  async update(latest, time) {
    // A restart may bring another dictionary, or another kind of game.
    if (kindOf(latest) !== this.#kind) return location.reload();
    if (latest.self !== this.#overview.self) this.#room.log.use(this.#kind === TILES ? tileLines(await api.dictionary()) : eventLine);
    this.#overview = latest;
    this.#cluster.measure(latest, time);
    this.#events.measure(latest, time);
    this.reachable = true;
  }

  /** While the node does not answer, what it last said stays, and nothing can be done to it. @param {boolean} reachable */
  set reachable(reachable) {
    this.#reachable = this.#room.reachable = reachable;
    this.#show();
  }

  get summary() {
    const [{ nodes }, { words }] = [this.#overview, this.#kind];
    return `${counted(nodes.length, "node")} · ${counted(countRooms(nodes), words.room, words.rooms)}`;
  }

  /** @param {Room} room */
  #choose(room) {
    this.#room.choose(room);
    this.#show();
  }

  /** Asks anew, since the list may still be that of a shorter search. */
  async #chooseFound() {
    const { search } = this.wanted;
    const { nodes } = await api.overview({ search }).catch(() => ({ nodes: [] })); // the header tells of a node that fails
    const rooms = nodes.flatMap(roomsOf).map(({ room }) => room);
    const best = rooms.find((room) => room.key === search || roomName(room) === search) ?? rooms[0];
    if (!best) return;
    this.#overview = { ...this.#overview, nodes };
    this.#choose(best);
  }

  #show() {
    const { nodes } = this.#overview;
    const rooms = nodes.flatMap((node) => roomsOf(node).map((status) => ({ node: node.id, ...status })));
    if (!this.#room.room && rooms.length) this.#room.choose(rooms.reduce((a, b) => (b.players > a.players ? b : a)).room);
    const chosen = this.#room.room;
    const silentOwner = nodes.find(({ id, silent }) => silent && id === this.#room.node); // it lists no rooms, and may yet have them
    this.#room.node = (chosen && rooms.find(({ room }) => roomName(room) === roomName(chosen))?.node) ?? silentOwner?.id;
    this.#cluster.show(this.#overview, chosen, this.#reachable);
  }
}

/** Adds a tile world's second view. The URL says which view shows, and which character, so links and Back work. */
function addCharacters() {
  const finder = new Finder();
  const character = new CharacterPanel(finder);
  const route = () => {
    const [inCharacters, id] = location.hash.match(/^#\/characters(?:\/(\d+))?$/) ?? [];
    for (const [view, shown] of Object.entries({ live: !inCharacters, characters: Boolean(inCharacters) })) {
      find(`#${view}`).hidden = !shown;
      find(`#to-${view}`).ariaCurrent = `${shown}`;
    }
    finder.choose(id);
    character.choose(id);
    if (inCharacters) find(id ? "#character h2" : "#finder input").focus();
  };
  addEventListener("hashchange", route);
  route();
  poll(() => 2000, () => character.refresh());
}

/** @type {Dashboard | undefined} */
let dashboard;
/** The time of day of the node's last answer. */
let answeredAt = "";

/** @param {string} text @param {"live" | "drained" | "failing"} state */
function showStatus(text, state) {
  document.body.dataset.state = state;
  fill(document, { "#status": text });
}

/** @param {Error} error of a request for the overview */
function showFailure(error) {
  const age = answeredAt && ` What is shown is from ${answeredAt}.`;
  const status = error instanceof Refusal ? error.status : undefined;
  if (dashboard) dashboard.reachable = false;
  if (status === 401) showStatus(`This node refuses the admin token. Reload the page to give it again.${age}`, "failing");
  else if (status && status < 500) showStatus(`This node refuses the dashboard: ${error.message}.${age}`, "failing");
  else if (dashboard?.drained) showStatus(`This node was drained, and its dashboard has closed.${age}`, "drained");
  else showStatus(`This node does not answer${status ? ` (${error.message})` : ""}. Trying again.${age}`, "failing");
}

poll(() => 1000, async () => {
  const asked = performance.now(); // a busy page reads the answer late, which would skew the rates
  const latest = await api.overview(dashboard?.wanted ?? {}).catch(showFailure);
  if (!latest) return;
  answeredAt = new Date().toLocaleTimeString();
  dashboard ??= new Dashboard(latest);
  await dashboard.update(latest, asked);
  showStatus(dashboard.summary, "live");
});
