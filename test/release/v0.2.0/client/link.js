import { Dialer } from "./dialer.js";
import { ensureConnecting, present, reconnects, refusalIn } from "./versions.js";

/** @import { Socket } from "../types.js" */
/** @import { Credentials } from "./credentials.js" */

/**
 * @typedef {Record<string, any>} Dictionary the server's network.json
 * @typedef {Record<string | number, any>} Packet an object whose keys are in the dictionary
 *
 * @typedef {object} Receiver
 * @property {(packet: Packet) => void} resources
 * @property {(...args: unknown[]) => void} mapInit in either form
 * @property {(...args: unknown[]) => void} game likewise
 * @property {() => void} dropped the link will try again
 * @property {(error: unknown) => void} tokenFailed likewise
 * @property {(reason: string, detail?: any) => void} closed it will not
 */

const DICTIONARY_EVENT = "network-dict";

/** Joins the game each time that a socket connects, and decides which ends are final. */
export class Link {
  /** @type {Dictionary} It is fetched for each connection, as a restarted server may have another. */
  dictionary = {};

  #socket;
  #credentials;
  #dialer;
  #receiver;
  /** @type {(() => void)[]} */
  #socketListeners = [];
  /** @type {(() => void)[]} */
  #gameListeners = [];
  #closed = false;

  /** @param {Socket} socket @param {Credentials} credentials @param {Receiver} receiver */
  constructor(socket, credentials, receiver) {
    this.#socket = socket;
    this.#receiver = receiver;
    this.#credentials = credentials;
    this.#dialer = new Dialer(socket, credentials, receiver.tokenFailed);
    if (credentials.expire || Object.keys(credentials.presented).length > 0) {
      this.#dialer.dial();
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
    this.#credentials.keep(token);
    present(this.#socket, this.#credentials.presented);
  }

  /** @param {string} reason @param {unknown} [detail] the data of a connect error */
  close(reason, detail) {
    if (this.#closed) return;
    this.#closed = true;
    this.#dialer.stop();
    for (const remove of [...this.#socketListeners, ...this.#gameListeners]) remove();
    this.#socket.disconnect();
    this.#receiver.closed(reason, detail);
  }

  /** @param {Dictionary} dictionary */
  #join(dictionary) {
    const { handshakeResources, game } = (this.dictionary = dictionary);
    this.#dialer.succeeded();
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
    if (this.#dialer.busy) return;
    if (reason === "io server disconnect") return this.close("disconnected");
    if (reason === "io client disconnect") return this.close("left");
    this.#networkFailed();
    this.#receiver.dropped();
  }

  /** @param {any} error */
  #failed(error) {
    if (this.#dialer.busy) return;
    const reason = refusalIn(error);
    if (reason === undefined && !this.#socket.connected) this.#networkFailed();
    else if (reason === "unavailable") this.#dialer.dialLater();
    else if (reason !== undefined) this.close(reason, error.data);
  }

  /** A socket tries again by itself, but would not wait for a fresh token. */
  #networkFailed() {
    if (this.#credentials.expire && reconnects(this.#socket)) this.#dialer.dialLater();
  }

  /** @param {string | number} event @param {(...args: any[]) => void} listener */
  #listen(event, listener) {
    this.#socket.on(event, listener);
    return () => void this.#socket.off(event, listener);
  }
}
