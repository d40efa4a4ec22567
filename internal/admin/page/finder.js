import { characters } from "./api.js";
import { fill, find, showList } from "./dom.js";
import { byName, characterLink, characterName, counted, whereabouts } from "./format.js";
import { Form } from "./forms.js";

/** @import { Entry } from "./api.js" */

const MOST_FOUND = 100; // as the admin API has it

/** The one with that id, then those online, each by name. @param {string} text @returns {(a: Entry, b: Entry) => number} */
function bestFirst(text) {
  const rank = (/** @type {Entry} */ { character, online }) => (`${character}` === text ? 0 : online ? 1 : 2);
  return (a, b) => rank(a) - rank(b) || byName(characterName(a), characterName(b));
}

/** The search for characters, and its results. */
export class Finder {
  #form = new Form("#finder form", () => this.#form.attempt("Searching", () => this.#search()));
  /** @type {Entry[]} */ #found = [];
  /** @type {string | undefined} */ #chosen;
  #sought = "";

  /** @param {string | undefined} id */
  choose(id) {
    this.#chosen = id;
    this.#show();
  }

  /** Brings a result up to date. @param {string} id @param {Entry | undefined} latest nothing if the character is gone */
  update(id, latest) {
    this.#found = this.#found.flatMap((entry) => (`${entry.character}` === id ? (latest ?? []) : entry));
    this.#show();
  }

  async #search() {
    const text = (this.#sought = this.#form.values.text.trim());
    if (!text) return "Type the start of a name, an id or an account.";
    const [owned, named] = await Promise.all([characters.find({ account: text }), characters.find({ search: text })]);
    const found = [...owned, ...named.filter(({ character }) => character !== owned[0]?.character).sort(bestFirst(text))];
    if (text === this.#sought) this.#found = found;
    this.#show();
    if (named.length === MOST_FOUND) return `The first ${found.length}. Type more of the name for others.`;
    return found.length ? `Found ${counted(found.length, "character")}.` : "No name starts so, and no character has that id or account.";
  }

  #show() {
    showList(find("#found"), "character-row", this.#found, ({ character }) => `${character}`, (row, entry) => {
      fill(row, { ".name": characterName(entry), ".place": `${whereabouts(entry)} · id ${entry.character}` });
      Object.assign(find("a", row), { href: characterLink(entry.character), ariaCurrent: `${`${entry.character}` === this.#chosen}` });
    });
  }
}
