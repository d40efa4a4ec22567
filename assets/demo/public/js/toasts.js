import { ICONS } from "./art.js";
import { byId, element, icon } from "./dom.js";
import { goldOf, totals } from "./goods.js";

const MOST = 4;

export const NO_WAY = "There is no way there.";
export const UNHURT = "You are at full health.";

/** @type {Record<string, string>} by action and reason, or by reason alone */
const REFUSALS = {
  unreachable: NO_WAY,
  unhurt: UNHURT,
  full: "Your bag is full.",
  "drop full": "Too many of your things lie here already.",
  unavailable: "The server cannot do that just now.",
  "moveTo unavailable": "", // These two were meant for the map before a portal.
  "steer unavailable": "",
  "use not-yours": "It is locked.",
  "use blocked": "Something is in the way.",
  "use cooldown": "It is empty for now.",
  "ability out-of-range": "Too far away.",
  "buy lacking": "You do not have enough gold.",
  muted: "You are muted for now.",
  "drop too-fast": "Not so fast.",
  "chat too-fast": "Not so fast.",
  "say too-fast": "Not so fast.",
  "whisper too-fast": "Not so fast.",
  "invite too-fast": "Not so fast.",
  "trade too-fast": "Not so fast.",
  "leaderboard too-fast": "Not so fast.",
  "not-found": "Nobody has that name.",
  offline: "That player is offline.",
  ambiguous: "Several players have that name.",
  "say not-yours": "You are in no party.",
  "invite invalid": "That player is with you already.",
  "invite full": "Your party is full.",
  "accept full": "That party is full.",
  "accept invalid": "That invitation has run out.",
  "accept not-found": "That party has broken up.",
  "trade busy": "One of you is trading already.",
  "trade invalid": "That player cannot trade now.",
  "trade out-of-range": "Too far away.",
  "choose changed": "The talk has moved on.",
  "confirm changed": "The offer has changed. Look again.",
  "confirm full": "", // The trade's end tells both players.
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

  /** @type {{ items: Map<number, number>, medals: Set<number>, gold: number } | undefined} unknown until the packet after a map, which is no news */
  let before;
  client.on("map", () => (before = undefined));
  client.on("update", () => {
    const { items, medals } = client.resources;
    const now = { items: totals([...client.inventory.values(), ...client.worn.values()]), medals: new Set(client.medals), gold: goldOf(client) };
    for (const [item, count] of before ? now.items : []) {
      const gain = count - (before?.items.get(item) ?? 0);
      if (gain > 0) toast(gain > 1 ? `${items[item].name} × ${gain}` : items[item].name, items[item].icon);
    }
    if (before && now.gold > before.gold) toast(`${now.gold - before.gold} gold`, ICONS.gold);
    for (const medal of now.medals) if (before?.medals.has(medal) === false) toast(`Medal: ${medals[medal].name}`, medals[medal].icon);
    before = now;
  });
}
