import { backoff } from "./backoff.js";
import { connectAfresh, ensureConnecting, present, refusalIn } from "./versions.js";

/** @import { Socket } from "../types.js" */

/**
 * @typedef {Record<string, any>} Dictionary the server's network.json
 * @typedef {Record<string | number, any>} Packet an object whose keys are in the dictionary
 *
 * @typedef {object} Receiver
 * @property {(packet: Packet) => void} resources
 * @property {(packet: Packet) => void} mapInit
 * @property {(packet: Packet) => void} game
 * @property {() => void} dropped the link will try again
 * @property {(reason: string) => void} closed it will not
 */

const DICTIONARY_EVENT = "network-dict";

/** Joins the game each time that a socket connects, and decides which ends are final. */
export class Link {
  /** @type {Dictionary} It is fetched for each connection, as a restarted server may have another. */
  dictionary = {};

  #socket;
  #receiver;
  /** @type {(() => void)[]} */
  #socketListeners = [];
  /** @type {(() => void)[]} */
  #gameListeners = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #refusals = 0;
  #closed = false;

  /** @param {Socket} socket @param {Record<string, string>} credentials @param {Receiver} receiver */
  constructor(socket, credentials, receiver) {
    this.#socket = socket;
    this.#receiver = receiver;
    if (Object.keys(credentials).length > 0) {
      present(socket, credentials);
      connectAfresh(socket, () => !this.#closed);
    } else if (socket.connected) {
      socket.emit(DICTIONARY_EVENT);
    } else {
      ensureConnecting(socket);
    }
    this.#socketListeners = [
      this.#listen("connect", () => socket.emit(DICTIONARY_EVENT)),
      this.#listen(DICTIONARY_EVENT, (dictionary) => this.#join(dictionary)),
      this.#listen("disconnect", (reason) => this.#disconnected(reason)),
      this.#listen("connect_error", (error) => this.#failed(error)),
      this.#listen("error", (error) => this.#failed(error)),
    ];
  }

  /** @param {Packet} input */
  send(input) {
    const { game } = this.dictionary;
    this.#socket.emit(game.clientToSeverData ?? game.clientToServerData, input);
  }

  /** @param {string} token */
  resumeWith(token) {
    present(this.#socket, { token });
  }

  /** @param {string} reason */
  close(reason) {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#retry);
    for (const remove of [...this.#socketListeners, ...this.#gameListeners]) remove();
    this.#socket.disconnect();
    this.#receiver.closed(reason);
  }

  /** @param {Dictionary} dictionary */
  #join(dictionary) {
    const { handshakeResources, game } = (this.dictionary = dictionary);
    this.#refusals = 0;
    for (const remove of this.#gameListeners) remove();
    this.#gameListeners = [
      this.#listen(handshakeResources.id, this.#receiver.resources),
      this.#listen(game.gameMapInit, this.#receiver.mapInit),
      this.#listen(game.id, this.#receiver.game),
    ];
    this.#socket.emit(handshakeResources.id);
  }

  /** @param {string} reason Socket.IO's */
  #disconnected(reason) {
    if (reason === "io server disconnect") this.close("disconnected");
    else if (reason === "io client disconnect") this.close("left");
    else this.#receiver.dropped();
  }

  /** A socket retries after an error of the network by itself, but not after a refusal. @param {unknown} error */
  #failed(error) {
    const reason = refusalIn(error);
    if (reason === "unavailable") {
      this.#socket.disconnect();
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => connectAfresh(this.#socket, () => !this.#closed), backoff(this.#refusals++));
    } else if (reason !== undefined) {
      this.close(reason);
    }
  }

  /** @param {string | number} event @param {(payload: any) => void} listener */
  #listen(event, listener) {
    this.#socket.on(event, listener);
    return () => void this.#socket.off(event, listener);
  }
}
