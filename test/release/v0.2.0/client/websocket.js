import { backoff } from "./backoff.js";
import { Emitter } from "./emitter.js";

// An Engine.IO 4 packet type and, in a message, the Socket.IO packet type.
const FRAME = { open: "0", close: "1", ping: "2", pong: "3", connect: "40", disconnect: "41", event: "42", refusal: "44" };
const OPEN_TIMEOUT = 20_000;

/** The little of a Socket.IO 4 socket that a game needs: JSON events on the default namespace, over WebSocket. */
export class MinimalSocket extends Emitter {
  connected = false;
  auth = {};

  #url;
  #WebSocket;
  /** @type {WebSocket | undefined} */
  #wire;
  /** @type {ReturnType<typeof setTimeout> | undefined} gives up on a silent wire or, with no wire, opens the next */
  #timer;
  #patience = OPEN_TIMEOUT;
  #failures = 0;

  /**
   * @param {string | undefined} server a URL, which may be relative to the page
   * @param {(new (url: string) => WebSocket) | undefined} WebSocket
   * @param {string} path the server's --path, which goes after that URL's own
   */
  constructor(server = globalThis.location?.origin, WebSocket = globalThis.WebSocket, path = "/socket.io") {
    super();
    if (!server) throw new TypeError("tilewire: give a url or a socket");
    if (!WebSocket) throw new TypeError("tilewire: there is no global WebSocket, so give one in the options, or a socket");
    const url = new URL(server, globalThis.location?.href);
    url.protocol = url.protocol.replace("ws", "http");
    url.pathname = url.pathname.replace(/\/?$/, "/");
    /** Where it connects. Both parts end in a slash. */
    this.target = { server: `${url.origin}${url.pathname}`, path: path.replace(/\/?$/, "/") };
    url.protocol = url.protocol.replace("http", "ws");
    url.pathname += this.target.path.slice(1);
    url.searchParams.set("EIO", "4");
    url.searchParams.set("transport", "websocket");
    url.hash = "";
    this.#url = url.href;
    this.#WebSocket = WebSocket;
  }

  /** Whether it is connected, or will try again by itself. */
  get active() {
    return this.#timer !== undefined;
  }

  connect() {
    if (this.#wire) return;
    const wire = (this.#wire = new this.#WebSocket(this.#url));
    wire.onmessage = ({ data }) => typeof data === "string" && this.#receive(data);
    wire.onclose = () => this.#drop();
    wire.onerror = () => {}; // A close follows, but the ws package throws where nobody listens.
    this.#patience = OPEN_TIMEOUT;
    this.#watch();
  }

  disconnect() {
    if (this.connected) this.#wire?.send(FRAME.disconnect);
    this.#end("io client disconnect");
  }

  /** @param {string | number} event @param {unknown[]} args */
  emit(event, ...args) {
    if (this.connected) this.#wire?.send(FRAME.event + JSON.stringify([event, ...args]));
  }

  /** @param {string} frame */
  #receive(frame) {
    const type = frame.slice(0, frame.startsWith("4") ? 2 : 1);
    const body = () => JSON.parse(frame.slice(type.length).replace(/^\d+/, "")); // Digits ask for an acknowledgement.
    this.#watch();
    switch (type) {
      case FRAME.open: {
        const { pingInterval, pingTimeout } = body();
        this.#patience = pingInterval + pingTimeout;
        return this.#wire?.send(FRAME.connect + JSON.stringify(this.auth));
      }
      case FRAME.ping:
        return this.#wire?.send(FRAME.pong);
      case FRAME.connect:
        this.connected = true;
        this.#failures = 0;
        return this.notify("connect");
      case FRAME.event: {
        const [event, ...args] = body();
        return this.notify(event, ...args);
      }
      case FRAME.refusal:
        this.#end("io server disconnect");
        return this.notify("connect_error", Object.assign(new Error(body().message), { data: body().data }));
      case FRAME.disconnect:
        return this.#end("io server disconnect");
      case FRAME.close:
        return this.#drop();
    }
  }

  #watch() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#drop(), this.#patience);
  }

  #drop() {
    const { connected } = this;
    this.#end("transport close", setTimeout(() => this.connect(), backoff(this.#failures++)));
    if (!connected) this.notify("connect_error", new Error("transport close"));
  }

  /** @param {string} reason @param {ReturnType<typeof setTimeout>} [retry] */
  #end(reason, retry) {
    clearTimeout(this.#timer);
    this.#timer = retry;
    if (this.#wire) {
      this.#wire.onmessage = this.#wire.onclose = null;
      this.#wire.close();
      this.#wire = undefined;
    }
    if (!this.connected) return;
    this.connected = false;
    this.notify("disconnect", reason);
  }
}
