// The demo's quests, shop, trade, parties, chat, mail and leaderboards, played in Chromium by mouse, keys and touch.
import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launchChromium } from "./support/browser.mjs";
import { Keys, Mouse, Touch } from "./support/hands.mjs";
import { ROOT, folder, serve } from "./support/tilewire.mjs";

const [POTION, COIN, SHIELD, EMBER_BLADE, JELLY, GEM] = [2, 3, 4, 7, 8, 10];
const MARA = { x: 18, y: 22 };
const TOBIN = { x: 24, y: 27 };
const POND_ARCH = { x: 32, y: 94 };
const GROTTO_CHEST = { x: 17, y: 28 };
const GROTTO_EXIT = { x: 23, y: 29 };
const MARKUP = "<img src=x onerror=f()><u>é</u>";
const STORED = join(ROOT, "test/release/demo");

/** Puts a player on the tile below something. */
const standBelow = (player, map, { x, y }) => player.teleport(map, x, y + 1);

async function talkTo(player, npc, ...answers) {
  await standBelow(player, "brookvale", npc);
  await player.use(npc);
  await player.pressAll(...answers);
}

async function enter(player, from, portal, to) {
  await standBelow(player, from, portal);
  await player.reach(portal);
  return player.until(({ map }) => map === to);
}

async function assertNoMarkup({ page }) {
  assert.equal(await page.locator("img, u").count(), 0);
}

describe("the demo's RPG", { concurrency: 3 }, () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  async function start(t, flags) {
    const server = await serve(flags);
    t.after(() => server.stop());
    return (Hands, name, token) => Hands.join(t, browser, server, name, token);
  }

  for (const Hands of [Mouse, Keys, Touch]) {
    test(`${Hands.name}: dialogue, the quest log, the shop, mail and the leaderboard`, async (t) => {
      const ada = await (await start(t))(Hands, MARKUP);
      await talkTo(ada, MARA, "I am new here.", "How can I repay you?", "Can I run an errand?", "I will talk to him.");
      await ada.sees("#tracker", /Talk to Tobin\s*0\/1/);
      await ada.sees("#purse", /^10$/);

      await ada.command("mail", { from: MARKUP, text: MARKUP, goods: [{ item: COIN, count: 7 }], money: { gold: 2 } });
      await ada.open("Mail");
      await ada.sees("#letters p", MARKUP);
      await assertNoMarkup(ada);
      await ada.press("Take");
      await ada.sees("#letters", "No mail");
      await ada.close();

      await talkTo(ada, TOBIN, "Mara wants her kettle back.");
      await ada.sees("#speech", "That kettle");
      await ada.pressAll("Show me your wares.", "Buy Shield");
      await ada.sees("#toasts", "not have enough gold");
      await ada.press("Buy Potion");
      await ada.until(({ bag }) => bag.Potion);
      await ada.press("Sell Coin");
      await ada.until(({ bag }) => bag.Coin === 6);
      await ada.press("Sell all Coin");
      const { bag, gold } = await ada.until(({ bag }) => !bag.Coin);
      assert.deepEqual({ bag, gold }, { bag: { Potion: 1 }, gold: 10 + 2 - 5 + 7 });
      await ada.close();
      await ada.seesNo("#shop");

      await talkTo(ada, MARA, "Tobin says he will bring the kettle.", "One more thing…", "Is there any work?", "Do I smell smoke?", "I will have a look.");
      await ada.seesNo("#dialogue");
      await ada.open("Quests");
      await ada.sees("#quest-list", /Smoke in the east.*Helmet.*Done: A word with Tobin/);
      await ada.pressAll("Abandon", "Really abandon?");
      await ada.seesNo("#quest-list article");

      await ada.open("Leaderboard");
      await ada.press("Monsters slain");
      await ada.sees("#standings", "Nobody has scored");
      await ada.tab.insist(() => ada.press("Richest"), () => ada.page.locator("#standings .own").filter({ hasText: `1${MARKUP}24` }).isVisible());
      await assertNoMarkup(ada);
    });
  }

  for (const [Asking, Answering] of [[Mouse, Keys], [Keys, Touch], [Touch, Mouse]]) {
    test(`${Asking.name} with ${Answering.name}: a trade, a party, chat and the party's dungeon`, async (t) => {
      const arrive = await start(t);
      const both = await Promise.all([arrive(Asking, MARKUP), arrive(Answering, "Bo")]);
      const [ada, bo] = both;
      const each = (act) => Promise.all(both.map(act));
      await ada.command("grant", { goods: [{ item: GEM, count: 12 }] });
      await bo.command("grant", { goods: [{ item: SHIELD, count: 1 }], money: { gold: 30 } });

      await ada.open("People");
      await ada.press("Invite Bo");
      await bo.sees("#invitations", `${MARKUP} invites you`);
      await bo.accept();
      await each((player) => player.sees("#companions:has(li + li)", MARKUP));
      await ada.press("Trade with Bo");
      await bo.sees("#invitations", `${MARKUP} wants to trade`);
      await bo.accept();
      await ada.pressAll("10", "Offer Gem", "1", "Take back Gem");
      await bo.sees("#sides > :last-child .slot", "9");
      await bo.press("Offer Shield");
      await ada.page.locator("#sides").getByRole("img", { name: "Shield" }).waitFor();
      await ada.press("Confirm");
      await bo.sees("#sides .confirmed", MARKUP);
      await assertNoMarkup(bo);
      await bo.type("Offer gold", "25");
      await each((player) => player.sees("#sides .gold", "25"));
      await ada.seesNo("#sides .confirmed"); // A changed offer needs a new confirmation.
      await each((player) => player.press("Confirm"));
      await each((player) => player.seesNo("#trade"));
      const traded = [await ada.until(({ gold }) => gold), await bo.until(({ bag }) => bag.Gem)];
      assert.deepEqual(traded.map(({ bag, gold }) => ({ ...bag, gold })), [{ Gem: 3, Shield: 1, gold: 25 }, { Gem: 9, gold: 5 }]);

      await enter(ada, "greenwood", POND_ARCH, "grotto");
      await bo.sees("#companions", "Grotto");
      await ada.say("World", "to all");
      await bo.sees("#log .world", `${MARKUP}to all`);
      await bo.say("Party", MARKUP);
      await ada.sees("#log .party", `Bo${MARKUP}`);
      await ada.open("People");
      await ada.type("A player's name", "bo");
      await ada.page.keyboard.press("Enter");
      await ada.page.keyboard.insertText("psst");
      await ada.page.keyboard.press("Enter");
      await bo.sees("#log .whisper", `${MARKUP}psst`);
      await bo.say(`To ${MARKUP}`, "yes?");
      await ada.sees("#log .whisper", "Boyes?");
      await each(assertNoMarkup);

      await enter(bo, "greenwood", POND_ARCH, "grotto");
      await bo.until(({ entities }) => entities.some(({ name }) => name === MARKUP));
      const loot = async () => {
        await standBelow(bo, "grotto", GROTTO_CHEST);
        await bo.use(GROTTO_CHEST);
      };
      await loot();
      await bo.until(({ bag }) => bag.Potion === 4);
      const { self } = await enter(bo, "grotto", GROTTO_EXIT, "greenwood");
      assert.deepEqual([self.x, self.y], [POND_ARCH.x, POND_ARCH.y + 1]);

      // Out of the party, the same arch leads to another grotto.
      await bo.open("People");
      await bo.press("Leave the party");
      await ada.sees("#log", "Bo has left the party");
      await bo.seesNo("#companions li");
      await bo.close();
      await bo.reach(POND_ARCH);
      const { entities } = await bo.until(({ map }) => map === "grotto");
      assert.deepEqual(entities.filter(({ type }) => type === "player").map(({ name }) => name), ["Bo"]);
      assert.ok(entities.some(({ type }) => type === "monster"));
      await loot();
      await bo.until(({ bag }) => bag.Potion === 8);
    });
  }

  test("quests to kill, to reach and to fetch can be finished, and a gift that does not fit comes by mail", async (t) => {
    const ada = await (await start(t))(Keys, "Ada");
    const { keyboard } = ada.page;
    await ada.command("grant", { goods: [{ item: EMBER_BLADE, count: 1 }, { item: JELLY, count: 3 }] });
    await ada.open("Bag");
    await ada.press("Ember blade");
    await ada.until(({ worn }) => worn.length);
    await talkTo(ada, MARA, "Is there any work?", "What is eating your pumpkins?", "Leave them to me.");
    await ada.seesNo("#dialogue");
    await ada.use(MARA);
    for (const [speech, key] of [["Welcome to Brookvale", "1"], ["what is left to do", "2"], ["Cross the bridge", "1"]]) {
      await ada.sees("#dialogue:visible", speech);
      await keyboard.press(key);
    }
    await ada.sees("#tracker", "Find the camp");

    await ada.teleport("brookvale", 41, 18);
    await ada.reach({ x: 41, y: 17 });
    await ada.sees("#tracker", "✓ Smoke in the east");
    await ada.teleport("brookvale", 27, 27);
    await ada.tab.insist(() => keyboard.press("Space"), () => ada.page.locator("#tracker", { hasText: "✓ Slime trouble" }).isVisible());
    const { gold: bounties } = await ada.until(({ gold }) => gold >= 3);
    await keyboard.press("w"); // which calls off any further fight
    await talkTo(ada, MARA, "The slimes are dealt with.", "One more thing…", "I found the camp. It is empty.", "One more thing…");
    await ada.pressAll("Is there any work?", "What is in the pot?", "I will bring some.");
    await ada.seesNo("#dialogue");
    await ada.use(MARA);
    await ada.pressAll("Here is your jelly.", "Goodbye.");
    const { bag } = await ada.until(({ gold }) => gold >= bounties + 15 + 5 + 12);
    assert.deepEqual([bag.Potion, bag.Helmet], [2, 1]);
    await ada.seesNo("#dialogue");

    await ada.command("grant", { goods: [{ item: POTION, count: 24 * 20 }] });
    await ada.open("Mail");
    await ada.sees("#letters", "Potion × 480");
    await ada.press("Take");
    await ada.sees("#toasts", "Your bag is full");
  });

  for (const release of readdirSync(STORED)) {
    test(`a character of the demo of ${release} has its things and its place, and can use the shop`, async (t) => {
      const { token, has, gold: saved = 0 } = JSON.parse(readFileSync(join(STORED, release, "player.json"), "utf8"));
      const data = folder();
      cpSync(join(STORED, release, "sqlite"), data, { recursive: true });
      const ada = await (await start(t, { data }))(Mouse, has.name, token);
      const { self: { name, x, y }, map, bag, worn, medals, entities } = await ada.until(({ worn }) => worn.length);
      assert.deepEqual({ name, map, x, y, bag, worn, medals }, has);
      assert.ok(entities.some((entity) => entity.resource === COIN && entity.x === 22 && entity.y === 29), "the coin that it dropped is there");

      await ada.use(TOBIN);
      await ada.pressAll("Show me your wares.", "Sell all Coin");
      await ada.until(({ gold }) => gold === saved + 4);
      await ada.press("Sell Shield");
      await ada.until(({ gold }) => gold === saved + 8);
      await ada.press("Buy Potion");
      const bought = await ada.until(({ bag }) => bag.Potion === 4);
      assert.deepEqual({ ...bought.bag, gold: bought.gold }, { Potion: 4, gold: saved + 4 + 4 - 5 });
    });
  }
});
