import { api } from "./api.js";
import { showContents } from "./contents.js";
import { confirmThen, fill, find, showList } from "./dom.js";
import { characterLink, counted, firstOf, playerName } from "./format.js";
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
  /** @type {Picture | undefined} */ #picture;
  #absence;
  /** A new object for each choice, so that a late reply to an earlier one shows. @type {{ player?: Figure, after: number }} */
  #watching = { after: 0 };

  /** @param {Kind} kind */
  constructor(kind) {
    this.#kind = kind;
    this.#absence = kind.words.noRoom;
    this.log = new PacketLog(kind.words.packet);
    Object.assign(this.#search, { placeholder: kind.words.search, ariaLabel: kind.words.search, oninput: () => this.#show() });
    find("#kick").onclick = () => this.#offerKick();
    this.#show();
  }

  /** Milliseconds until the next refresh is due. */
  get period() {
    return this.#kind.period(this.#picture);
  }

  /** @param {Room} room */
  choose(room) {
    [this.room, this.#picture, this.#absence] = [room, undefined, ""];
    this.#watch(undefined);
  }

  async refresh() {
    const { room, node } = this;
    const watching = this.#watching;
    if (!room) return;
    const question = { ...room, epoch: this.#picture?.epoch ?? 0, character: watching.player?.character ?? 0, after: watching.after };
    const reply = node ? await api.picture(node, question).catch((/** @type {Error} */ error) => error) : new Error(this.#kind.words.closed);
    if (watching !== this.#watching) return;
    if (reply instanceof Error) {
      [this.#picture, this.#absence] = [undefined, reply.message];
    } else {
      const { packets = [], lastPacket } = reply;
      if (reply.blocked) this.#canvas.learnWalls(reply);
      this.log.add(packets, watching.after && Math.max(0, lastPacket - watching.after - packets.length));
      [this.#picture, watching.after] = [reply, lastPacket];
    }
    this.#show();
  }

  /** @param {Figure | undefined} player */
  #watch(player) {
    this.#watching = { player, after: 0 };
    this.log.clear();
    this.#show();
  }

  #show() {
    const [picture, { words, title }] = [this.#picture, this.#kind];
    const { player } = this.#watching;
    const players = picture?.entities.filter(({ character }) => character) ?? [];
    const watched = players.find(({ character }) => character === player?.character);
    const [name, headcount, absence] = [this.room && title(this.room), counted(players.length, words.player), picture ? "" : this.#absence];
    if (this.#kind === HOSTED) {
      fill(document, { "#copy-name": name ?? "Connections", "#copy-facts": picture ? headcount : "", "#copy-hint": absence });
    } else if (this.#kind === ROOM_TYPES) {
      fill(document, { "#room-name": name ?? "Room", "#room-facts": showContents(picture?.contents), "#room-hint": absence, "#copy-facts": picture ? players.length : "" });
    } else {
      const facts = picture ? `${picture.width} × ${picture.height} tiles · ${headcount} · ${counted(picture.entities.length, "entity", "entities")}` : "";
      fill(document, { "#room-name": name ?? "Room", "#room-facts": facts, "#room-hint": absence });
      if (picture) this.#canvas.draw(picture, watched);
      else this.#canvas.clear();
    }

    const emptyLog = player ? words.waiting : words.choose;
    fill(document, {
      "#watched": player ? `${playerName(player)}${watched ? "" : ` ${words.gone}`}` : "",
      "#packets-hint": this.log.empty ? emptyLog : "",
    });
    find("#kick").toggleAttribute("disabled", !watched);
    find("#pause").toggleAttribute("disabled", !player);
    this.#list(players, watched);
  }

  /** @param {Figure[]} players @param {Figure | undefined} watched */
  #list(players, watched) {
    const { order, place } = this.#kind;
    const sought = this.#search.value.trim().toLowerCase();
    const found = players.filter((figure) => [playerName(figure), figure.address].some((text) => text?.toLowerCase().includes(sought)));
    fill(document, { "#players-cut": firstOf(MOST_ROWS, found.length) });
    showList(find("#players"), "player-row", found.sort(order).slice(0, MOST_ROWS), ({ character }) => `${character}`, (row, figure) => {
      fill(row, { ".name": playerName(figure), ".place": place(figure) });
      Object.assign(find("button", row), { ariaCurrent: `${figure === watched}`, onclick: () => this.#watch(figure === watched ? undefined : figure) });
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
