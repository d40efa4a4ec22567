import { ICONS } from "./art.js";
import { onGameKey } from "./controls.js";
import { byId, element, icon } from "./dom.js";
import { totals } from "./goods.js";
import { toast, UNHURT } from "./toasts.js";

/** @import { Pilot } from "./pilot.js" */

/** Fills the action bar. @param {tilewire.Client} client @param {Pilot} pilot */
export function showActions(client, pilot) {
  const { abilities, items } = client.resources;
  const foe = () => pilot.nearest("monster") ?? void toast("No monster is near.");
  const healing = (/** @type {tilewire.Stack} */ { item }) => items[item].heal ?? 0;
  const patient = () => (client.self?.health === client.self?.maxHealth ? void toast(UNHURT) : client.self);

  addAction("Attack", "Space", ICONS.sword, () => pilot.engage(foe()));

  Object.entries(abilities).forEach(([id, ability], i) => {
    const shade = element("i", { className: "cooldown" });
    addAction(ability.name, `Digit${i + 1}`, ability.icon, () => {
      const target = ability.heal ? patient() : foe();
      if (target) client.ability(Number(id), target.id);
    }).append(shade);
    client.on("event", ({ kind, source, resource }) => {
      if (kind === "ability" && source === client.self?.id && resource === Number(id)) shade.animate({ scale: ["1 1", "1 0"] }, ability.cooldown * 1000);
    });
  });

  // The best remedy goes first, which spares the jelly that Mara wants.
  const remedy = () => [...client.inventory].filter(([, stack]) => healing(stack) > 0).sort(([, a], [, b]) => healing(b) - healing(a)).at(0);
  const drink = addAction("Drink or eat", "KeyQ", ICONS.potion, () => {
    const [slot] = remedy() ?? [];
    if (slot) client.useItem(slot);
    else toast("You have nothing that heals.");
  });
  const stock = drink.appendChild(element("b", {}));
  function showRemedy() {
    const [, stack] = remedy() ?? [];
    drink.firstElementChild?.replaceWith(icon(stack ? items[stack.item].icon : ICONS.potion));
    stock.textContent = `${stack ? totals(client.inventory.values()).get(stack.item) : 0}`;
  }
  client.on("belongings", showRemedy);
  showRemedy();

  // In a fight, these are pressed as fast as a double click.
  for (const button of byId("actions").children) button.classList.add("repeats");
}

/** @param {string} name @param {string} code of its key @param {number} picture @param {() => void} act @param {"actions" | "menu"} bar */
export function addAction(name, code, picture, act, bar = "actions") {
  const key = element("kbd", {}, code.replace(/^(Key|Digit)/, ""));
  const button = element("button", { className: "slot", title: name, ariaLabel: name, onclick: act }, icon(picture), key);
  byId(bar).append(button);
  onGameKey((event) => {
    if (event.code !== code) return;
    event.preventDefault(); // or its letter would land in a field that it opens
    act();
  });
  return button;
}
