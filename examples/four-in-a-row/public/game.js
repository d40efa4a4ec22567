/** @typedef {{ code: string, side: number, moves: number[], won: boolean }} Table */

const [COLUMNS, ROWS] = [7, 6];
const SIDES = ["red", "yellow"];

const status = /** @type {HTMLElement} */ (document.querySelector("#status"));
const board = /** @type {HTMLElement} */ (document.querySelector("#board"));
const field = /** @type {HTMLInputElement} */ (document.querySelector("input"));

const randomText = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const code = new URLSearchParams(location.search).get("code") || randomText().slice(-6);
history.replaceState(null, "", `?${new URLSearchParams({ code })}`);
field.value = code;

/** @type {typeof import("socket.io-client").io | undefined} */
const io = Reflect.get(globalThis, "io");
if (!io) throw new Error((status.textContent = "Run `npm install socket.io-client` in the folder that the server runs in."));
const socket = io({ auth: { player: (localStorage.player ??= randomText() + randomText()) } });

/** @param {{ error?: string }} answer */
function showError({ error }) {
  if (error) status.textContent = `Sorry: ${error}.`;
}

const discs = Array.from({ length: COLUMNS }, (_, column) => {
  const button = board.appendChild(document.createElement("button"));
  button.ariaLabel = `Column ${column + 1}`;
  button.onclick = () => socket.connected && socket.emit("drop", column, showError); // or it would be sent ahead of the next "join"
  return Array.from({ length: ROWS }, () => button.appendChild(document.createElement("span")));
});

/** @param {Table} table */
function describe({ side, moves, won }) {
  const ownTurn = moves.length % 2 === side;
  if (won) return ownTurn ? "You lost." : "You won!";
  if (moves.length === COLUMNS * ROWS) return "It is a draw.";
  return `You are ${SIDES[side]}. ${ownTurn ? "It is your turn." : "Wait for the other player."}`;
}

socket.on("table", (/** @type {Table} */ table) => {
  if (table.code !== code) return; // a new connection is first taken back to the player's last table
  const heights = discs.map(() => 0);
  table.moves.forEach((column, turn) => (discs[column][heights[column]++].className = SIDES[turn % 2]));
  status.textContent = describe(table);
});
socket.on("connect", () => socket.emit("join", code, showError));
socket.on("disconnect", () => (status.textContent = "Connecting again…"));
socket.on("connect_error", () => socket.active || setTimeout(() => socket.connect(), 1000));
