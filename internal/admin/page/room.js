import { api } from "./api.js";
import { confirmThen, fill, find, showList } from "./dom.js";
import { counted, playerName, roomName } from "./format.js";
import { PacketLog } from "./packets.js";
import { RoomCanvas } from "./picture.js";

/** @import { Figure, Picture, Room } from "./api.js" */

/** The chosen room: its picture, its players, and the packets of one of them. */
export class RoomPanel {
  log = new PacketLog();
  /** @type {Room | undefined} */ room;
  /** The node that runs the room, which may change. @type {string | undefined} */ node;

  #canvas = new RoomCanvas(find("#picture"), (player) => this.#watch(player));
  #search = /** @type {HTMLInputElement} */ (find("#search"));
  /** @type {Picture | undefined} */ #picture;
  #absence = "No room is open. One opens when a player joins.";
  /** A new object for each choice, so that a late reply to an earlier one shows. @type {{ player?: Figure, after: number }} */
  #watching = { after: 0 };

  constructor() {
    this.#search.oninput = () => this.#show();
    find("#kick").onclick = () => this.#offerKick();
    this.#show();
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
    const reply = node ? await api.picture(node, question).catch((/** @type {Error} */ error) => error) : new Error("This room is not open.");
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
    const picture = this.#picture;
    const { player } = this.#watching;
    const players = picture?.entities.filter(({ character }) => character) ?? [];
    const watched = players.find(({ character }) => character === player?.character);
    if (picture) this.#canvas.draw(picture, watched);
    else this.#canvas.clear();

    const emptyLog = player ? "Waiting for a packet. A still room is silent." : "Choose a player to see its packets.";
    fill(document, {
      "#room-name": this.room ? roomName(this.room) : "Room",
      "#room-facts": picture ? `${picture.width} × ${picture.height} tiles · ${counted(players.length, "player")} · ${picture.entities.length} entities` : "",
      "#room-hint": picture ? "" : this.#absence,
      "#watched": player ? `${playerName(player)}${watched ? "" : " has left this room"}` : "",
      "#packets-hint": this.log.empty ? emptyLog : "",
    });
    find("#kick").toggleAttribute("disabled", !watched);
    find("#pause").toggleAttribute("disabled", !player);

    const sought = this.#search.value.toLowerCase();
    const listed = players.filter((figure) => playerName(figure).toLowerCase().includes(sought));
    listed.sort((a, b) => playerName(a).localeCompare(playerName(b)) || a.id - b.id);
    showList(find("#players"), "player-row", listed, ({ character }) => `${character}`, (row, figure) => {
      fill(row, { ".name": playerName(figure), ".place": figure.dropped ? "dropped" : `${figure.x}, ${figure.y}` });
      Object.assign(find("button", row), { ariaCurrent: `${figure === watched}`, onclick: () => this.#watch(figure === watched ? undefined : figure) });
    });
  }

  #offerKick() {
    const { room, node } = this;
    const { player } = this.#watching;
    if (!room || !node || !player) return;
    const effect = "The player leaves the room, and its client does not reconnect by itself. This is no ban: it can join again.";
    confirmThen({ question: `Kick ${playerName(player)}?`, effect, verb: "Kick" }, () => api.kick(node, room, player.character ?? 0));
  }
}
