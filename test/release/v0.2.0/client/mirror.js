import { KnownMap } from "./map.js";
import { Motion } from "./motion.js";
import { Playout } from "./playout.js";

/** @import { Entity, GameEvent } from "../types.js" */
/** @import { Dictionary, Packet } from "./link.js" */

/** @typedef {[id: number, mask?: string, ...values: unknown[]]} Row */
/** @typedef {{ added: Entity[], removed: Entity[], events: GameEvent[] }} Changes */

const DEFAULT_TICK_RATE = 20;
const ENTITY_DEFAULTS = {
  x: 0, y: 0, direction: 0, destination: null, type: "", health: 0, state: 0,
  resource: 0, name: "", maxHealth: 0, speed: 0, equipment: Object.freeze([]),
};
const EVENT_DEFAULTS = { source: 0, target: 0, damage: 0, text: "", resource: 0 };

/** @param {string} field */
const defaultOf = (field) => (field in ENTITY_DEFAULTS ? /** @type {Packet} */ (ENTITY_DEFAULTS)[field] : 0);

/** What a player knows of a room, from one map init until the next. */
export class Mirror {
  /** @type {Map<number, Entity>} */ entities = new Map();

  /** @type {WeakMap<Entity, Motion>} */
  #motions = new WeakMap();
  #dictionary;
  /** @type {Playout} */
  #playout;
  /** When the latest packet is to be drawn. */
  #due;

  /**
   * @param {Dictionary} dictionary @param {Packet} init @param {number} now @param {number} [tickRate]
   * @param {Mirror} [previous] the one that this replaces, which knows the line's jitter
   */
  constructor(dictionary, init, now, tickRate, previous) {
    this.#dictionary = dictionary;
    this.#playout = new Playout(tickRate || DEFAULT_TICK_RATE, now, previous && previous.#playout);
    this.#due = this.#playout.schedule(init[dictionary.mapInit.tick] ?? 0, now);
    this.map = new KnownMap(dictionary, init);
    this.#applySegments(init[dictionary.mapInit.segments], now);
    /** @type {number} */
    this.selfId = init[dictionary.mapInit.self];
  }

  /** Applies a game packet, in the protocol's order. @param {Packet} packet @param {number} now @returns {Changes} */
  apply(packet, now) {
    const { game, player } = this.#dictionary;
    const own = packet[game.playerSpecificData] ?? {};
    this.#due = this.#playout.schedule(packet[game.tick] ?? 0, now);
    const removed = this.#remove(packet[game.removed]);
    const added = [...this.#applySegments(packet[game.segments], now), ...this.#applyRows(packet[game.entities], now)];
    removed.push(...this.#remove(own[player.removed]));
    added.push(...this.#applyRows(own[player.entities], now));
    const events = [...(packet[game.events] ?? []), ...(own[player.events] ?? [])].map((event) => this.#readEvent(event));
    return { added, removed, events };
  }

  /** @param {Entity} entity @param {number} now */
  position(entity, now) {
    const pose = this.pose(entity, now);
    return pose && { x: pose.x, y: pose.y };
  }

  /** @param {Entity} entity @param {number} now */
  pose(entity, now) {
    return this.#motions.get(entity)?.at(now);
  }

  /** @param {number[]} ids */
  #remove(ids = []) {
    const removed = ids.flatMap((id) => this.entities.get(id) ?? []);
    for (const id of ids) this.entities.delete(id);
    return removed;
  }

  /** @param {Packet[] | undefined} segments @param {number} now */
  #applySegments(segments = [], now) {
    for (const segment of segments) this.map.learn(segment);
    return segments.flatMap((segment) => this.#applyRows(segment[this.#dictionary.segment.dynamic], now));
  }

  /** @param {Row[] | undefined} rows @param {number} now @returns {Entity[]} those that are new */
  #applyRows(rows = [], now) {
    /** @type {string[]} */
    const fields = this.#dictionary.entity.exports;
    const added = [];
    for (const [id, mask = "", ...values] of rows) {
      const known = this.entities.get(id);
      const entity = known ?? { ...Object.fromEntries(fields.map((field) => [field, 0])), ...ENTITY_DEFAULTS, id };
      fields.forEach((field, i) => {
        if (mask[i] === "1") /** @type {Packet} */ (entity)[field] = values.shift() || defaultOf(field);
      });
      if (!known) {
        this.entities.set(id, entity);
        this.#motions.set(entity, new Motion(entity, this.#playout.period, fields.includes("destination")));
        added.push(entity);
      }
      this.#motions.get(entity)?.follow(entity, now, this.#due);
    }
    return added;
  }

  /** @param {Packet} packet @returns {GameEvent} */
  #readEvent(packet) {
    const { event: keys, eventKind: kinds } = this.#dictionary;
    const given = Object.keys(keys).filter((name) => keys[name] in packet);
    const kind = `${packet[keys.kind] ?? 0}`;
    return {
      ...EVENT_DEFAULTS,
      ...Object.fromEntries(given.map((name) => [name, packet[keys[name]]])),
      kind: Object.keys(kinds).find((name) => `${kinds[name]}` === kind) ?? kind,
      isCritical: Boolean(packet[keys.isCritical]),
    };
  }
}
