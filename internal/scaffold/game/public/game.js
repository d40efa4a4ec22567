// Joins the game, and turns clicks and keys into inputs. The server decides what comes of them.
/* global tilewire */
import { showStatus } from "./status.js";
import { View } from "./view.js";

const ACT_EVERY = 150; // milliseconds
const KEYS = ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"]; // by direction, as are the steps
const STEPS = [[0, -1], [1, 0], [0, 1], [-1, 0]];

// Each tab is a player, and keeps its character over a reload. ?name=Ada and ?map=cave are for a new one.
const query = new URLSearchParams(location.search);
export const client = tilewire.connect({ predict: true, storage: sessionStorage, name: query.get("name") ?? undefined, map: query.get("map") ?? undefined });

const [canvas, bag] = /** @type {[HTMLCanvasElement, Element]} */ (["canvas", "#bag"].map((name) => document.querySelector(name)));
export const view = new View(canvas, client);
showStatus(client);

/** What the player walks up to and then acts on. @type {tilewire.Entity | undefined} */
let target;

// On the press, since a monster may have walked on by the release.
canvas.addEventListener("pointerdown", ({ button, offsetX, offsetY }) => {
  if (button !== 0) return;
  const { x, y } = view.tileAt(offsetX, offsetY);
  target = view.entitiesAt(offsetX, offsetY).find(({ type }) => type !== "player");
  if (!target) client.moveTo(x, y);
});
client.on("refused", ({ action }) => {
  if (action !== "attack") target = undefined;
});

/** The directions whose keys are down. The latest, which is last, counts. @type {number[]} */
let held = [];

/** @param {number[]} directions */
function hold(directions) {
  if (directions.at(-1) !== held.at(-1)) client.steer(directions.at(-1) ?? null);
  held = directions;
}

addEventListener("keydown", ({ key, repeat }) => {
  if (repeat || !KEYS.includes(key)) return;
  target = undefined;
  hold([...held, KEYS.indexOf(key)]);
});
addEventListener("keyup", ({ key }) => hold(held.filter((direction) => KEYS[direction] !== key)));
addEventListener("blur", () => hold([]));

setInterval(() => {
  if (!target || !client.self || client.entities.get(target.id) !== target) return;
  const drawn = client.position(client.self); // ahead of client.self, which is the server's word
  if (distance(drawn, target) > 1) approach(drawn, target);
  else act(target);
}, ACT_EVERY);

/** @param {tilewire.Point} a @param {tilewire.Point} b */
function distance(a, b) {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
}

/** Walks to the nearest open tile beside a goal. @param {tilewire.Point} from @param {tilewire.Point} goal */
function approach(from, goal) {
  const beside = STEPS.map(([dx, dy]) => ({ x: goal.x + dx, y: goal.y + dy }));
  const [nearest] = beside.filter(({ x, y }) => !client.map?.isBlocked(x, y)).sort((a, b) => distance(from, a) - distance(from, b));
  if (nearest) client.moveTo(nearest.x, nearest.y);
}

/** @param {tilewire.Entity} entity */
function act({ type, id }) {
  if (type === "monster") client.attack(id);
  else if (type === "item") client.pickUp(id);
  else client.use(id);
  if (type !== "monster") target = undefined;
}

/** @param {string} textContent @param {() => void} onclick */
function button(textContent, onclick) {
  return Object.assign(document.createElement("button"), { textContent, onclick });
}

client.on("belongings", () => {
  const { items, medals } = client.resources;
  bag.replaceChildren(
    ...[...client.equipment].map(([slot, item]) => button(`${items[item].name} (worn)`, () => client.unequip(slot))),
    ...[...client.inventory].map(([slot, { item, count }]) =>
      button(`${items[item].name} ×${count}`, () => (items[item].slot ? client.equip(slot) : client.useItem(slot)))),
    ...[...client.medals].map((medal) => ` ★ ${medals[medal].name}`),
  );
});
