// A player of the RPG in inn/.
import { join as joinPath } from "node:path";
import { until } from "../support/wait.mjs";
import { join } from "./play.mjs";

export const INN = joinPath(import.meta.dirname, "inn");

/** @param {{path(...parts: string[]): string}} release @param {object} options for the client's `connect` */
export async function patron(release, options) {
  const player = await join(release, options);
  const { client, all } = player;
  /** Resolves to the next message of a name that is not null. @param {string} name */
  const next = (name) => {
    let message;
    client.onMessage(name, (value) => (message ??= value));
    return until(() => message);
  };
  return {
    ...player,
    next,
    /** Gives the host an answer, and resolves to all those that were offered. @param {string} answer */
    async tellHost(answer) {
      const dialogue = next("dialogue");
      client.use(all("usable")[0].id);
      const { choices } = await dialogue;
      client.choose(choices.find(({ text }) => text === answer).number);
      return choices.map(({ text }) => text);
    },
    /** Resolves to all that is stored of the player. */
    async look() {
      const board = next("leaderboard");
      client.leaderboard("rich");
      return {
        place: `${client.map.name} ${client.self.x},${client.self.y}`,
        bag: Object.fromEntries(client.inventory),
        balances: Object.fromEntries(client.balances),
        vars: Object.fromEntries(client.vars),
        channels: [...client.channels],
        usables: all("usable").map(({ state }) => state),
        standing: (await board).own,
      };
    },
  };
}
