// The calls to the node that served this page. The types mirror those of internal/inspect.

/** @typedef {{ map: string, instance: number, key?: string }} Room */
/** @typedef {{ state: string, cpuSeconds: number, memoryBytes: number, loopDelayMicros: number, restarts: number }} Process */
/** @typedef {{ event: string, up?: boolean, messages: number, bytes: number }} Traffic */
/** @typedef {{ room: Room, stalled?: boolean, players: number, tick: number, tickMicros: number, bytes: number, process?: Process }} RoomStatus */
/** @typedef {{ types: Record<string, { rooms: number, players: number, stalled?: number }>, found: number, bytes: number, slowestMicros: number }} Census */
/** @typedef {{ id: string, address: string, draining: boolean, silent?: boolean, connected: number, rooms: RoomStatus[] | null, traffic?: Traffic[], census?: Census }} NodeStatus */
/** @typedef {{ self: string, hosted: boolean, tickRate: number, roomTypes?: string[], nodes: NodeStatus[] }} Overview */
/** @typedef {{ id: number, type: string, x: number, y: number, name?: string, address?: string, character?: number, dropped?: boolean }} Figure */
/** @typedef {{ up?: boolean, json: string }} Packet */
/**
 * @typedef {{ state: string, stateBytes: number, fault?: string, size?: number, public?: boolean, locked?: boolean, closed?: boolean,
 *   labels?: Record<string, string>, calls?: number, timers?: { at: string, message: string }[], timerCount?: number }} Contents
 */
/** @typedef {{ epoch: number, width: number, height: number, blocked?: string, entities: Figure[], contents?: Contents, packets?: Packet[], lastPacket: number }} Picture */
/** @typedef {Record<string, Record<string, any>>} Dictionary */

const PATIENCE = 5000;

/** @param {string} method @param {string} path @param {Record<string, string | number>} query @returns {Promise<any>} */
async function call(method, path, query = {}) {
  // Not relative to the page's own URL: fetch refuses one that holds a password.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, `${value}`);
  const response = await fetch(url, { method, signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.status === 204 ? undefined : response.json();
}

export const api = {
  /** @param {Partial<Room> & { search?: string }} wanted among the named rooms that are listed @returns {Promise<Overview>} */
  overview: (wanted) => call("GET", "overview", wanted),
  /** @returns {Promise<Dictionary>} */
  dictionary: () => call("GET", "dictionary"),
  /** @param {string} node @param {Room & { epoch: number, character: number, after: number }} question @returns {Promise<Picture>} */
  picture: (node, question) => call("GET", `nodes/${node}/room`, question),
  /** @param {string} node @param {Room} room @param {number} character @returns {Promise<void>} */
  kick: (node, room, character) => call("POST", `nodes/${node}/kick`, { ...room, character }),
  /** @param {string} node @returns {Promise<void>} */
  drain: (node) => call("POST", `nodes/${node}/drain`),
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
