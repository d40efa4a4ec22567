import { byId } from "./dom.js";

const EVENT = "42"; // how the frame of a Socket.IO event starts

const encoder = new TextEncoder();
let received = 0;
/** @type {(() => void)[]} */
const listeners = [];

/** Calls back for each Socket.IO event that goes to the server, such as an input. @param {() => void} listener */
export const onEventSent = (listener) => listeners.push(listener);

/** A WebSocket that counts the bytes of its incoming messages, and tells of outgoing events. */
export class MeteredWebSocket extends WebSocket {
  /** @param {string} url */
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => (received += encoder.encode(data).length));
  }

  /** @param {string} frame */
  send(frame) {
    super.send(frame);
    if (frame.startsWith(EVENT)) for (const listener of listeners) listener();
  }
}

export function showTraffic() {
  let since = performance.now();
  setInterval(() => {
    const rate = (received * 1000) / (performance.now() - since);
    byId("traffic").textContent = rate < 1000 ? `↓ ${Math.round(rate)} B/s` : `↓ ${(rate / 1000).toFixed(1)} kB/s`;
    [received, since] = [0, performance.now()];
  }, 1000);
}
