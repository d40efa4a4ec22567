import { onGameKey } from "./controls.js";
import { byId } from "./dom.js";
import { Panel } from "./panel.js";

/** How to play. Its text is in index.html. @param {tilewire.Client} client */
export function showHelp(client) {
  const panel = new Panel(client, "help", () => {});
  const toggle = () => panel.toggle("How to play");
  byId("open-help").onclick = toggle;
  onGameKey(({ code }) => code === "KeyH" && toggle());
}
