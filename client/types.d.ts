/** The server's `/tilewire.js` defines this module as a global. */
export as namespace tilewire;

/** Starts to join a server. Listeners added right after the call miss nothing. */
export function connect(options?: Options): Client;

export interface Options {
  /** The server, such as `http://localhost:3000`. In a page, it defaults to the page's own. */
  url?: string;
  /** The class to use in place of the global one, which Node.js 20 lacks. */
  WebSocket?: new (url: string) => any;
  /** Your own socket.io-client socket, 1.x to 4.x, in place of `url`. */
  socket?: Socket;
  /** The name of a new character. */
  name?: string;
  /** Where a new character starts. */
  map?: string;
  /** Whom to play. It wins over the token in `storage`. */
  token?: string;
  /** Where the token is kept, such as `localStorage`. Without it, the token lasts as long as the client. */
  storage?: { getItem(key: string): string | null | undefined; setItem(key: string, value: string): void };
  /** The token's key in `storage`: `tilewire.token` by default. */
  storageKey?: string;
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
export interface Client {
  /** Resolves at the first map. If the client closes before that, it rejects with the reason as its message. */
  readonly ready: Promise<void>;
  /** After a drop it is `connecting` again, and the mirror stands still. `closed` is final. */
  readonly status: Status;
  readonly token: string | undefined;
  readonly resources: Resources;
  /** Ticks a second. */
  readonly tickRate: number;
  readonly map: GameMap | undefined;
  /** All that the player sees, by id. An entity is updated in place until it is removed or a map arrives. */
  readonly entities: ReadonlyMap<number, Entity>;
  readonly self: Entity | undefined;
  /** The filled slots. This, `equipment` and `medals` are empty from a `map` event until the packet that follows. */
  readonly inventory: ReadonlyMap<number, Stack>;
  /** Item ids by slot. */
  readonly equipment: ReadonlyMap<number, number>;
  readonly medals: ReadonlySet<number>;

  /** Adds a listener, and returns the function that removes it. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void;
  /** Where to draw an entity, in fractions of tiles. `now` is on the clock of `performance.now()`. */
  position(entity: Entity, now?: number): Point;

  moveTo(x: number, y: number): number;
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
  send(action: string, value?: unknown): number;

  /** Disconnects for good, a socket of your own too. */
  close(): void;
}

export type Status = "connecting" | "playing" | "closed";

/** What listeners get. When one is called, the mirror holds the whole packet. */
export interface Events {
  status: Status;
  /** Why the client closed: `left`, `replaced`, `kicked`, `broken`, `disconnected`, or a connect error such as `bad token`. */
  close: string;
  /** A map replaced everything. No `remove` or `add` tells of that. */
  map: GameMap;
  add: Entity;
  remove: Entity;
  event: GameEvent;
  refused: Refusal;
  /** The inventory, the equipment or the medals changed. */
  belongings: undefined;
  /** The last event of each game packet, with its tick. */
  update: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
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
  /** A game's own exported fields. Each is 0 until the server gives it a value. */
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
}

/** The game's `resources.json`: records by id. */
export type Resources = Readonly<Record<"medals" | "abilities" | "monsters" | "items", Readonly<Record<number, Resource>>>>;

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
  /** The segment that holds a tile, once it has been in view. */
  segmentAt(x: number, y: number): Segment | undefined;
  /** Whether a tile is a wall, off the map or not seen yet. Doors are entities, and do not count. */
  isBlocked(x: number, y: number): boolean;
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
}

/** A tileset under Tiled's field names. `image` is a URL on the server. */
export interface Tileset {
  readonly firstgid: number;
  readonly tilewidth: number;
  readonly tileheight: number;
  readonly image?: string;
  readonly [field: string]: any;
}
