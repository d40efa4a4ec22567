import { Credentials } from "./credentials.js";
import { explainFailures } from "./diagnosis.js";
import { Emitter } from "./emitter.js";
import { Holdings } from "./holdings.js";
import { locateServer } from "./home.js";
import { Inputs } from "./inputs.js";
import { Link } from "./link.js";
import { Mirror } from "./mirror.js";
import { Unpacker } from "./packed.js";
import { Prediction } from "./prediction.js";
import { Steering } from "./steering.js";
import { MinimalSocket } from "./websocket.js";

export { unpack } from "./packed.js";

/** @import { Ban, Client, Entity, Events, Options, Resources, Status } from "../types.js" */
/** @import { Packet } from "./link.js" */

const REMEMBERED_INPUTS = 256; // so that a refusal can name its action
const FINAL_REASONS = ["replaced", "kicked", "broken", "banned", "deleted", "name is taken"];
const DEFAULT_SLOTS = [24, 8];
// Only these messages are events too, so that a game's own cannot pass for "close" or "map".
const BUILT_IN_MESSAGES = [
  "dialogue", "shop", "quest", "tradeInvitation", "tradeEnded", "said", "whispered", "invitation", "notAdmitted", "presence", "who", "leaderboard", "mail",
];

/** @type {typeof import("../types.js").connect} */
export function connect(options = {}) {
  return /** @type {any} A game's own types are its word for what its server sends. */ (new GameClient(options));
}

/**
 * types.d.ts documents the members.
 * @implements {Client}
 */
class GameClient extends Inputs {
  /** @type {Status} */
  status = "connecting";
  /** @type {Resources} */
  resources = { medals: {}, abilities: {}, monsters: {}, items: {} };
  tickRate = 0;
  slots = { inventory: 0, equipment: 0 };
  /** @type {Ban | undefined} */
  ban;
  draining = false;

  #events = new Emitter();
  #messages = new Emitter();
  #credentials;
  #link;
  #imagePrefix;
  #holdings = new Holdings();
  /** @type {Mirror | undefined} */
  #mirror;
  #predicts;
  /** @type {Prediction | undefined} */
  #prediction;
  #steering = new Steering(this, () => "steer" in this.#link.dictionary.input);
  #sequence = 0;
  #warned = "";
  /** @type {Map<number, string>} */
  #actions = new Map();

  /** @param {Options} options */
  constructor(options) {
    super();
    this.#credentials = new Credentials(options);
    this.#predicts = Boolean(options.predict);
    /** @type {Promise<void>} */
    this.ready = new Promise((resolve, reject) => {
      this.on("map", () => resolve());
      this.on("close", (reason) => reject(new Error(reason)));
    });
    this.ready.catch(() => {}); // Whoever listens for "close" need not await it too.

    const unpacker = new Unpacker();
    const { url, path, prefix } = locateServer(options.url);
    this.#imagePrefix = options.socket ? "" : prefix; // Only the game knows where its own socket goes.
    const socket = options.socket ?? new MinimalSocket(url, options.WebSocket, path);
    if (socket instanceof MinimalSocket) explainFailures(socket, (error) => this.#cannotConnect(error));
    this.#link = new Link(socket, this.#credentials, {
      resources: (packet) => this.#receiveResources(packet),
      mapInit: (...args) => this.#receiveMap(unpacker.mapInit(args, this.#link.dictionary)),
      game: (...args) => this.#receiveGame(unpacker.game(args, this.#link.dictionary, this.entities)),
      dropped: () => this.#become("connecting"),
      tokenFailed: (error) => {
        if (this.#events.isHeard("tokenError")) this.#events.notify("tokenError", error);
        else console.warn("tilewire: the token function failed, and will be called again", error);
      },
      closed: (reason, detail) => {
        if (reason === "banned") this.ban = detail;
        this.#become("closed");
        this.#events.notify("close", reason);
      },
    });
  }

  get token() { return this.#credentials.presented.token || undefined; }
  get map() { return this.#mirror?.map; }
  get self() { return this.#mirror?.entities.get(this.#mirror.selfId); }
  get entities() { return this.#mirror?.entities ?? new Map(); }
  get inventory() { return this.#holdings.inventory; }
  get equipment() { return this.#holdings.equipment; }
  get worn() { return this.#holdings.worn; }
  get medals() { return this.#holdings.medals; }
  get balances() { return this.#holdings.balances; }
  get channels() { return this.#holdings.channels; }
  get vars() { return this.#holdings.vars; }
  get quests() { return this.vars.get("tilewire.quests") ?? {}; }
  get trading() { return this.vars.get("tilewire.trade"); }
  get mail() { return this.vars.get("tilewire.mail") ?? []; }

  /** @template {keyof Events} Name @param {Name} name @param {(value: Events[Name]) => void} listener */
  on(name, listener) {
    this.#events.on(name, listener);
    return () => this.#events.off(name, listener);
  }

  /** @param {string} name @param {(value: any) => void} listener */
  onMessage(name, listener) {
    this.#messages.on(name, listener);
    return () => this.#messages.off(name, listener);
  }

  /** @param {Entity} entity */
  position(entity, now = performance.now()) {
    const predicted = this.#predicted(entity, now);
    if (predicted) return { x: predicted.x, y: predicted.y };
    return this.#mirror?.position(entity, now) ?? { x: entity.x, y: entity.y };
  }

  /** @param {Entity} entity */
  pose(entity, now = performance.now()) {
    const pose = this.#predicted(entity, now) ?? this.#mirror?.pose(entity, now);
    return pose ?? { x: entity.x, y: entity.y, direction: entity.direction, isWalking: false };
  }

  /** @param {number | null} direction */
  steer(direction) {
    return this.#steering.hold(direction ?? null);
  }

  /** @param {string} action @param {unknown} value */
  send(action, value = 1) {
    if (this.status !== "playing") return 0;
    const keys = this.#link.dictionary.input;
    if (action === "sequence" || !Object.hasOwn(keys, action)) throw new RangeError(`tilewire: the server has no input "${action}"`);
    const sequence = ++this.#sequence;
    this.#actions.set(sequence, action);
    this.#actions.delete(sequence - REMEMBERED_INPUTS);
    if (action === "moveTo" || action === "stop") this.#steering.yieldToWalk();
    const tile = this.#prediction?.send(sequence, action, value, performance.now());
    const input = tile ? { [keys.atTile]: [tile.x, tile.y, action, value] } : { [keys[action]]: value };
    this.#link.send({ [keys.sequence]: sequence, ...input });
    return sequence;
  }

  close() {
    this.#link.close("left");
  }

  /** @param {Entity} entity @param {number} time */
  #predicted(entity, time) {
    return entity === this.self ? this.#prediction?.pose(time, performance.now()) : undefined;
  }

  /** @param {Error} error */
  #cannotConnect(error) {
    if (this.status === "closed") return;
    if (this.#events.isHeard("connectError")) this.#events.notify("connectError", error);
    else if (error.message !== this.#warned) console.warn((this.#warned = error.message));
  }

  /** @param {Status} status */
  #become(status) {
    if (status === this.status) return;
    if (status !== "playing") this.#prediction?.halt(performance.now());
    this.status = status;
    this.#events.notify("status", status);
  }

  /** @param {Packet} packet */
  #receiveResources(packet) {
    const keys = this.#link.dictionary.handshakeResources;
    this.tickRate = packet[keys.tickRate];
    const [inventory, equipment] = packet[keys.slots] ?? DEFAULT_SLOTS;
    this.slots = { inventory, equipment };
    this.resources = {
      ...packet[keys.sections],
      medals: packet[keys.medals] ?? {},
      abilities: packet[keys.abilities] ?? {},
      monsters: packet[keys.monsters] ?? {},
      items: packet[keys.items] ?? {},
    };
  }

  /** @param {Packet} packet */
  #receiveMap(packet) {
    const forgotten = [...this.vars.keys()];
    this.#mirror = new Mirror(this.#link.dictionary, packet, performance.now(), this.tickRate, this.#mirror);
    this.#mirror.map.prefixImages(this.#imagePrefix);
    this.#holdings = new Holdings();
    const { map, entities, self, tickRate } = this;
    const predicts = this.#predicts && map && self && Prediction.isPossible(this.#link.dictionary);
    this.#prediction = predicts ? new Prediction(map, entities.values(), self, tickRate, performance.now(), this.#prediction) : undefined;
    this.draining = false;
    this.#become("playing");
    this.#steering.renew();
    this.#events.notify("map", this.#mirror.map);
    this.#events.notify("belongings");
    if (forgotten.length > 0) this.#events.notify("vars", forgotten);
  }

  /** @param {Packet} packet */
  #receiveGame(packet) {
    const { game, player } = this.#link.dictionary;
    const own = packet[game.playerSpecificData] ?? {};
    const changes = this.#mirror?.apply(packet, performance.now());
    if (own[player.token]) this.#link.resumeWith(own[player.token]);
    if (this.#prediction && this.self) {
      const refused = (own[player.refused] ?? []).map((/** @type {[number, string]} */ [sequence]) => sequence);
      this.#prediction.receive(this.entities.values(), this.self, own[player.sequence], refused, performance.now());
    }
    if (changes) {
      const { belongings, vars } = this.#holdings.apply(own, player);
      for (const entity of changes.removed) this.#events.notify("remove", entity);
      for (const entity of changes.added) this.#events.notify("add", entity);
      for (const event of changes.events) this.#events.notify("event", event);
      for (const [sequence, reason] of own[player.refused] ?? []) {
        this.#events.notify("refused", { sequence, action: this.#actions.get(sequence) ?? "", reason });
      }
      if (belongings) this.#events.notify("belongings");
      if (vars.length > 0) this.#events.notify("vars", vars);
      for (const [name, value] of own[player.messages] ?? []) this.#receiveMessage(name, value);
      this.#events.notify("update", packet[game.tick] ?? 0);
    }
    if (own[player.closed] === "draining") this.draining = true;
    if (FINAL_REASONS.includes(own[player.closed])) this.#link.close(own[player.closed]);
  }

  /** @param {string} name @param {unknown} value */
  #receiveMessage(name, value) {
    this.#events.notify("message", { name, value });
    this.#messages.notify(name, value);
    if (BUILT_IN_MESSAGES.includes(name)) this.#events.notify(name, value);
  }
}
