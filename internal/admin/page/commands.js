import { Refusal, characters } from "./api.js";
import { confirmed, find } from "./dom.js";
import { byName } from "./format.js";
import { Form, showOptions } from "./forms.js";
import { recordName } from "./sheet.js";

/** @import { Catalog } from "./api.js" */
/** @typedef {Record<string, string>} Fields */

/** The value of each built-in command. What is undefined is left out. @type {Record<string, (fields: Fields) => object>} */
const VALUES = {
  grant(fields) {
    if (!fields.item && !fields.amount) throw new Error("choose an item, or give an amount of money");
    return gift(fields);
  },
  mail(fields) {
    if (!fields.text && !fields.item && !fields.amount) throw new Error("write a text, choose an item, or give an amount of money");
    return { from: fields.from, text: fields.text, ...gift(fields) };
  },
  move: ({ map, instance, object, x, y }) => ({ map, instance: numeric(instance), object: object || undefined, x: numeric(x), y: numeric(y) }),
  mute: ({ minutes }) => ({ seconds: 60 * Number(minutes) }),
};

/** The form that sends a character a command. The same command keeps its key, so only a confirmed repeat takes effect twice. */
export class CommandForm {
  #form = new Form("#command", () => this.#form.attempt("Sending", () => this.#send()));
  /** By receiver, name and value. @type {Map<string, { key: string, stored: boolean }>} */ #sendings = new Map();
  #receiver = "";
  #onSent;

  /** @param {() => void} onSent */
  constructor(onSent) {
    this.#onSent = onSent;
    this.#form.field("command").onchange = () => this.#showFields();
  }

  /** @param {string} receiver a character's id */
  reset(receiver) {
    this.#receiver = receiver;
    this.#form.reset();
    this.#showFields();
  }

  /** @param {Catalog} catalog */
  offer({ items, maps, sections }) {
    showOptions(this.#form.field("item"), [["", "None"], ...Object.keys(items ?? {}).map((id) => [id, recordName(items, id)])]);
    showOptions(this.#form.field("map"), maps.toSorted(byName).map((map) => [map, map]));
    showOptions(find("#currencies"), Object.entries(sections?.rules?.currencies ?? {}).map(([key, { name }]) => [key, name ?? key]));
  }

  #showFields() {
    const { command } = this.#form.values;
    for (const fields of this.#form.element.querySelectorAll("fieldset")) fields.disabled = fields.hidden = !fields.dataset.commands?.split(" ").includes(command);
  }

  async #send() {
    const [receiver, command] = [this.#receiver, commandOf(this.#form.values)];
    const identity = JSON.stringify([receiver, command]);
    let sending = this.#sendings.get(identity);
    if (sending?.stored) {
      const question = { question: `Send ${command.name} again?`, effect: "This character was already sent the same command. It would take effect once more.", verb: "Send again" };
      if (!(await confirmed(question))) return "It was not sent again.";
      sending = undefined;
    }
    this.#sendings.set(identity, (sending ??= { key: newKey(), stored: false }));
    await characters.send(receiver, command, sending.key).catch((error) => {
      if (error instanceof Refusal && error.status < 500) throw error;
      throw new Error(`${error.message}. It may have arrived. Send it again unchanged, and it takes effect only once.`);
    });
    sending.stored = true;
    this.#onSent();
    return `Sent ${command.name}. A character that is offline gets it as it next joins.`;
  }
}

/** @param {Fields} fields */
function commandOf(fields) {
  if (fields.command in VALUES) return { name: fields.command, json: JSON.stringify(VALUES[fields.command](fields)) };
  const json = fields.value.trim() || "null";
  try {
    JSON.parse(json);
  } catch (cause) {
    throw new Error(`the value is not JSON: ${/** @type {Error} */ (cause).message}`, { cause });
  }
  return { name: fields.name.trim(), json };
}

/** @param {Fields} fields */
function gift({ item, count, currency, amount }) {
  if (Boolean(currency.trim()) !== Boolean(amount)) throw new Error("give both a currency and an amount, or neither");
  return {
    goods: item ? [{ item: Number(item), count: Number(count) }] : undefined,
    money: amount ? { [currency.trim()]: Number(amount) } : undefined,
  };
}

/** @param {string} text */
const numeric = (text) => (text ? Number(text) : undefined);

/** Not crypto.randomUUID, which a page lacks over plain HTTP beyond loopback. */
const newKey = () => `dashboard-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
