/** @import { Stack } from "../types.js" */
/** @import { Packet } from "./link.js" */

/** What only its player is told of a character, from one map init until the next. */
export class Holdings {
  /** @type {Map<number, Stack>} */ inventory = new Map();
  /** @type {Map<number, Stack>} */ worn = new Map();
  /** @type {Map<number, number>} */ equipment = new Map();
  /** @type {Set<number>} */ medals = new Set();
  /** @type {Map<string, number>} */ balances = new Map();
  /** @type {Set<string>} */ channels = new Set();
  /** @type {Map<string, any>} */ vars = new Map();

  /**
   * @param {Packet} own a packet's private part @param {Packet} keys the dictionary's for it
   * @returns {{ belongings: boolean, vars: string[] }} what has changed
   */
  apply(own, keys) {
    for (const [slot, item, count, data] of own[keys.inventory] ?? []) keep(this.inventory, slot, stackOf(item, count, data));
    for (const [slot, item, data] of own[keys.equipment] ?? []) {
      keep(this.worn, slot, stackOf(item, 1, data));
      keep(this.equipment, slot, item || null);
    }
    for (const medal of own[keys.medals] ?? []) this.medals.add(medal);
    for (const [currency, amount] of Object.entries(own[keys.balances] ?? {})) keep(this.balances, currency, amount || null);
    for (const channels of own[keys.channels] ?? []) {
      this.channels.clear();
      for (const channel of channels) this.channels.add(channel);
    }
    const vars = Object.entries(own[keys.vars] ?? {});
    for (const [name, value] of vars) keep(this.vars, name, value);
    return {
      belongings: [keys.inventory, keys.equipment, keys.medals, keys.balances, keys.channels].some((key) => key in own),
      vars: vars.map(([name]) => name),
    };
  }
}

/** @param {number} item @param {number} count @param {Stack["data"]} data */
const stackOf = (item, count, data) => (item ? { item, count, ...(data && { data }) } : null);

/** Sets an entry, or with null deletes it. @template Key, Value @param {Map<Key, Value>} map @param {Key} key @param {Value | null} value */
function keep(map, key, value) {
  if (value === null) map.delete(key);
  else map.set(key, value);
}
