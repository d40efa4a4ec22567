// Tells the player, in words, how the connection is and what the server has refused.

const REFUSAL_SHOWS = 3000; // milliseconds

/** By the reason that a rule gives. Add those of your own rules. @type {Record<string, string>} */
const REFUSALS = {
  blocked: "Something is in the way.",
  unreachable: "There is no way there.",
  "out-of-range": "That is too far away.",
  cooldown: "You must wait before you do that again.",
  full: "Your bag is full.",
  unhurt: "You are not hurt.",
  "not-yours": "That is someone else's.",
  lacking: "You lack what that takes.",
  "too-fast": "Not so fast.",
  invalid: "You cannot do that now.",
  unavailable: "The server cannot do that just now.",
};

const AGAIN = { label: "Join again", follow: () => location.reload() };
const PLAINLY = { label: "Join without it", follow: () => location.assign(location.pathname) };
const ANEW = {
  label: "Start a new character",
  follow() {
    sessionStorage.removeItem("tilewire.token");
    location.reload();
  },
};

/** Why the client has closed, and the way on. @type {Record<string, [string, typeof AGAIN]>} */
const ENDS = {
  "bad token": ["This server does not know your character.", ANEW],
  deleted: ["Your character was deleted.", ANEW],
  replaced: ["Your character now plays in another tab.", AGAIN],
  kicked: ["An operator has removed you from the game.", AGAIN],
  banned: ["Your character is banned.", AGAIN],
  broken: ["The server cannot run your character or its map. Its log says why.", AGAIN],
  "too many new guests": ["Too many new characters have come from your address. Wait a while.", AGAIN],
  "guests are not allowed": ["This game needs an account, and this page has no way to sign in.", AGAIN],
  "unknown map": ["The game has no map of the name in this page's address.", PLAINLY],
  "name is taken": ["The name in this page's address is taken.", PLAINLY],
  "name is too long": ["The name in this page's address is too long.", PLAINLY],
  "bad name": ["The name in this page's address has nothing to show.", PLAINLY],
};

const [line, wayOn] = /** @type {HTMLElement[]} */ (["#status", "#way-on"].map((name) => document.querySelector(name)));

/** @param {tilewire.Client} client */
export function showStatus(client) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {string} text */
  function say(text) {
    clearTimeout(timer);
    line.textContent = text;
    document.body.classList.toggle("offline", client.status !== "playing");
  }
  const sayMap = () => say(client.map?.name ?? "");
  /** @param {string} [failure] why the last attempt has failed */
  function sayAway(failure) {
    const drained = "The server has closed the connection on purpose, as for a restart or an update";
    const causes = client.draining ? [drained, failure] : [failure ?? "The connection is lost"];
    say([...causes.filter(Boolean), "Reconnecting…"].join(". "));
  }

  client.on("map", sayMap);
  client.on("status", (status) => status === "connecting" && sayAway());
  client.on("connectError", ({ message }) => sayAway(message));
  client.on("refused", ({ action, reason }) => {
    if (action === "attack") return; // too soon, or the monster stepped away: the next swing may hit
    say(REFUSALS[reason] ?? `The server refused ${action}: ${reason}.`);
    timer = setTimeout(sayMap, REFUSAL_SHOWS);
  });
  client.on("close", (reason) => {
    const [text, { label, follow }] = ENDS[reason] ?? [`The server has closed the connection: ${reason}.`, AGAIN];
    say(client.ban?.reason ? `${text} The reason: ${client.ban.reason}` : text);
    Object.assign(wayOn, { textContent: label, onclick: follow, hidden: false });
  });
}
