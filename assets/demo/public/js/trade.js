// The trade window. Both sides show what the server has, since that is what a confirmation agrees to.
import { button, byId, element, fill, fillOrSay, isolated } from "./dom.js";
import { gold, goldOf, slot, totals } from "./goods.js";
import { dismissInvitation, showInvitation } from "./invitations.js";
import { Panel } from "./panel.js";
import { toast } from "./toasts.js";

const PORTIONS = new Map([["1", 1], ["10", 10], ["All", Infinity]]);

/** @type {Record<string, string>} */
const ENDINGS = {
  done: "The trade is done.",
  cancelled: "The trade was called off.",
  full: "No trade: one of the bags is full.",
  lacking: "No trade: something that was offered is gone.",
  left: "No trade: the other player has left.",
  "out-of-range": "No trade: you are too far apart.",
};

/** @param {tilewire.Client} client */
export function showTrade(client) {
  const goldField = /** @type {HTMLInputElement} */ (byId("trade-gold"));
  const panel = new Panel(client, "trade", draw, () => client.trading && client.cancelTrade());
  /** @type {Map<number, number>} counts by item, ahead of the server's answer */
  let offered = new Map();
  /** How many one press moves. */
  let portion = 1;
  let isTrading = false;

  client.on("tradeInvitation", ({ entity, name }) => showInvitation("trade", name, "wants to trade.", () => client.trade(entity)));
  client.on("map", () => dismissInvitation("trade")); // An entity's id means nothing in another room.
  client.on("tradeEnded", ({ reason }) => toast(ENDINGS[reason] ?? "The trade has ended."));
  client.on("refused", ({ action }) => action === "offer" && adoptOffer());
  client.on("vars", () => {
    if (isTrading === Boolean(client.trading)) return;
    isTrading = !isTrading;
    if (!isTrading) return panel.close();
    dismissInvitation("trade");
    adoptOffer();
    panel.open("Trade");
  });
  goldField.oninput = () => {
    goldField.value = `${Math.min(Number(goldField.value.replace(/\D/g, "")), goldOf(client)) || ""}`;
    sendOffer();
  };

  function adoptOffer() {
    offered = totals(client.trading?.mine.goods ?? []);
    goldField.value = `${client.trading?.mine.money.gold ?? ""}`;
  }

  function sendOffer() {
    const missing = new Map(offered);
    const slots = [...client.inventory].flatMap(([place, { item, count }]) => {
      const some = Math.min(count, missing.get(item) ?? 0);
      missing.set(item, (missing.get(item) ?? 0) - some);
      return some > 0 ? { slot: place, count: some } : [];
    });
    client.offer({ slots, money: { gold: Number(goldField.value) } });
  }

  /** A slot that moves some of an item into the offer, or out of it. @param {number} item @param {number} count @param {1 | -1} way */
  function mover(item, count, way) {
    const record = client.resources.items[item];
    return slot(record, count, { className: "slot repeats", ariaLabel: `${way > 0 ? "Offer" : "Take back"} ${record.name}`, onclick() {
      const owned = totals(client.inventory.values()).get(item) ?? 0;
      offered.set(item, Math.max(0, Math.min((offered.get(item) ?? 0) + way * portion, owned)));
      sendOffer();
    } });
  }

  function draw() {
    if (!client.trading) return;
    const { name, revision, mine, theirs } = client.trading;
    const [given, taken] = [mine, theirs].map(({ goods }) => totals(goods));
    const spare = [...totals(client.inventory.values())].map(([item, count]) => [item, count - (given.get(item) ?? 0)]);
    fill("portions", [...PORTIONS].map(([text, count]) => button(text, () => {
      portion = count;
      panel.redraw();
    }, { ariaPressed: `${count === portion}`, title: "How many one press moves" })));
    fillOrSay("tradables", spare.filter(([, count]) => count > 0).map(([item, count]) => mover(item, count, 1)), "Nothing to add.");
    fill("sides", [
      side("You give", mine, [...given].map(([item, count]) => mover(item, count, -1))),
      side(name, theirs, [...taken].map(([item, count]) => slot(client.resources.items[item], count))),
    ]);
    fill("confirm", [element("span", {}, mine.confirmed ? "Waiting for the other side…" : "Confirm")]);
    Object.assign(byId("confirm"), { ariaDisabled: `${mine.confirmed}`, onclick: () => client.confirm(revision) });
  }
}

/** @param {string} title @param {tilewire.TradeSide} offer @param {Element[]} slots */
function side(title, { money, confirmed }, slots) {
  return element("div", { className: confirmed ? "confirmed" : "" },
    element("strong", { className: "row" }, isolated(title)),
    element("div", { className: "slots" }, ...slots),
    element("div", { className: "row" }, gold(money.gold ?? 0), element("span", { className: "met" }, confirmed ? "✓ Agreed" : "")),
  );
}
