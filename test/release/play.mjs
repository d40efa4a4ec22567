// Plays the game in game/ with a release's own client.
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { until } from "../support/wait.mjs";

export const JWT_KEY = "the key that signed the stored account's token";

/** @param {{path(...parts: string[]): string}} release @param {object} options for the client's `connect` */
export async function join(release, options) {
  const { connect } = await import(pathToFileURL(release.path("client", "client.js")));
  const client = connect({ WebSocket, ...options });
  const [refusals, memories] = [[], []];
  client.on("refused", ({ reason }) => refusals.push(reason));
  client.on("event", ({ kind, text }) => kind === "memory" && memories.push(text));
  try {
    await until(() => client.status !== "connecting");
    await client.ready;
  } catch (error) {
    client.close();
    throw error;
  }
  /** @param {string} type */
  const all = (type) => [...client.entities.values()].filter((entity) => entity.type === type);
  return {
    client,
    all,
    /** @param {string} type @param {number} x @param {number} y */
    at: (type, x, y) => all(type).find((entity) => entity.x === x && entity.y === y),
    /** @param {number} x @param {number} y */
    async walkTo(x, y) {
      client.moveTo(x, y);
      await until(() => client.self.x === x && client.self.y === y && !client.self.destination);
    },
    refusal: () => until(() => refusals.shift()),
    /** Resolves to all that is stored of the player and its room. */
    async look() {
      memories.length = 0;
      client.send("recall");
      const memory = await until(() => memories[0]);
      const { name, x, y, health, wishes } = client.self;
      return {
        memory, name, health, wishes,
        place: `${client.map.name} ${x},${y}`,
        bag: [...client.inventory].map(([slot, { item, count }]) => `slot ${slot}: ${count} of item ${item}`).sort(),
        equipment: [...client.equipment].map(([slot, item]) => `slot ${slot}: item ${item}`).sort(),
        medals: [...client.medals],
        ground: all("item").map((item) => `${item.x},${item.y}: item ${item.resource}`).sort(),
        usables: all("usable").map((usable) => `${usable.x},${usable.y}: state ${usable.state}`).sort(),
      };
    },
  };
}
