import { Refusal, api, characters } from "./api.js";
import { CommandForm } from "./commands.js";
import { confirmed, fill, find, holdFocus } from "./dom.js";
import { characterName } from "./format.js";
import { Form } from "./forms.js";
import { parseCharacter, showSheet } from "./sheet.js";

/** @import { Catalog, Character } from "./api.js" */
/** @import { Finder } from "./finder.js" */

/** The chosen character, and what an operator can do to it. */
export class CharacterPanel {
  #finder;
  #commands = new CommandForm(() => this.refresh());
  #banForm = new Form("#ban", () => this.#banForm.attempt("Banning", () => this.#ban()));
  #dataForm = new Form("#data");
  /** Empty while none is chosen, or it is gone. */ #id = "";
  /** @type {Character | undefined} */ #character;
  /** @type {Catalog | undefined} */ #catalog;
  /** Counts reads and choices, so that a late reply to an earlier one shows. */ #asked = 0;
  #shown = 0;

  /** @param {Finder} finder */
  constructor(finder) {
    this.#finder = finder;
    this.#banForm.field("unit").onchange = () => this.#showBanLength();
    find("#unban").onclick = () => this.#banForm.attempt("Lifting the ban", () => this.#unban());
    find("#export").onclick = () => this.#dataForm.attempt("Downloading", () => this.#download());
    find("#delete").onclick = () => this.#offerDelete();
  }

  choose(id = "") {
    this.#clear(id ? "Loading…" : "Find a character, online or not, or inspect a player in a room's list.");
    [this.#id, this.#catalog] = [id, undefined]; // a restart may have brought other items
    this.#commands.reset(id);
    this.#banForm.reset();
    this.#dataForm.reset();
    this.#showBanLength();
    this.refresh();
  }

  async refresh() {
    const [id, asked] = [this.#id, ++this.#asked];
    if (!id) return;
    const reply = await Promise.all([characters.export(id), this.#catalog ?? api.catalog()]).catch((/** @type {Error} */ error) => error);
    if (asked < this.#shown) return;
    this.#shown = asked;
    if (reply instanceof Refusal && reply.status === 404) return this.#lose(id, `There is no character with the id ${id}.`);
    fill(document, { "#character-hint": "", "#character-trouble": reply instanceof Error ? `Reading the character failed: ${reply.message}` : "" });
    if (reply instanceof Error) return;
    const [json, catalog] = reply;
    if (!this.#catalog) this.#commands.offer((this.#catalog = catalog));
    this.#show(parseCharacter(json), catalog);
  }

  /** @param {Character} character @param {Catalog} catalog */
  #show(character, catalog) {
    this.#character = character;
    fill(document, { "#character h2 .name": characterName(character), "#character-facts": `id ${this.#id}${character.ban ? " · banned" : ""}` });
    find("#character-facts").classList.toggle("troubled", Boolean(character.ban));
    find("#unban").toggleAttribute("disabled", !character.ban);
    find("#character-body").hidden = false;
    showSheet(character, catalog);
    this.#finder.update(this.#id, character);
  }

  /** @param {string} hint */
  #clear(hint) {
    [this.#id, this.#character, this.#shown] = ["", undefined, ++this.#asked];
    fill(document, { "#character h2 .name": "Character", "#character-facts": "", "#character-trouble": "", "#character-hint": hint });
    find("#character-body").hidden = true;
  }

  /** @param {string} id of a character that is gone @param {string} hint */
  #lose(id, hint) {
    this.#finder.update(id, undefined);
    if (this.#id && id !== this.#id) return;
    const restoreFocus = holdFocus();
    this.#clear(hint);
    restoreFocus();
  }

  #showBanLength() {
    this.#banForm.field("amount").disabled = this.#banForm.values.unit === "0";
  }

  async #ban() {
    const { reason, amount = 0, unit } = this.#banForm.values;
    await characters.ban(this.#id, { seconds: Number(amount) * Number(unit), reason });
    await this.refresh();
    return "Banned. It cannot join, and leaves its room if it is in one.";
  }

  async #unban() {
    await characters.unban(this.#id);
    this.#banForm.field("reason").focus(); // its own button is about to be disabled
    await this.refresh();
    return "The ban is lifted.";
  }

  async #download() {
    const download = `character-${this.#id}.json`;
    const href = URL.createObjectURL(new Blob([await characters.export(this.#id)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download }).click();
    URL.revokeObjectURL(href);
    return `Downloaded ${download}.`;
  }

  async #offerDelete() {
    const [id, name] = [this.#id, characterName(/** @type {Character} */ (this.#character))];
    const effect = `Character ${id} is gone for good, with its items, money, scores, waiting commands and any ban. Its player can start a new one.`;
    if (await confirmed({ question: `Delete ${name}?`, effect, verb: "Delete" })) await this.#dataForm.attempt("Deleting", () => this.#delete(id));
  }

  /** @param {string} id */
  async #delete(id) {
    await characters.delete(id);
    this.#lose(id, `Character ${id} is deleted.`);
    find("#finder input").focus();
    return "";
  }
}
