import { fill, find, holdFocus, showList } from "./dom.js";
import { bytes, counted } from "./format.js";
import { PacketHistory } from "./history.js";
import { cut, spell } from "./spelling.js";

/** @import { Packet } from "./api.js" */
/** @import { Entry, Gap } from "./history.js" */
/** @import { Kind } from "./kinds.js" */
/** @import { LineReader } from "./lines.js" */
/** @import { Piece } from "./spelling.js" */

const PAGE = 200; // rows

/** One player's packets, the newest last. A pause or a filter changes only what is shown, never what is kept. */
export class PacketLog {
  #scroller = find("#log");
  #list = find("#packets");
  #filter = /** @type {HTMLInputElement} */ (find("#filter"));
  #direction = /** @type {HTMLSelectElement} */ (find("#direction"));
  #words;
  /** @type {LineReader | undefined} */ #read;
  /** While a player is followed. @type {PacketHistory | undefined} */ #history;
  /** While paused, the number of the newest packet that may show. @type {number | undefined} */ #pausedAt;
  #mostRows = PAGE;

  /** @param {Kind} kind */
  constructor({ words }) {
    this.#words = words;
    find("#pause").onclick = () => (this.#pausedAt === undefined ? this.#pause() : this.#resume());
    // Whoever reaches into the log is reading, and the rows must stay where they are.
    for (const type of ["pointerdown", "focusin"]) this.#scroller.addEventListener(type, () => this.#pause());
    this.#scroller.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && this.#pause(), { passive: true });
    this.#filter.oninput = this.#direction.onchange = () => this.#refilter();
    find("#earlier").onclick = () => this.#showEarlier();
    this.reset(false);
  }

  /** @param {LineReader} read */
  use(read) {
    this.#read = read;
  }

  /** Forgets all packets. @param {boolean} following whether another player's are to come */
  reset(following) {
    this.#history = following ? new PacketHistory() : undefined;
    this.#showRows([]); // the numbers start again, so no row may stay
    this.#resume();
  }

  /** @param {Packet[]} packets @param {number} missed how many the node did not keep before them; negative if it has lost count */
  add(packets, missed) {
    const [history, read, noun] = [this.#history, this.#read, this.#words.packet];
    if (!history || !read || !(packets.length || missed)) return;
    if (missed) history.addGap(missed > 0 ? `The node did not keep ${counted(missed, noun)} here.` : `Some ${noun}s may be missing here.`);
    for (const packet of packets) history.add(packet, read);
    if (this.#pausedAt === undefined) this.#showNewest();
    else this.#showPause();
  }

  #pause() {
    this.#pausedAt ??= this.#history?.latest;
    this.#showPause();
  }

  #resume() {
    [this.#pausedAt, this.#mostRows] = [undefined, PAGE];
    this.#showNewest();
  }

  /** A new filter also finds what came during a pause. */
  #refilter() {
    if (this.#pausedAt !== undefined) this.#pausedAt = this.#history?.latest;
    this.#mostRows = PAGE;
    this.#showNewest();
  }

  #showNewest() {
    this.#show();
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  #showEarlier() {
    const first = this.#list.firstElementChild;
    this.#pause();
    this.#mostRows += PAGE;
    this.#show();
    first?.scrollIntoView({ block: "nearest" });
  }

  #matching() {
    return this.#history?.matching(this.#filter.value, this.#direction.value) ?? [];
  }

  #show() {
    const [history, words, restoreFocus] = [this.#history, this.#words, holdFocus()];
    const entries = this.#matching().filter(({ number }) => number <= (this.#pausedAt ?? Infinity));
    const hasEarlier = entries.length > this.#mostRows;
    const emptiness = !history ? words.choose : history.latest ? `No ${words.packet} matches.` : words.waiting;
    this.#showRows(entries.slice(-this.#mostRows));
    fill(document, { "#packets-hint": entries.length ? "" : emptiness });
    find("#earlier").hidden = !hasEarlier;
    find("#forgotten").hidden = hasEarlier || !history?.overflowed;
    find("#log-controls").hidden = !history;
    this.#showPause();
    restoreFocus();
  }

  #showPause() {
    const pausedAt = this.#pausedAt;
    const newer = pausedAt === undefined ? 0 : this.#matching().filter(({ number }) => number > pausedAt).length;
    fill(document, { "#pause": pausedAt === undefined ? "Pause" : `Resume${newer ? ` (${newer} new)` : ""}` });
    find("#pause").classList.toggle("troubled", pausedAt !== undefined);
  }

  /** @param {(Entry | Gap)[]} entries */
  #showRows(entries) {
    showList(this.#list, "packet", entries, ({ number }) => `${number}`, (row, entry) => {
      if (row.textContent) return; // an entry never changes
      if ("gap" in entry) Object.assign(row, { className: "gap", textContent: entry.gap });
      else fillRow(row, entry);
    });
  }
}

/** @param {HTMLElement} row @param {Entry} entry */
function fillRow(row, { packet, read }) {
  const { label, body, size, raw = "" } = read(packet);
  row.classList.toggle("up", Boolean(packet.up));
  fill(row, { ".arrow": packet.up ? "↑ " : "↓ ", ".label": label, ".size": size === undefined ? "" : bytes(size), pre: cut(raw) });
  find(".named", row).append(...spell(body).map(coloured));
}

/** A bdi keeps a right-to-left text from reordering its line. @param {Piece} piece */
const coloured = ({ text, className }) => (className ? Object.assign(document.createElement("bdi"), { className, textContent: text }) : text);
