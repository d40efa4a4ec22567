/** @import { Client } from "../types.js" */

/**
 * The built-in inputs, as methods. Each only gives its value the shape that the protocol has.
 * @abstract
 */
export class Inputs {
  /** @abstract @type {(action: string, value?: unknown) => number} */
  send() { throw new TypeError("a subclass sends"); }

  /** @type {Client["moveTo"]} */ moveTo(x, y) { return this.send("moveTo", [x, y]); }
  /** @type {Client["stop"]} */ stop() { return this.send("stop"); }
  /** @type {Client["use"]} */ use(entity) { return this.send("use", entity); }
  /** @type {Client["attack"]} */ attack(entity) { return this.send("attack", entity); }
  /** @type {Client["pickUp"]} */ pickUp(entity) { return this.send("pickUp", entity); }
  /** @type {Client["ability"]} */ ability(ability, target) { return this.send("ability", [ability, target]); }
  /** @type {Client["equip"]} */ equip(slot) { return this.send("equip", slot); }
  /** @type {Client["unequip"]} */ unequip(slot) { return this.send("unequip", slot); }
  /** @type {Client["useItem"]} */ useItem(slot) { return this.send("useItem", slot); }
  /** @type {Client["drop"]} */ drop(slot, count) { return this.send("drop", [slot, count]); }
  /** @type {Client["chat"]} */ chat(text) { return this.send("chat", text); }
  /** @type {Client["resync"]} */ resync() { return this.send("resync"); }

  /** @type {Client["choose"]} */ choose(number) { return this.send("choose", number); }
  /** @type {Client["buy"]} */ buy(item, count = 1) { return this.send("buy", { item, count }); }
  /** @type {Client["sell"]} */ sell(slot, count = 1) { return this.send("sell", { slot, count }); }
  /** @type {Client["abandon"]} */ abandon(quest) { return this.send("abandon", quest); }
  /** @type {Client["trade"]} */ trade(entity) { return this.send("trade", entity); }
  /** @type {Client["offer"]} */ offer(offer) { return this.send("offer", offer); }
  /** @type {Client["confirm"]} */ confirm(revision) { return this.send("confirm", revision ?? null); }
  /** @type {Client["cancelTrade"]} */ cancelTrade() { return this.send("cancelTrade"); }
  /** @type {Client["say"]} */ say(channel, text) { return this.send("say", { channel, text }); }
  /** @type {Client["whisper"]} */ whisper(to, text) { return this.send("whisper", { to, text }); }
  /** @type {Client["invite"]} */ invite(channel, to) { return this.send("invite", { channel, to }); }
  /** @type {Client["accept"]} */ accept(channel) { return this.send("accept", { channel }); }
  /** @type {Client["leaveGroup"]} */ leaveGroup(channel) { return this.send("leaveGroup", { channel }); }
  /** @type {Client["who"]} */ who(whom) { return this.send("who", whom); }
  /** @type {Client["follow"]} */ follow(player) { return this.send("follow", player); }
  /** @type {Client["leaderboard"]} */ leaderboard(board) { return this.send("leaderboard", board); }
  /** @type {Client["claim"]} */ claim(mail) { return this.send("claim", mail); }
}
