import { byId, element, icon } from "./dom.js";

const MOST = 4;

/** @type {Record<string, string>} by action and reason, or by reason alone */
const REFUSALS = {
  unreachable: "There is no way there.",
  full: "Your bag is full.",
  unavailable: "Not now.",
  "use not-yours": "It is locked.",
  "use blocked": "Something is in the way.",
  "use cooldown": "It is empty for now.",
  "ability out-of-range": "Too far away.",
  "chat too-fast": "Not so fast.",
  "chat cooldown": "Not so fast.",
};

/** Shows a short message for a moment. @param {string} text @param {number} [picture] an icon */
export function toast(text, picture) {
  const list = byId("toasts");
  const message = element("p", { className: "panel", onanimationend: () => message.remove() }, ...(picture === undefined ? [] : [icon(picture)]), text);
  [...list.children].find((other) => other.textContent === text)?.remove();
  list.append(message);
  if (list.children.length > MOST) list.children[0].remove();
}

/** Tells of refusals, finds and medals. @param {tilewire.Client} client */
export function announce(client) {
  client.on("refused", ({ action, reason }) => {
    const text = REFUSALS[`${action} ${reason}`] ?? REFUSALS[reason];
    if (text) toast(text);
  });

  /** @type {{ items: Map<number, number>, medals: Set<number> } | undefined} unknown until the packet after a map, which is no news */
  let before;
  client.on("map", () => (before = undefined));
  client.on("update", () => {
    const { items, medals } = client.resources;
    const now = { items: new Map(), medals: new Set(client.medals) };
    const worn = [...client.equipment.values()].map((item) => ({ item, count: 1 }));
    for (const { item, count } of [...client.inventory.values(), ...worn]) now.items.set(item, (now.items.get(item) ?? 0) + count);
    for (const [item, count] of before ? now.items : []) {
      const gain = count - (before?.items.get(item) ?? 0);
      if (gain > 0) toast(gain > 1 ? `${items[item].name} × ${gain}` : items[item].name, items[item].icon);
    }
    for (const medal of now.medals) if (before?.medals.has(medal) === false) toast(`Medal: ${medals[medal].name}`, medals[medal].icon);
    before = now;
  });
}
