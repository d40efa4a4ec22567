import { onGameKey } from "./controls.js";
import { byId, element, icon } from "./dom.js";

const INVENTORY_SLOTS = 24;
const WORN_SLOTS = ["Weapon", "Shield", "Head"]; // the demo's items use three of the server's eight
const HINT = "Click or tap an item to wear it or use it.";

export function toggleBag() {
  byId("bag").hidden = !byId("bag").hidden;
}

/** Keeps the panel of equipment, inventory and medals up to date. @param {tilewire.Client} client */
export function showBag(client) {
  const discard = byId("discard");
  const isDiscarding = () => discard.ariaPressed === "true";
  discard.onclick = () => {
    discard.ariaPressed = `${!isDiscarding()}`;
    explain(isDiscarding() ? "Pick the item to drop." : HINT);
  };
  onGameKey(({ code }) => code === "Escape" && (byId("bag").hidden = true));
  explain(HINT);

  /** @param {number} place */
  function carried(place) {
    const stack = client.inventory.get(place);
    if (!stack) return emptySlot("");
    const item = client.resources.items[stack.item];
    const button = slot(item, describe(item), () => {
      if (isDiscarding()) {
        client.drop(place, stack.count);
        discard.click();
      } else if (item.slot) client.equip(place);
      else if (item.heal) client.useItem(place);
    });
    if (stack.count > 1) button.append(element("b", {}, `${stack.count}`));
    return button;
  }

  client.on("belongings", () => {
    const { items, medals } = client.resources;
    const worn = WORN_SLOTS.map((_, i) => items[client.equipment.get(i + 1) ?? 0]);
    const total = (/** @type {string} */ field) => worn.reduce((sum, item) => sum + (item?.[field] ?? 0), 0);
    byId("stats").textContent = `+${total("damage")} damage · ${total("armor")} armor`;
    byId("equipment").replaceChildren(...worn.map((item, i) => (item ? slot(item, describe(item), () => client.unequip(i + 1)) : emptySlot(WORN_SLOTS[i]))));
    byId("inventory").replaceChildren(...Array.from({ length: INVENTORY_SLOTS }, (_, i) => carried(i + 1)));
    byId("medals").replaceChildren(...Object.entries(medals).map(([id, medal]) => {
      const button = slot(medal, `${medal.name}: ${medal.about}`);
      button.classList.toggle("locked", !client.medals.has(Number(id)));
      return button;
    }));
  });
}

/** @param {tilewire.Resource} item */
function describe({ name, damage, armor, heal }) {
  return [name, damage && `+${damage} damage`, armor && `+${armor} armor`, heal && `heals ${heal}`].filter(Boolean).join(" · ");
}

/** @param {string} text */
function explain(text) {
  byId("about").textContent = text;
}

/** @param {tilewire.Resource} resource @param {string} about @param {() => void} [onclick] */
function slot(resource, about, onclick) {
  const tell = () => explain(about);
  return element("button", { className: "slot", ariaLabel: resource.name, onclick, onpointerenter: tell, onfocus: tell }, icon(resource.icon));
}

/** @param {string} label */
function emptySlot(label) {
  return element("div", { className: "slot" }, element("small", {}, label));
}
