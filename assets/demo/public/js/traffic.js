import { byId } from "./dom.js";

const encoder = new TextEncoder();
let received = 0;

/** A WebSocket that counts the bytes of its incoming messages. */
export class MeteredWebSocket extends WebSocket {
  /** @param {string} url */
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => (received += encoder.encode(data).length));
  }
}

/** @param {tilewire.Client} client */
export function showTraffic(client) {
  let since = performance.now();
  setInterval(() => {
    const rate = (received * 1000) / (performance.now() - since);
    const text = { playing: rate < 1000 ? `↓ ${Math.round(rate)} B/s` : `↓ ${(rate / 1000).toFixed(1)} kB/s`, connecting: "connecting…", closed: "offline" };
    byId("traffic").textContent = text[client.status];
    byId("traffic").classList.toggle("offline", client.status !== "playing");
    [received, since] = [0, performance.now()];
  }, 1000);
}
