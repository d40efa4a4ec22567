import { setNotice } from "./notices.js";
import { onEventSent } from "./traffic.js";

const PATIENCE = 2000; // for the answer to an input

/** Says when the server is away or does not answer. The client reconnects by itself. @param {tilewire.Client} client */
export function showConnection(client) {
  /** @type {ReturnType<typeof setTimeout> | undefined} runs from the oldest input that has no answer */
  let stall;

  function tell() {
    clearTimeout(stall);
    stall = undefined;
    const cause = client.draining ? "The server has closed the connection on purpose, as for a restart or an update." : "The server has stopped, or cannot be reached.";
    const away = client.map ? `${cause} Reconnecting…` : "Connecting to the server…";
    setNotice("server", client.status === "connecting" ? away : "");
  }

  // A server with no news sends nothing, so silence is a fault only after an input, which always gets a packet.
  onEventSent(() => {
    if (client.status === "playing") stall ??= setTimeout(() => setNotice("server", "The server is not answering. Waiting for it…"), PATIENCE);
  });
  client.on("update", () => stall && tell());
  client.on("status", tell);
  // Whoever cannot join at all is most likely setting the server up, and needs the cause.
  client.on("connectError", ({ message }) => client.map || setNotice("server", `Cannot connect, and still trying. ${message}`));
  tell();
}
