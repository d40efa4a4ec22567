import { Emitter } from "./emitter.js";
import { Link } from "./link.js";
import { Mirror } from "./mirror.js";
import { MinimalSocket } from "./websocket.js";

/** @import { Client, Entity, Events, Options, Resources, Status } from "../types.js" */
/** @import { Packet } from "./link.js" */

const REMEMBERED_INPUTS = 256; // so that a refusal can name its action
const FINAL_REASONS = ["replaced", "kicked", "broken"];

/** @type {typeof import("../types.js").connect} */
export function connect(options = {}) {
  return new GameClient(options);
}

/**
 * types.d.ts documents the members.
 * @implements {Client}
 */
class GameClient {
  /** @type {Status} */
  status = "connecting";
  /** @type {Resources} */
  resources = { medals: {}, abilities: {}, monsters: {}, items: {} };
  tickRate = 0;

  #events = new Emitter();
  #link;
  #store;
  /** @type {Mirror | undefined} */
  #mirror;
  #sequence = 0;
  /** @type {Map<number, string>} */
  #actions = new Map();

  /** @param {Options} options */
  constructor({ url, WebSocket, socket, name, map, token, storage, storageKey = "tilewire.token" }) {
    this.token = token || storage?.getItem(storageKey) || undefined;
    this.#store = (/** @type {string} */ token) => storage?.setItem(storageKey, token);
    /** @type {Promise<void>} */
    this.ready = new Promise((resolve, reject) => {
      this.on("map", () => resolve());
      this.on("close", (reason) => reject(new Error(reason)));
    });
    this.ready.catch(() => {}); // Whoever listens for "close" need not await it too.

    const credentials = Object.entries({ name, map, token: this.token }).flatMap(([key, value]) => (value ? [[key, value]] : []));
    this.#link = new Link(socket ?? new MinimalSocket(url, WebSocket), Object.fromEntries(credentials), {
      resources: (packet) => this.#receiveResources(packet),
      mapInit: (packet) => this.#receiveMap(packet),
      game: (packet) => this.#receiveGame(packet),
      dropped: () => this.#become("connecting"),
      closed: (reason) => {
        this.#become("closed");
        this.#events.notify("close", reason);
      },
    });
  }

  get map() { return this.#mirror?.map; }
  get self() { return this.#mirror?.entities.get(this.#mirror.selfId); }
  get entities() { return this.#mirror?.entities ?? new Map(); }
  get inventory() { return this.#mirror?.inventory ?? new Map(); }
  get equipment() { return this.#mirror?.equipment ?? new Map(); }
  get medals() { return this.#mirror?.medals ?? new Set(); }

  /** @template {keyof Events} Name @param {Name} name @param {(value: Events[Name]) => void} listener */
  on(name, listener) {
    this.#events.on(name, listener);
    return () => this.#events.off(name, listener);
  }

  /** @param {Entity} entity */
  position(entity, now = performance.now()) {
    return this.#mirror?.position(entity, now) ?? { x: entity.x, y: entity.y };
  }

  /** @type {Client["moveTo"]} */ moveTo(x, y) { return this.send("moveTo", [x, y]); }
  /** @type {Client["stop"]} */ stop() { return this.send("stop"); }
  /** @type {Client["use"]} */ use(entity) { return this.send("use", entity); }
  /** @type {Client["attack"]} */ attack(entity) { return this.send("attack", entity); }
  /** @type {Client["pickUp"]} */ pickUp(entity) { return this.send("pickUp", entity); }
  /** @type {Client["ability"]} */ ability(ability, target) { return this.send("ability", [ability, target]); }
  /** @type {Client["equip"]} */ equip(slot) { return this.send("equip", slot); }
  /** @type {Client["unequip"]} */ unequip(slot) { return this.send("unequip", slot); }
  /** @type {Client["useItem"]} */ useItem(slot) { return this.send("useItem", slot); }
  /** @type {Client["drop"]} */ drop(slot, count) { return this.send("drop", [slot, count]); }
  /** @type {Client["chat"]} */ chat(text) { return this.send("chat", text); }
  /** @type {Client["resync"]} */ resync() { return this.send("resync"); }

  /** @param {string} action @param {unknown} value */
  send(action, value = 1) {
    if (this.status !== "playing") return 0;
    const keys = this.#link.dictionary.input;
    if (action === "sequence" || !Object.hasOwn(keys, action)) throw new RangeError(`tilewire: the server has no input "${action}"`);
    const sequence = ++this.#sequence;
    this.#actions.set(sequence, action);
    this.#actions.delete(sequence - REMEMBERED_INPUTS);
    this.#link.send({ [keys.sequence]: sequence, [keys[action]]: value });
    return sequence;
  }

  close() {
    this.#link.close("left");
  }

  /** @param {Status} status */
  #become(status) {
    if (status === this.status) return;
    this.status = status;
    this.#events.notify("status", status);
  }

  /** @param {Packet} packet */
  #receiveResources(packet) {
    const keys = this.#link.dictionary.handshakeResources;
    this.tickRate = packet[keys.tickRate];
    this.resources = {
      medals: packet[keys.medals] ?? {},
      abilities: packet[keys.abilities] ?? {},
      monsters: packet[keys.monsters] ?? {},
      items: packet[keys.items] ?? {},
    };
  }

  /** @param {Packet} packet */
  #receiveMap(packet) {
    this.#mirror = new Mirror(this.#link.dictionary, packet, performance.now());
    this.#become("playing");
    this.#events.notify("map", this.#mirror.map);
    this.#events.notify("belongings");
  }

  /** @param {Packet} packet */
  #receiveGame(packet) {
    const { game, player } = this.#link.dictionary;
    const own = packet[game.playerSpecificData] ?? {};
    const changes = this.#mirror?.apply(packet, performance.now());
    if (own[player.token]) this.#keep(own[player.token]);
    if (changes) {
      for (const entity of changes.removed) this.#events.notify("remove", entity);
      for (const entity of changes.added) this.#events.notify("add", entity);
      for (const event of changes.events) this.#events.notify("event", event);
      for (const [sequence, reason] of own[player.refused] ?? []) {
        this.#events.notify("refused", { sequence, action: this.#actions.get(sequence) ?? "", reason });
      }
      if (changes.belongings) this.#events.notify("belongings");
      this.#events.notify("update", packet[game.tick] ?? 0);
    }
    if (FINAL_REASONS.includes(own[player.closed])) this.#link.close(own[player.closed]);
  }

  /** @param {string} token */
  #keep(token) {
    this.token = token;
    this.#link.resumeWith(token);
    try {
      this.#store(token);
    } catch (error) {
      console.warn("tilewire: the token could not be stored, so the character lasts only as long as this client", error);
    }
  }
}
