// How each type of entity looks. The pen's origin is at the entity's feet.
import { drawHero, drawIcon, drawMonster, TILE } from "./art.js";

const HERO_HEIGHT = 19;
const NPC_HEIGHT = 20;
const SLOTS = { weapon: 0, shield: 1, hat: 2 }; // places in entity.equipment
const [UP, DOWN, LEFT] = [0, 2, 3];

/** @type {WeakSet<tilewire.Entity>} the players that were seen to walk or turn */
const stirred = new WeakSet();

/** @typedef {{ now: number, swing: number, hurt: number }} Pose `swing` and `hurt` fall from 1 to 0 after a blow */

/** The map pixel where something on a tile has its feet. @param {tilewire.Point} tile */
export const feetOn = ({ x, y }) => ({ x: (x + 0.5) * TILE, y: (y + 1) * TILE - 2 });

/** @param {tilewire.Entity} entity */
export const isNpc = (entity) => entity.class === "npc";

/** In map pixels. @param {tilewire.Client} client @param {tilewire.Entity} entity @returns {number} */
export function heightOf(client, entity) {
  const { type, resource, equipment } = entity;
  if (isNpc(entity)) return NPC_HEIGHT;
  if (type === "player") return HERO_HEIGHT + (equipment[SLOTS.hat] ? 3 : 0);
  return type === "monster" ? (client.resources.monsters[resource]?.height ?? TILE) : 12;
}

/** @param {CanvasRenderingContext2D} pen @param {tilewire.Client} client @param {tilewire.Entity} entity @param {Pose} pose */
export function drawFigure(pen, client, entity, pose) {
  const { monsters, items } = client.resources;
  const gait = client.pose(entity, pose.now);
  const beat = pose.now / 1000 + entity.id * 0.37;
  pen.fillStyle = "#1c2a3c48";
  pen.fillRect(-5, -3, 10, 4);
  pen.fillRect(-6, -2, 1, 2);
  pen.fillRect(5, -2, 1, 2);
  if (pose.hurt) {
    pen.translate(Math.round(Math.sin(pose.hurt * 12) * 1.5), 0);
    pen.globalAlpha = 1 - pose.hurt / 2;
  }
  if (entity.type === "item") {
    drawIcon(pen, items[entity.resource]?.icon ?? 0, 0, Math.round(Math.sin(beat * 3)) - 8);
  } else if (entity.type === "monster") {
    if (gait.direction === LEFT) pen.scale(-1, 1);
    pen.translate(0, -Math.round(Math.sin(pose.swing * Math.PI) * 4));
    drawMonster(pen, monsters[entity.resource]?.sprite ?? 0, Math.floor(beat * (gait.isWalking ? 6 : 3)) % 2);
  } else {
    drawPlayer(pen, entity, entity.equipment.map((item) => items[item]?.icon), pose, gait);
  }
}

/** Everyone arrives facing up, but a face is a better welcome than a back. @param {tilewire.Entity} player @param {tilewire.Pose} gait */
function facing(player, { direction, isWalking }) {
  if (isWalking || direction !== UP) stirred.add(player);
  return stirred.has(player) ? direction : DOWN;
}

/** @param {CanvasRenderingContext2D} pen @param {tilewire.Entity} player @param {(number | undefined)[]} worn icons @param {Pose} pose @param {tilewire.Pose} gait */
function drawPlayer(pen, player, worn, { now, swing }, gait) {
  const { name, health } = player;
  const direction = facing(player, gait);
  const frame = gait.isWalking ? [1, 0, 2, 0][Math.floor(now / 100) % 4] : 0;
  const side = direction === LEFT ? -1 : 1;

  /** @param {number} slot @param {number} x @param {number} y */
  function wear(slot, x, y, turn = 0, scale = 1) {
    const icon = worn[slot];
    if (icon === undefined) return;
    pen.save();
    pen.scale(side, 1);
    pen.translate(x, y + Math.sign(frame));
    pen.rotate(turn);
    pen.scale(scale, scale);
    drawIcon(pen, icon, slot === SLOTS.weapon ? 5 : 0, slot === SLOTS.weapon ? -3 : 0);
    pen.restore();
  }
  function hold() {
    wear(SLOTS.weapon, 3, -5, Math.sin(swing * Math.PI) * 1.7, 0.85);
    wear(SLOTS.shield, -4, -6, 0, 0.75);
  }

  if (health === 0) {
    pen.globalAlpha = 0.6;
    pen.translate(-8, -4);
    pen.rotate(Math.PI / 2);
  }
  pen.translate(direction % 2 ? side * Math.round(Math.sin(swing * Math.PI) * 2) : 0, 0);
  if (direction === UP) hold();
  drawHero(pen, name, direction, frame);
  wear(SLOTS.hat, 0, -17);
  if (direction !== UP) hold();
}
