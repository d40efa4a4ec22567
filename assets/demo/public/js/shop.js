import { button, element, fill, fillOrSay, icon } from "./dom.js";
import { effectsOf, gold, goldOf } from "./goods.js";
import { Panel } from "./panel.js";

/** Buying and selling, while the player stays by the shopkeeper. @param {tilewire.Client} client */
export function showShop(client) {
  /** @type {tilewire.Shop | undefined} */
  let shop;

  const panel = new Panel(client, "shop", () => {
    fill("shop-purse", [gold(goldOf(client))]);
    fill("wares", (shop?.sells ?? []).map(ware));
    fillOrSay("salables", [...client.inventory].sort(([a], [b]) => a - b).flatMap(salable), "You have nothing that this shop buys.");
  });
  client.on("map", () => panel.close());
  client.on("shop", (counter) => {
    shop = counter ? client.resources.shops?.[counter.shop] : undefined;
    if (shop) panel.open(shop.name ?? "Shop");
    else panel.close();
  });

  /** @param {{ item: number, price: number }} offer */
  function ware({ item, price }) {
    const record = client.resources.items[item];
    const buy = button("Buy", () => client.buy(item), { ariaLabel: `Buy ${record.name}`, className: price > goldOf(client) ? "repeats dear" : "repeats" });
    return row(record, record.name, gold(price), buy);
  }

  /** @param {[number, tilewire.Stack]} carried */
  function salable([slot, { item, count }]) {
    const price = shop?.buys?.find((offer) => offer.item === item)?.price;
    if (price === undefined) return [];
    const record = client.resources.items[item];
    const sell = (/** @type {string} */ text, /** @type {number} */ some) => button(text, () => client.sell(slot, some), { ariaLabel: `${text} ${record.name}`, className: "repeats", value: `${slot}` });
    return row(record, count > 1 ? `${record.name} × ${count}` : record.name, gold(price), sell("Sell", 1), sell("Sell all", count));
  }
}

/** @param {tilewire.Resource} item @param {string} label @param {Element[]} rest */
function row(item, label, ...rest) {
  const words = element("span", { className: "grow" }, label, element("span", { className: "faint" }, effectsOf(item)));
  return element("div", { className: "row" }, icon(item.icon), words, ...rest);
}
