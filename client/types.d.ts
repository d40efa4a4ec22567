/** The server's `/tilewire.js` defines this module as a global. */
export as namespace tilewire;

import type { Mail, Quest, QuestProgress, RpgInputs, RpgMessages, RpgMethods, RpgRules, RpgVars, Shop, Trade } from "./rpg.js";
export type {
  Bundle, Dialogue, Goal, Mail, Money, NameOrCharacter, Presence, Quest, QuestProgress, RpgMessages, Shop, Standing, Trade, TradeSide, Who,
} from "./rpg.js";

/** Starts to join a server. Listeners added right after the call miss nothing. */
export function connect<Game extends GameTypes = {}>(options?: Options): Client<Game>;

/** What a game adds. A part that it gives is checked, and admits no other names but the built-in ones. */
export interface GameTypes {
  /** Each input's value by its name; `void` for one that has none. */
  inputs?: object;
  messages?: object;
  /** The private Vars. A Go `bool` arrives as 0 or 1. */
  vars?: object;
  /** The section of that name in `resources.json`. */
  custom?: unknown;
}

type Named<Game, Part extends string, BuiltIn> = Game extends Record<Part, infer Own> ? Own & Omit<BuiltIn, keyof Own> : BuiltIn & Record<string, unknown>;
type MessagesOf<Game> = Named<Game, "messages", RpgMessages>;
type VarsOf<Game> = Named<Game, "vars", RpgVars>;
type InputsOf<Game> = Game extends { inputs: object } ? Named<Game, "inputs", Inputs & RpgInputs> : Record<string, unknown>;

/** What a `Tracker` of a game's own server has sent: rows of `[id, mask, ...values]`, and the ids that are gone. */
export interface Update {
  rows?: [id: number, mask: string, ...values: any[]][];
  removed?: number[];
}

/** Reads an event's argument that is an {@link Update}, in the packed form or not. */
export function unpack(update: unknown): Update;

export interface Options {
  /** The server, such as `http://localhost:3000`. In a page, it defaults to the page's own, under the folder that `tilewire.js` came from. */
  url?: string;
  /** The class to use in place of the global one, which Node.js 20 lacks. */
  WebSocket?: new (url: string) => any;
  /** Your own socket.io-client socket, 1.x to 4.x, in place of `url`. */
  socket?: Socket;
  /**
   * The form of packets to ask for. Packed ones are several times smaller, and the client reads either.
   * It is `packed` by default, but not with your own `socket`, whose other listeners may read the packets too.
   */
  encoding?: "packed" | "json";
  /** The name of a new character. */
  name?: string;
  /** Where a new character starts. */
  map?: string;
  /**
   * Whom to play. A text wins over the token in `storage`.
   *
   * A function is called before each connection, and gives an account's token, or nothing to play as a guest.
   * An account that has no character takes that of the guest in `storage`.
   */
  token?: string | (() => string | null | undefined | PromiseLike<string | null | undefined>);
  /** Where the token is kept, such as `localStorage`. Without it, the token lasts as long as the client. */
  storage?: { getItem(key: string): string | null | undefined; setItem(key: string, value: string): void };
  /** The token's key in `storage`: `tilewire.token` by default. */
  storageKey?: string;
  /** Moves one's own player at once, in `position` and `pose`, and corrects that where the server disagrees. `self` stays the server's word. */
  predict?: boolean;
}

/** What the client needs of a socket.io-client socket. */
export interface Socket {
  connected: boolean;
  connect(): unknown;
  disconnect(): unknown;
  emit(event: any, ...args: any[]): unknown;
  on(event: any, listener: (...args: any[]) => void): unknown;
  off(event: any, listener: (...args: any[]) => void): unknown;
}

/** One player's connection. An input method returns its sequence number, or 0 if it was not sent for lack of a connection. */
export interface Client<Game extends GameTypes = {}> extends RpgMethods {
  /** Resolves at the first map. If the client closes before that, it rejects with the reason as its message. */
  readonly ready: Promise<void>;
  /** After a drop it is `connecting` again, and the mirror stands still. `closed` is final. */
  readonly status: Status;
  /** Whether the server has announced this drop, as it does when it stops in order or is updated. It holds until the next map. */
  readonly draining: boolean;
  readonly token: string | undefined;
  /** Why and until when, if the connect error `banned` has said so. */
  readonly ban: Ban | undefined;
  readonly resources: Resources<Game extends { custom: infer Custom } ? Custom : any>;
  /** How many a character has. */
  readonly slots: { readonly inventory: number; readonly equipment: number };
  /** Ticks a second. */
  readonly tickRate: number;
  readonly map: GameMap | undefined;
  /** All that the player sees, by id. An entity is updated in place until it is removed or a map arrives. */
  readonly entities: ReadonlyMap<number, Entity>;
  readonly self: Entity | undefined;
  /** The filled slots. This and all below it are empty from a `map` event until the packet that follows. */
  readonly inventory: ReadonlyMap<number, Stack>;
  /** Item ids by slot. */
  readonly equipment: ReadonlyMap<number, number>;
  /** The same slots, with the items' data. */
  readonly worn: ReadonlyMap<number, Stack>;
  readonly medals: ReadonlySet<number>;
  /** Amounts by currency. One of 0 is left out. */
  readonly balances: ReadonlyMap<string, number>;
  /** Those that the player subscribes to, such as `party:7-1`. */
  readonly channels: ReadonlySet<string>;
  /** The private Vars. One that is null or was never set is left out. */
  readonly vars: VarMap<VarsOf<Game>>;
  /** By the quest's id. */
  readonly quests: Readonly<Record<number, QuestProgress | undefined>>;
  readonly trading: Trade | undefined;
  readonly mail: readonly Mail[];

  /** Adds a listener, and returns the function that removes it. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events<Game>[Name]) => void): () => void;
  /** Likewise for the messages of one name, a game's own too. */
  onMessage<Name extends keyof MessagesOf<Game> & string>(name: Name, listener: (value: MessagesOf<Game>[Name]) => void): () => void;
  /** Where to draw an entity, in fractions of tiles. `now` is on the clock of `performance.now()`. With `predict`, `self` is ahead of the server. */
  position(entity: Entity, now?: number): Point;
  /** The same place, with how the entity looks there. Its own `direction` and `destination` can be ahead of the picture. */
  pose(entity: Entity, now?: number): Pose;

  moveTo(x: number, y: number): number;
  /** Walks in a direction (0 up, 1 right, 2 down, 3 left) until it is called with `null`. A call that changes nothing sends nothing, and returns 0. */
  steer(direction: number | null): number;
  stop(): number;
  use(entity: number): number;
  attack(entity: number): number;
  pickUp(entity: number): number;
  ability(ability: number, target: number): number;
  equip(inventorySlot: number): number;
  unequip(equipmentSlot: number): number;
  useItem(inventorySlot: number): number;
  drop(inventorySlot: number, count: number): number;
  chat(text: string): number;
  resync(): number;
  /** Sends any input by its name in the dictionary, a game's own too. It throws if the server has none of that name. */
  send<Name extends keyof InputsOf<Game> & string>(action: Name, ...value: ValueArgument<InputsOf<Game>[Name]>): number;

  /** Disconnects for good, a socket of your own too. */
  close(): void;
}

type ValueArgument<Value> = undefined extends Value ? [value?: Value] : [value: Value];

/** The values of the inputs that every game has. */
interface Inputs {
  moveTo: readonly [x: number, y: number];
  steer: number | null;
  stop: void;
  use: number;
  attack: number;
  pickUp: number;
  ability: readonly [ability: number, target: number];
  equip: number;
  unequip: number;
  useItem: number;
  drop: readonly [inventorySlot: number, count: number];
  chat: string;
  resync: void;
}

interface VarMap<Vars> extends Omit<ReadonlyMap<string, unknown>, "get"> {
  get<Name extends keyof Vars & string>(name: Name): Vars[Name] | undefined;
}

export interface Ban {
  readonly reason: string;
  /** A time that `Date` reads. It is left out for a ban that has no end. */
  readonly until?: string;
}

export type Status = "connecting" | "playing" | "closed";

/** What listeners get. When one is called, the mirror holds the whole packet. */
export interface Events<Game = {}> extends RpgMessages {
  status: Status;
  /** Why the client closed: `left`, `replaced`, `kicked`, `broken`, `banned`, `deleted`, `disconnected`, or a connect error such as `bad token`. */
  close: string;
  /** A map replaced everything. No `remove` or `add` tells of that. */
  map: GameMap;
  add: Entity;
  remove: Entity;
  event: GameEvent;
  refused: Refusal;
  /** The inventory, the equipment, the medals, the balances or the channels changed. */
  belongings: undefined;
  /** The names of the private Vars that changed. */
  vars: readonly string[];
  /** Any message of a rule. */
  message: { [Name in keyof MessagesOf<Game> & string]: { readonly name: Name; readonly value: MessagesOf<Game>[Name] } }[keyof MessagesOf<Game> & string];
  /** What the token function threw. It will be called again, unless you close the client. */
  tokenError: unknown;
  /** Why the client's own connection keeps failing, with the cure in its message. The client tries again, unless you close it. */
  connectError: Error;
  /** The last event of each game packet, with its tick. */
  update: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Pose extends Point {
  /** 0 up, 1 right, 2 down, 3 left. */
  readonly direction: number;
  readonly isWalking: boolean;
}

export interface Entity extends Point {
  readonly id: number;
  readonly type: "player" | "monster" | "item" | "usable" | (string & {});
  /** 0 up, 1 right, 2 down, 3 left. */
  readonly direction: number;
  readonly destination: readonly [x: number, y: number] | null;
  /** Tiles a second. */
  readonly speed: number;
  readonly name: string;
  readonly health: number;
  readonly maxHealth: number;
  readonly state: number;
  /** The id of the monster or the item, or the tile that draws a usable. */
  readonly resource: number;
  /** Item ids, slot 1 first. */
  readonly equipment: readonly number[];
  /** The tiles that a usable blocks now, from its own, as a shut door does. */
  readonly solidSize?: readonly [width: number, height: number] | 0;
  /** The id that `whisper` takes, if the game exports it. */
  readonly character?: number;
  /** A game's own exported fields, and `count`, `class`, `itemData` and `effects` if it exports them. Each is 0 until the server gives it a value. */
  readonly [field: string]: unknown;
}

export interface GameEvent {
  readonly kind: "damage" | "heal" | "chat" | "death" | "medal" | "ability" | (string & {});
  /** An entity id, or 0. Like `target`, it may be gone from the mirror. */
  readonly source: number;
  readonly target: number;
  readonly damage: number;
  readonly isCritical: boolean;
  readonly text: string;
  readonly resource: number;
  /** A game's own keys, by their names in the dictionary. */
  readonly [key: string]: unknown;
}

export interface Refusal {
  readonly sequence: number;
  /** The input's name, such as `moveTo`; empty if it was sent too long ago. */
  readonly action: string;
  readonly reason: string;
}

export interface Stack {
  readonly item: number;
  readonly count: number;
  /** The item's own Vars, if it has any. */
  readonly data?: Readonly<Record<string, any>>;
}

/** The game's `resources.json`: records by id, and those of its other sections that it has. */
export type Resources<Custom = any> = Readonly<Record<"medals" | "abilities" | "monsters" | "items", Readonly<Record<number, Resource>>>> & {
  readonly rules?: RpgRules;
  readonly quests?: Readonly<Record<number, Quest>>;
  readonly shops?: Readonly<Record<number, Shop>>;
  readonly custom?: Custom;
};

export interface Resource {
  readonly name: string;
  readonly [field: string]: any;
}

export interface GameMap {
  readonly name: string;
  /** In tiles, as are `height`, `segmentSize` and `origin`. */
  readonly width: number;
  readonly height: number;
  readonly segmentSize: number;
  /** Tile 0,0 in Tiled's coordinates. */
  readonly origin: readonly [x: number, y: number];
  /** In pixels. */
  readonly tileSize: readonly [width: number, height: number];
  readonly tilesets: readonly Tileset[];
  /** The drawn layers, bottom first. */
  readonly layers: readonly Layer[];
  readonly class: string;
  readonly properties: Properties;
  readonly backgroundcolor: Color | undefined;
  /** In Tiled's pixels, as is `parallaxoriginy`. */
  readonly parallaxoriginx: number;
  readonly parallaxoriginy: number;
  /** The segment that holds a tile, once it has been in view. */
  segmentAt(x: number, y: number): Segment | undefined;
  /** Whether a tile is a wall, off the map or not seen yet. Doors are entities, and do not count. */
  isBlocked(x: number, y: number): boolean;
}

/** As Tiled writes it: `#rrggbb` or, with the alpha first, `#aarrggbb`. */
type Color = string;

/** Tiled's custom properties by name. A class is an object of its members, and a list an array. */
export type Properties = { readonly [name: string]: PropertyValue | undefined };
type PropertyValue = string | number | boolean | Properties | readonly PropertyValue[];

/** A visible tile layer, or a visible object layer that has decorations, under Tiled's field names. Its groups' effects are worked in. */
export interface Layer {
  readonly type: "tilelayer" | "objectgroup";
  /** Its place among the layers of its type: in a segment's `layers`, or as `decorationLayers` names it. */
  readonly index: number;
  readonly name: string;
  /** The names of the groups that hold it, outermost first. */
  readonly groups: readonly string[];
  readonly class: string;
  /** Its own, over those of its groups. */
  readonly properties: Properties;
  readonly opacity: number;
  readonly tintcolor?: Color;
  /** In pixels, as is `offsety`. It is 0 for an object layer, whose decorations are already moved. */
  readonly offsetx: number;
  readonly offsety: number;
  readonly parallaxx: number;
  readonly parallaxy: number;
  /** How it blends, such as `normal`, `add` or `multiply`. */
  readonly mode: string;
  /** Whether decorations are sorted by their bottom edges, or drawn as listed. */
  readonly draworder: "topdown" | "index";
}

export interface Segment {
  /** In segments, as is `y`. */
  readonly x: number;
  readonly y: number;
  /** Bottom first. Each has Tiled's tile ids row by row, flip bits kept, or is empty. */
  readonly layers: readonly (readonly number[])[];
  /** The walls, each as its index in a layer. */
  readonly blocked: ReadonlySet<number>;
  /** Each is placed by its bottom left corner, in map pixels. */
  readonly decorations: readonly (readonly [tile: number, x: number, y: number])[];
  /** For each decoration, the `index` of its object layer. */
  readonly decorationLayers: readonly number[];
}

/** A tileset under Tiled's field names. A page can load `image` as it is, unless `connect` got a `url` or a `socket`: then put the server's URL before it. */
export interface Tileset {
  readonly firstgid: number;
  readonly tilewidth: number;
  readonly tileheight: number;
  readonly image?: string;
  /** The frames of each animated tile. Ids count from 0 within the tileset, and durations are in milliseconds. */
  readonly animations?: Readonly<Record<number, readonly { readonly tileid: number; readonly duration: number }[] | undefined>>;
  readonly [field: string]: any;
}
