import { Refusal, api } from "./api.js";
import { showContents } from "./contents.js";
import { confirmThen, fill, find, holdFocus, onEnter, showList } from "./dom.js";
import { characterLink, counted, firstOf, playerName, roomName } from "./format.js";
import { HOSTED, ROOM_TYPES } from "./kinds.js";
import { PacketLog } from "./packets.js";
import { RoomCanvas } from "./picture.js";

/** @import { Figure, Picture, Room } from "./api.js" */
/** @import { Kind } from "./kinds.js" */

const MOST_ROWS = 200;

/** The chosen room or copy: its players, the packets of one of them, and a room's picture or contents. */
export class RoomPanel {
  log;
  /** @type {Room | undefined} */ room;
  /** The node that runs the room, which may change. @type {string | undefined} */ node;

  #kind;
  #canvas = new RoomCanvas(find("#picture"), (player) => this.#watch(player));
  #search = /** @type {HTMLInputElement} */ (find("#search"));
  /** The latest, which stays when a request fails. @type {Picture | undefined} */ #picture;
  /** Why there is no picture, or only an old one. */ #trouble;
  #reachable = true;
  /** A new object for each choice, so that a late reply to an earlier one shows. @type {{ player?: Figure, after: number }} */
  #watching = { after: 0 };

  /** @param {Kind} kind */
  constructor(kind) {
    this.#kind = kind;
    this.#trouble = kind.words.noRoom;
    this.log = new PacketLog(kind);
    Object.assign(this.#search, { placeholder: kind.words.search, ariaLabel: kind.words.search, oninput: () => this.#show() });
    onEnter(this.#search, () => this.#watch(this.#found()[0] ?? this.#watching.player));
    find("#kick").onclick = () => this.#offerKick();
    find("#unfollow").onclick = () => this.#watch(undefined);
    this.#show();
  }

  /** Milliseconds until the next refresh is due. */
  get period() {
    return this.#kind.period(this.#picture);
  }

  /** Whether the node that served the page answers. @param {boolean} reachable */
  set reachable(reachable) {
    this.#reachable = reachable;
    if (!reachable && this.#picture) this.#trouble = ""; // the page's header knows better why a request has failed
    this.#show();
  }

  /** @param {Room} room */
  choose(room) {
    if (this.room && roomName(room) === roomName(this.room)) return;
    [this.room, this.node, this.#picture, this.#trouble] = [room, undefined, undefined, ""];
    this.#follow(undefined);
  }

  async refresh() {
    const { room, node } = this;
    const [watching, { words }] = [this.#watching, this.#kind];
    const wanted = !find("#live").hidden || watching.player; // whose log goes on behind another view
    if (!room || !wanted || !this.#reachable) return;
    const question = { ...room, epoch: this.#picture?.epoch ?? 0, character: watching.player?.character ?? 0, after: watching.after };
    const reply = node ? await api.picture(node, question).catch((/** @type {Error} */ error) => error) : undefined;
    if (watching !== this.#watching || (reply instanceof Error && !this.#reachable)) return;
    if (!reply || (reply instanceof Refusal && reply.status === 404)) [this.#picture, this.#trouble] = [undefined, words.closed];
    else if (reply instanceof Error) this.#trouble = `Reading this ${words.room} failed: ${reply.message}`;
    else this.#learn(reply);
    this.#show();
  }

  /** @param {Picture} picture */
  #learn(picture) {
    const { packets = [], lastPacket } = picture;
    const { after } = this.#watching;
    if (picture.blocked) this.#canvas.learnWalls(picture);
    this.log.add(packets, after && lastPacket - after - packets.length);
    [this.#picture, this.#trouble, this.#watching.after] = [picture, "", lastPacket];
  }

  /** Choosing the same player again keeps its log. @param {Figure | undefined} player */
  #watch(player) {
    if (player?.character !== this.#watching.player?.character) this.#follow(player);
  }

  /** @param {Figure | undefined} player */
  #follow(player) {
    this.#watching = { player, after: 0 };
    this.log.reset(Boolean(player));
    this.#show();
  }

  get #players() {
    return this.#picture?.entities.filter(({ character }) => character) ?? [];
  }

  /** The players that the search box lets through, in order. */
  #found() {
    const sought = this.#search.value.trim().toLowerCase();
    return this.#players.filter((figure) => [playerName(figure), figure.address].some((text) => text?.toLowerCase().includes(sought))).sort(this.#kind.order);
  }

  #show() {
    const restoreFocus = holdFocus();
    const [{ player }, { words }] = [this.#watching, this.#kind];
    const watched = this.#players.find(({ character }) => character === player?.character);
    const whereabouts = watched ? "" : this.#picture ? words.gone : words.was;
    fill(document, { "#watched": player ? `${playerName(player)} ${whereabouts}`.trim() : "" });
    find("#kick").toggleAttribute("disabled", !watched || !this.#reachable);
    this.#showRoom(watched);
    this.#showPlayers(watched);
    restoreFocus();
  }

  /** @param {Figure | undefined} watched */
  #showRoom(watched) {
    const [picture, { words, title }] = [this.#picture, this.#kind];
    const [name, headcount] = [this.room && title(this.room), counted(this.#players.length, words.player)];
    if (this.#kind === HOSTED) {
      fill(document, { "#copy-name": name ?? "Connections", "#copy-facts": picture ? headcount : "" });
    } else if (this.#kind === ROOM_TYPES) {
      fill(document, { "#room-name": name ?? "Room", "#room-facts": showContents(picture?.contents), "#copy-facts": picture ? this.#players.length : "" });
    } else {
      const facts = picture ? `${picture.width} × ${picture.height} tiles · ${headcount} · ${counted(picture.entities.length, "entity", "entities")}` : "";
      fill(document, { "#room-name": name ?? "Room", "#room-facts": facts });
      if (picture) this.#canvas.draw(picture, watched);
      else this.#canvas.clear();
    }
    fill(document, { "#room-hint": this.#trouble });
  }

  /** @param {Figure | undefined} watched */
  #showPlayers(watched) {
    const [found, { place, words }] = [this.#found(), this.#kind];
    const emptiness = this.#players.length ? `No ${words.player} matches.` : `This ${words.room} has no ${words.player}s.`;
    const trouble = this.#kind === HOSTED ? this.#trouble : ""; // a copy has no other panel to say it
    fill(document, { "#players-cut": firstOf(MOST_ROWS, found.length), "#players-hint": trouble || (this.#picture && !found.length ? emptiness : "") });
    showList(find("#players"), "player-row", found.slice(0, MOST_ROWS), ({ character }) => `${character}`, (row, figure) => {
      fill(row, { ".name": playerName(figure), ".place": place(figure) });
      Object.assign(find("button", row), { ariaCurrent: `${figure === watched}`, onclick: () => this.#watch(figure) });
      Object.assign(find("a", row), { href: characterLink(figure.character), ariaLabel: `Inspect ${playerName(figure)}` });
    });
  }

  #offerKick() {
    const { room, node } = this;
    const { player } = this.#watching;
    if (!room || !node || !player) return;
    confirmThen({ question: `Kick ${playerName(player)}?`, effect: this.#kind.words.kick, verb: "Kick" }, () => api.kick(node, room, player.character ?? 0));
  }
}
