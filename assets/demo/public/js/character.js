// Who this tab plays. The token is in sessionStorage, so a reload keeps the character and another tab is another player.
import { byId } from "./dom.js";

const TOKEN_KEY = "tilewire.token";
const FIRST_NAMES = ["Alder", "Briar", "Clover", "Fern", "Hazel", "Juniper", "Linden", "Moss", "Reed", "Rowan", "Sorrel", "Wren"];
const query = new URLSearchParams(location.search);

/** @type {Record<string, string>} */
const REASONS = {
  "bad token": "This server no longer knows your character.",
  "unknown map": `There is no map called “${query.get("map")}”. You can start in the village.`,
  replaced: "Your character is now in another tab.",
  kicked: "The server sent you away.",
  banned: "This character is banned.",
  deleted: "This character has been deleted.",
  "bad name": "The server does not take that name.",
  "name is too long": "That name is too long.",
  "name is taken": "Somebody else has that name.",
  "too many new guests": "Too many new characters have come from your address. Try again later.",
  broken: "The server cannot load your character or its map just now. Try again later.",
  "guests are not allowed": "This server takes no guests.",
};
const DEAD_ENDS = ["unknown map", "deleted", "bad name", "name is too long", "name is taken"]; // after which trying again is of no use

const hasCharacter = () => Boolean(sessionStorage.getItem(TOKEN_KEY));

/** `?name=` and `?map=` in the page's address shape a new character, and cannot keep an old one out. @returns {tilewire.Options} */
export function character() {
  const anyName = `${FIRST_NAMES[Math.floor(Math.random() * FIRST_NAMES.length)]} ${Math.floor(10 + Math.random() * 90)}`;
  const wishes = hasCharacter() ? {} : { name: query.get("name") || anyName, map: query.get("map") ?? undefined };
  return { ...wishes, storage: sessionStorage, storageKey: TOKEN_KEY };
}

/** Offers a new character: when asked to, and when the client closes. @param {tilewire.Client} client */
export function offerFreshStart(client) {
  const gate = /** @type {HTMLDialogElement} */ (byId("gate"));
  const form = /** @type {HTMLFormElement} */ (byId("gate-form"));
  const [name, consent] = ["new-name", "consent"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));

  /** @param {string} text @param {string} wayOn what keeps the character, if anything does @param {string} [detail] */
  function open(text, wayOn, detail = "") {
    byId("gate-reason").textContent = text;
    byId("gate-detail").textContent = detail;
    Object.assign(byId("carry-on"), { textContent: wayOn, hidden: !wayOn });
    Object.assign(consent, { checked: false, disabled: !hasCharacter() });
    if (!hasCharacter()) name.value = (query.get("name") ?? "").slice(0, name.maxLength);
    if (!gate.open) gate.showModal();
  }

  client.on("close", (reason) => {
    if (reason === "deleted") sessionStorage.removeItem(TOKEN_KEY);
    const wayOn = DEAD_ENDS.includes(reason) ? "" : reason === "replaced" ? "Play here" : "Try again";
    open(REASONS[reason] ?? `The server ended the connection: ${reason}.`, wayOn, client.ban && termsOf(client.ban));
  });
  byId("start-anew").onclick = () => open("Start a new character?", "Keep this one");
  byId("carry-on").onclick = () => gate.close();
  gate.onclose = () => client.status === "closed" && location.reload();
  form.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.removeItem(TOKEN_KEY);
    location.assign(`?${new URLSearchParams({ name: name.value })}`);
  };
}

/** @param {tilewire.Ban} ban */
function termsOf({ reason, until }) {
  return [reason, until && `Until ${new Date(until).toLocaleString()}`].filter(Boolean).join("\n");
}
