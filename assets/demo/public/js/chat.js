import { onGameKey } from "./controls.js";
import { button, byId, element, isolated } from "./dom.js";
import { Outbox } from "./outbox.js";
import { toast } from "./toasts.js";

const KEPT_LINES = 200;
const CHANNEL_STEPS = new Map([["ArrowUp", -1], ["ArrowDown", 1]]);
const PAGE_STEPS = new Map([["PageUp", -1], ["PageDown", 1]]);

const input = /** @type {HTMLInputElement} */ (byId("chat-text"));
const channel = /** @type {HTMLSelectElement} */ (byId("chat-channel"));
const scroller = byId("log-view");
const whispers = element("option", { value: "whisper" });

/** @type {tilewire.NameOrCharacter} whom the channel of whispers goes to */
let confidant = "";

/** Readies the chat's field for a whisper. @param {string} name @param {number} [character] which tells namesakes apart */
export function whisperTo(name, character) {
  offerWhispers(name, character);
  whispers.selected = true;
  input.focus();
}

/** @param {string} name @param {number} [character] */
function offerWhispers(name, character) {
  confidant = character ?? name;
  whispers.textContent = `To ${name}`;
  channel.append(whispers);
}

/** The log, and the field that talks to those near, the world, the party or one player. @param {tilewire.Client} client */
export function showChat(client) {
  const outbox = new Outbox(client);

  /** @param {string} text */
  function send(text) {
    if (channel.value === "near") return client.chat(text);
    return whispers.selected ? client.whisper(confidant, text) : client.say(channel.value, text);
  }

  onGameKey((event) => {
    turnPage(event);
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.focus();
  });
  channel.onchange = () => input.focus();
  input.onkeydown = (event) => {
    const step = CHANNEL_STEPS.get(event.key);
    turnPage(event);
    if (event.key === "Escape") input.blur();
    if (!step || event.isComposing) return;
    event.preventDefault();
    channel.selectedIndex = (channel.selectedIndex + step + channel.length) % channel.length;
  };
  byId("chat-form").onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (text) {
      const sequence = send(text);
      if (!sequence) return toast("Not sent: there is no connection.");
      outbox.add({ sequence, channel: channel.value, text, settle: showSending(text) });
      scroller.scrollTop = 0; // which is its end
    }
    input.value = "";
    input.blur();
  };

  client.on("event", ({ kind, source, text }) => {
    if (kind !== "chat") return;
    if (source === client.self?.id) outbox.confirm("near", text);
    addLine([element("bdi", { className: "speaker" }, client.entities.get(source)?.name ?? "Someone"), isolated(text)]);
  });
  client.on("said", ({ channel, from, text }) => {
    if (from.character === client.self?.character) outbox.confirm(channel, text);
    addLine([speaker(from), isolated(text)], channel, channel);
  });
  client.on("whispered", ({ from, to, text }) => {
    const isOwn = from.character === client.self?.character;
    if (isOwn) outbox.confirm("whisper", text);
    addLine([speaker(isOwn ? to : from), isolated(text)], "whisper", isOwn ? "to" : "from");
    // While the field is set to whispers, a newcomer must not become whom they go to.
    if (!isOwn && !whispers.selected) offerWhispers(from.name, from.character);
  });
  const stopWaiting = client.on("update", () => {
    stopWaiting();
    const isNewcomer = client.map?.name === "brookvale" && client.inventory.size + client.equipment.size === 0;
    if (isNewcomer) addLine(["Open the chest, wear the sword from your bag, and ask Mara for work."]);
  });
}

/** @param {KeyboardEvent} event */
function turnPage({ key }) {
  const step = PAGE_STEPS.get(key);
  if (step) scroller.scrollTop += step * scroller.clientHeight * 0.8;
}

/** Shows a message that is on its way. If it fails, it stays in the log, and returns to the field if that is free. @param {string} text */
function showSending(text) {
  const line = addLine([isolated(text)], "unsent", "sending");
  return (/** @type {string} */ fate) => {
    if (fate === "sent") return line.remove();
    line.dataset.tag = fate;
    line.append(button("Edit", () => {
      input.value = text;
      input.focus();
    }));
    input.value ||= text;
  };
}

/** A name that starts a whisper. Keys do that in the panel of people. @param {tilewire.Who} who */
function speaker({ name, character }) {
  return element("button", { className: "speaker", title: "Whisper", tabIndex: -1, onclick: () => whisperTo(name, character) }, isolated(name));
}

/** @param {(Node | string)[]} parts @param {string} [kind] its colour @param {string} [tag] a word in front */
export function addLine(parts, kind = "", tag = "") {
  const [log, line] = [byId("log"), element("li", { className: kind }, ...parts)];
  if (tag) line.dataset.tag = tag;
  log.append(line);
  if (log.children.length > KEPT_LINES) log.children[0].remove();
  return line;
}
