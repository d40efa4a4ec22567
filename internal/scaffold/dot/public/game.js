// socket/ is the little of Socket.IO that this page needs: events with one argument, over WebSocket.
// For all of it, run `npm install socket.io-client`, load socket.io/socket.io.js in index.html, and make the socket with io().
import { MinimalSocket } from "./socket/websocket.js";

const button = /** @type {HTMLElement} */ (document.querySelector("button"));
const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));
const again = /** @type {HTMLElement} */ (document.querySelector("a"));
let me = "";

// The server tells its --path. Relative URLs keep the game working in a folder behind a proxy.
const { path } = await (await fetch("tilewire.json")).json();
const socket = new MinimalSocket(".", WebSocket, path);
// Each tab is a player, and keeps its seat through a reload.
socket.auth = { secret: (sessionStorage.secret ??= crypto.getRandomValues(new Uint32Array(4)).join()) };

/** @type {Record<string, number>} */
let scores = {};

function showScores() {
  status.textContent = Object.entries(scores).map(([id, score]) => `${id === me ? "You" : id.slice(0, 4)}: ${score}`).join(" · ");
}

/** Says why there is no game to play. @param {string} why @param {boolean} final whether the socket has given up */
function showTrouble(why, final) {
  status.textContent = why;
  button.hidden = true;
  again.hidden = !final;
}

socket.on("you", (id) => {
  me = id;
  showScores();
});
socket.on("scores", (latest) => {
  scores = latest;
  showScores();
});
socket.on("dot", ({ number, x, y }) => {
  Object.assign(button.style, { left: `${x}%`, top: `${y}%` });
  button.hidden = false;
  button.onclick = () => socket.emit("hit", number);
});
socket.on("disconnect", () => {
  showTrouble(socket.active ? "The connection is lost. Reconnecting…" : "The server has removed you from the game.", !socket.active);
});
socket.on("connect_error", ({ message }) => {
  showTrouble(socket.active ? "No WebSocket to the server opens. Reconnecting…" : `The server refused you: ${message}.`, !socket.active);
});
socket.on("join_error", ({ error }) => showTrouble(`You could not join a race: ${error}.`, true));
socket.connect();
