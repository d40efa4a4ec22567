/**
 * @typedef {object} Message
 * @property {number} sequence
 * @property {string} channel
 * @property {string} text
 * @property {(fate: "sent" | "not sent" | "may be lost") => void} settle is called once
 */

/** Follows what the player has said until the server says it back, so that no text is lost with a refusal or a connection. */
export class Outbox {
  /** @type {Set<Message>} the oldest first */
  #waiting = new Set();

  /** @param {tilewire.Client} client */
  constructor(client) {
    // No answer comes from a room that the player has left.
    const giveUp = () => this.#waiting.forEach((message) => this.#settle(message, "may be lost"));
    client.on("status", giveUp);
    client.on("map", giveUp);
    client.on("refused", ({ sequence }) => this.#settle([...this.#waiting].find((message) => message.sequence === sequence), "not sent"));
  }

  /** @param {Message} message */
  add(message) {
    this.#waiting.add(message);
  }

  /** A text that the server has cleaned is taken for its channel's oldest. @param {string} channel @param {string} text */
  confirm(channel, text) {
    const candidates = [...this.#waiting].filter((message) => message.channel === channel);
    this.#settle(candidates.find((message) => message.text === text) ?? candidates[0], "sent");
  }

  /** @param {Message | undefined} message @param {Parameters<Message["settle"]>[0]} fate */
  #settle(message, fate) {
    if (message && this.#waiting.delete(message)) message.settle(fate);
  }
}
