import { onGameKey } from "./controls.js";
import { byId, element } from "./dom.js";

const KEPT_LINES = 30;

/** @param {tilewire.Client} client */
export function showChat(client) {
  const input = /** @type {HTMLInputElement} */ (byId("chat-text"));
  onGameKey((event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.focus();
  });
  input.onkeydown = ({ key }) => key !== "Escape" || input.blur();
  byId("chat-form").onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim() && client.chat(input.value.trim())) input.value = "";
    input.blur();
  };
  client.on("event", ({ kind, source, text }) => kind === "chat" && addLine(client.entities.get(source)?.name ?? "Someone", text));
  const stopWaiting = client.on("update", () => {
    stopWaiting();
    const isNewcomer = client.map?.name === "brookvale" && client.inventory.size + client.equipment.size === 0;
    if (isNewcomer) addLine("Open the chest, then wear the sword from your bag.");
  });
}

/** Each part is isolated, so that right-to-left text cannot rearrange the line. @param {string[]} parts */
function addLine(...parts) {
  const log = byId("log");
  log.append(element("li", {}, ...parts.map((part) => element("bdi", {}, part))));
  if (log.children.length > KEPT_LINES) log.children[0].remove();
}
