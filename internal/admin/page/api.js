// The calls to the node that served this page. The types mirror those of internal/inspect and internal/realm.

/** @typedef {{ map: string, instance: number, key?: string }} Room */
/** @typedef {{ state: string, cpuSeconds: number, memoryBytes: number, loopDelayMicros: number, restarts: number }} Process */
/** @typedef {{ event: string, up?: boolean, messages: number, bytes: number }} Traffic */
/** @typedef {{ room: Room, stalled?: boolean, players: number, tick: number, tickMicros: number, bytes: number, process?: Process }} RoomStatus */
/** @typedef {{ types: Record<string, { rooms: number, players: number, stalled?: number }>, found: number, bytes: number, slowestMicros: number }} Census */
/** @typedef {{ databaseFailing?: boolean, busFailing?: boolean, cutOff?: boolean, unsavedRooms?: number, brokenRooms?: number }} Health */
/**
 * @typedef {{ id: string, address: string, draining: boolean, silent?: boolean, connected: number, health: Health,
 *   rooms: RoomStatus[] | null, traffic?: Traffic[], census?: Census }} NodeStatus
 */
/** @typedef {{ self: string, hosted: boolean, tickRate: number, roomTypes?: string[], nodes: NodeStatus[] }} Overview */
/** @typedef {{ id: number, type: string, x: number, y: number, name?: string, address?: string, character?: number, dropped?: boolean }} Figure */
/** @typedef {{ up?: boolean, json: string, packed?: string }} Packet */
/**
 * @typedef {{ state: string, stateBytes: number, fault?: string, size?: number, public?: boolean, locked?: boolean, closed?: boolean,
 *   labels?: Record<string, string>, calls?: number, timers?: { at: string, message: string }[], timerCount?: number }} Contents
 */
/** @typedef {{ epoch: number, width: number, height: number, blocked?: string, entities: Figure[], contents?: Contents, packets?: Packet[], lastPacket: number }} Picture */
/** @typedef {Record<string, Record<string, any>>} Dictionary */
/** @typedef {Record<string, { name?: string }>} Records by id */
/** @typedef {{ items: Records | null, medals: Records | null, maps: string[], sections?: { rules?: { currencies?: Records } } }} Catalog */

/** @typedef {{ character: number, name?: string, account?: string, online?: boolean, map?: string, instance?: number }} Entry */
/** @typedef {{ map?: string, tile?: { X: number, Y: number }, object?: string, private?: string }} Place */
/**
 * @typedef {{ health?: number, maxHealth?: number, vars?: object, balances?: object, channels?: string[], scores?: object, effects?: { name: string }[] }} Traits
 * @typedef {{ slot: number, worn?: boolean, item: number, count: number, data?: unknown }} Item
 * @typedef {{ name: string, value?: unknown, call?: string }} Command
 */
/**
 * A part whose row is damaged comes as its text.
 * @typedef {Entry & { ban?: { reason: string, until?: string }, place: Place | string | null, traits: Traits | string | null,
 *   medals: number[] | string | null, items: Item[], commands: Command[] }} Character
 */

const PATIENCE = 5000;

/** An answer to a request that failed: the node's own, or that of a proxy before it. */
export class Refusal extends Error {
  /** @param {Response} response @param {string} body */
  constructor({ status, headers }, body) {
    const type = headers.get("Content-Type");
    super((type === "application/json" ? JSON.parse(body).error : type?.startsWith("text/plain") && body.trim()) || `status ${status}`);
    this.status = status;
  }
}

/** Returns the reply's text. @param {string} method @param {string} path @param {{ query?: Record<string, string | number>, body?: string }} parts */
async function request(method, path, { query = {}, body } = {}) {
  // Not relative to the page's own URL: fetch refuses one that holds a password.
  const url = new URL(path, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, `${value}`);
  const silence = () => Promise.reject(new Error("the node does not answer"));
  const response = await fetch(url, { method, body, signal: AbortSignal.timeout(PATIENCE) }).catch(silence);
  const text = await response.text().catch(silence);
  if (!response.ok) throw new Refusal(response, text);
  return text;
}

/** @param {string} method @param {string} path @param {Record<string, string | number>} [query] @returns {Promise<any>} */
const call = async (method, path, query) => JSON.parse((await request(method, `api/${path}`, { query })) || "null");

export const api = {
  /** @param {Partial<Room> & { search?: string }} wanted among the named rooms that are listed @returns {Promise<Overview>} */
  overview: (wanted) => call("GET", "overview", wanted),
  /** @returns {Promise<Dictionary>} */
  dictionary: () => call("GET", "dictionary"),
  /** @returns {Promise<Catalog>} */
  catalog: () => call("GET", "catalog"),
  /** @param {string} node @param {Room & { epoch: number, character: number, after: number }} question @returns {Promise<Picture>} */
  picture: (node, question) => call("GET", `nodes/${node}/room`, question),
  /** @param {string} node @param {Room} room @param {number} character @returns {Promise<void>} */
  kick: (node, room, character) => call("POST", `nodes/${node}/kick`, { ...room, character }),
  /** @param {string} node @returns {Promise<void>} */
  drain: (node) => call("POST", `nodes/${node}/drain`),
};

/** The admin API, as any backend uses it. */
export const characters = {
  /** @param {{ search: string } | { account: string }} query @returns {Promise<Entry[]>} */
  find: async (query) => JSON.parse(await request("GET", "v1/characters", { query })).characters,
  /** Returns a Character as JSON. @param {string} id */
  export: (id) => request("GET", `v1/characters/${id}`),
  /** @param {string} id */
  delete: (id) => request("DELETE", `v1/characters/${id}`),
  /** @param {string} id @param {{ name: string, json: string }} command whose value is text, so that a large number keeps its digits @param {string} key */
  send: (id, { name, json }, key) =>
    request("POST", `v1/characters/${id}/commands`, { body: `{"name":${JSON.stringify(name)},"key":${JSON.stringify(key)},"value":${json}}` }),
  /** @param {string} id @param {{ seconds: number, reason: string }} ban */
  ban: (id, ban) => request("PUT", `v1/characters/${id}/ban`, { body: JSON.stringify(ban) }),
  /** @param {string} id */
  unban: (id) => request("DELETE", `v1/characters/${id}/ban`),
};

/**
 * Repeats a task, one run at a time. A hidden tab asks for nothing, so it costs the server nothing.
 * @param {() => number} period in milliseconds @param {() => Promise<void>} task
 */
export async function poll(period, task) {
  for (;;) {
    const due = new Promise((resolve) => setTimeout(resolve, period()));
    if (!document.hidden) await task().catch(reportError);
    await due;
  }
}
