/* global tilewire */
import { showActions } from "./actions.js";
import { showBag } from "./bag.js";
import { Camera } from "./camera.js";
import { character, offerFreshStart } from "./character.js";
import { showChat } from "./chat.js";
import { showConnection } from "./connection.js";
import { ignoreDoubleClicks, listenToKeys, listenToPointer } from "./controls.js";
import { showDialogue } from "./dialogue.js";
import { byId } from "./dom.js";
import { showHelp } from "./help.js";
import { showLeaderboard } from "./leaderboard.js";
import { showMail } from "./mail.js";
import { showParty } from "./party.js";
import { showPeople } from "./people.js";
import { Pilot } from "./pilot.js";
import { showQuests } from "./quests.js";
import { Scene } from "./scene.js";
import { showShop } from "./shop.js";
import { announce } from "./toasts.js";
import { showTrade } from "./trade.js";
import { MeteredWebSocket, showTraffic } from "./traffic.js";
import { showVitals } from "./vitals.js";

const client = tilewire.connect({ ...character(), predict: true, WebSocket: MeteredWebSocket });
const canvas = /** @type {HTMLCanvasElement} */ (byId("view"));
const camera = new Camera(canvas);
const pilot = new Pilot(client);
const scene = new Scene(canvas, client, camera, pilot);

ignoreDoubleClicks();
listenToKeys(client, pilot);
listenToPointer(canvas, client, camera, pilot);
showTraffic();
for (const start of [offerFreshStart, showConnection, showVitals, showChat, showHelp, announce]) start(client);
// These need the resources, which have come by the first map.
const stopWaiting = client.on("map", () => {
  stopWaiting();
  showActions(client, pilot);
  for (const start of [showBag, showQuests, showParty, showPeople, showMail, showLeaderboard, showDialogue, showShop, showTrade]) start(client);
});

requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  scene.draw(now);
});

// For the browser's console: try demo.client.chat("Hello").
Object.assign(globalThis, { demo: { client, camera } });
