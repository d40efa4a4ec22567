import { addAction } from "./actions.js";
import { ICONS } from "./art.js";
import { byId, element, fill } from "./dom.js";
import { effectsOf, slot } from "./goods.js";
import { Panel } from "./panel.js";

const WORN_SLOTS = ["Weapon", "Shield", "Head"]; // the demo's items use three of the server's eight
const HINT = "Pick an item to wear it or use it.";

/** The panel of inventory, equipment and medals. @param {tilewire.Client} client */
export function showBag(client) {
  const panel = new Panel(client, "bag", draw, () => setDiscarding(false));
  addAction("Bag", "KeyB", ICONS.bag, () => panel.toggle("Bag"));

  const discard = byId("discard");
  const isDiscarding = () => discard.ariaPressed === "true";
  discard.onclick = () => setDiscarding(!isDiscarding());
  setDiscarding(false);

  /** @param {boolean} isOn */
  function setDiscarding(isOn) {
    discard.ariaPressed = `${isOn}`;
    explain(isOn ? "Pick the item to drop." : HINT);
  }

  /** @param {number} place */
  function carried(place) {
    const stack = client.inventory.get(place);
    if (!stack) return emptySlot("");
    const item = client.resources.items[stack.item];
    return explained(item, stack.count, () => {
      if (isDiscarding()) {
        client.drop(place, stack.count);
        setDiscarding(false);
      } else if (item.slot) client.equip(place);
      else if (item.heal) client.useItem(place);
    });
  }

  function draw() {
    const { items, medals } = client.resources;
    const worn = WORN_SLOTS.map((_, i) => items[client.equipment.get(i + 1) ?? 0]);
    const total = (/** @type {string} */ field) => worn.reduce((sum, item) => sum + (item?.[field] ?? 0), 0);
    byId("stats").textContent = `+${total("damage")} damage · ${total("armor")} armor`;
    fill("inventory", Array.from({ length: client.slots.inventory }, (_, i) => carried(i + 1)));
    fill("equipment", worn.map((item, i) => (item ? explained(item, 1, () => client.unequip(i + 1)) : emptySlot(WORN_SLOTS[i]))));
    fill("medals", Object.entries(medals).map(([id, medal]) => {
      const button = explained(medal, 1);
      button.classList.toggle("locked", !client.medals.has(Number(id)));
      return button;
    }));
  }
}

/** @param {string} text */
function explain(text) {
  byId("about").textContent = text;
}

/** A slot that says what it holds when it is pointed at. @param {tilewire.Resource} resource @param {number} count @param {() => void} [act] */
function explained(resource, count, act) {
  const tell = () => explain([resource.name, resource.about ?? effectsOf(resource)].filter(Boolean).join(" · "));
  return slot(resource, count, { onclick: act ?? tell, onpointerenter: tell, onfocus: tell });
}

/** @param {string} label */
function emptySlot(label) {
  return element("div", { className: "slot" }, element("small", {}, label));
}
