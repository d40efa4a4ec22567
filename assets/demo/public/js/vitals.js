import { drawHero } from "./art.js";
import { byId, fade, fill, penOf } from "./dom.js";
import { gold, goldOf } from "./goods.js";

const DOWN = 2;

/** Shows who the player is, where, how well and how rich. @param {tilewire.Client} client */
export function showVitals(client) {
  let shown = "";

  function showHealth() {
    const { health = 0, maxHealth = 1 } = client.self ?? {};
    const text = `${health} / ${maxHealth}`;
    if (text === shown) return;
    byId("health-text").textContent = shown = text;
    byId("health-fill").style.width = `${(100 * health) / maxHealth}%`;
    Object.assign(byId("health"), { ariaValueNow: health, ariaValueMax: maxHealth });
    if (health === 0) proclaim("Defeated");
  }

  client.on("update", showHealth);
  client.on("belongings", () => fill("purse", [gold(goldOf(client))]));
  client.on("map", (map) => {
    const name = client.self?.name ?? "";
    const portrait = penOf(byId("portrait"));
    portrait.reset();
    portrait.translate(8, 21);
    drawHero(portrait, name, DOWN, 0);
    byId("name").textContent = name;
    byId("place").textContent = map.name;
    proclaim(map.name);
    showHealth();
  });
}

/** @param {string} text */
function proclaim(text) {
  byId("banner").textContent = text;
  fade(byId("banner"), [0, 1, 1, 1, 0], 2600);
}
