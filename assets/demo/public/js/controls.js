// Mouse, touch and the keys that walk. The bars, the panels and the chat have keys of their own.
import { TILE } from "./art.js";
import { heightOf } from "./figures.js";
import { NO_WAY, toast } from "./toasts.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pilot } from "./pilot.js" */

const DIRECTIONS = new Map([["KeyW", "ArrowUp"], ["KeyD", "ArrowRight"], ["KeyS", "ArrowDown"], ["KeyA", "ArrowLeft"]].flatMap((codes, i) => codes.map((code) => [code, i])));
const DRAG_INTERVAL = 200;
const DOUBLE_CLICK = 500;

/** Calls back when a key goes down that is meant for the game. @param {(event: KeyboardEvent) => void} listener */
export function onGameKey(listener) {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const pressesButton = ["Space", "Enter", "NumpadEnter"].includes(event.code) && target.matches("button");
    if (!event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey && !pressesButton && !target.closest("input, select, dialog")) listener(event);
  });
}

/** A double click is one press, or it would undo itself, or press what the first click put in that place. Only a button of the class "repeats" counts each. */
export function ignoreDoubleClicks() {
  /** @type {string | null | undefined} */
  let pressed;
  addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    const isRepeat = button?.matches(".repeats") && button.ariaLabel === pressed;
    if (!button || event.detail < 2 || isRepeat) {
      pressed = button?.ariaLabel;
    } else {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);
}

/** Calls back when the player comes to another map. @param {tilewire.Client} client @param {() => void} listener */
function onTravel(client, listener) {
  let last = "";
  client.on("map", ({ name }) => {
    if (name !== last) listener();
    last = name;
  });
}

/** @param {tilewire.Client} client @param {Pilot} pilot */
export function listenToKeys(client, pilot) {
  /** @type {number[]} the latest last */
  let held = [];
  const hold = (/** @type {number[]} */ directions) => {
    if (directions.at(-1) !== held.at(-1)) pilot.steer(directions.at(-1));
    held = directions;
  };
  onGameKey(({ code }) => {
    const direction = DIRECTIONS.get(code);
    if (direction !== undefined) hold([...held, direction]);
    if (code === "KeyE") pilot.engage(pilot.nearest("item", "usable") ?? void toast("There is nothing near to use."));
  });
  addEventListener("keyup", ({ code }) => hold(held.filter((direction) => direction !== DIRECTIONS.get(code))));
  addEventListener("blur", () => hold([]));
  onTravel(client, () => hold([])); // The portal back is straight ahead.
  // A button that kept the focus after a click would take Space and Enter from the game.
  addEventListener("mousedown", (event) => /** @type {Element} */ (event.target).closest("button") && event.preventDefault());
}

/** @param {HTMLCanvasElement} canvas @param {tilewire.Client} client @param {Camera} camera @param {Pilot} pilot */
export function listenToPointer(canvas, client, camera, pilot) {
  /** When a drag last set a course, or Infinity if it is to set no more. */
  let walkedAt = 0;
  /** @type {{ entity?: tilewire.Entity, time: number }} the last press */
  let last = { time: 0 };

  /** What is drawn at a pointer, or within a finger's width of it. @param {PointerEvent} event */
  function entityAt(event) {
    const point = camera.tileAt(event);
    const reach = event.pointerType === "touch" ? 0.9 : 0.6;
    const hits = [...client.entities.values()].filter(({ type }) => type !== "player").map((entity) => {
      const { x, y } = client.position(entity);
      const radius = Math.max(TILE, heightOf(client, entity)) / TILE / 2;
      return { entity, miss: Math.max(Math.abs(x + 0.5 - point.x), Math.abs(y + 1 - radius - point.y)) - radius + 0.5 };
    });
    return hits.filter(({ miss }) => miss < reach).sort((a, b) => a.miss - b.miss)[0]?.entity;
  }

  /** @param {PointerEvent} event @returns {boolean} whether there is open ground at the pointer */
  function walk(event) {
    const point = camera.tileAt(event);
    const x = Math.floor(point.x);
    // A tall thing, such as a portal, is drawn above the tile that the player means.
    const y = [0, 1, 2].map((below) => Math.floor(point.y) + below).find((y) => !client.map?.isBlocked(x, y));
    walkedAt = event.timeStamp;
    if (y !== undefined) pilot.walkTo({ x, y });
    return y !== undefined;
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const entity = entityAt(event);
    const isDouble = entity === last.entity && event.timeStamp - last.time < DOUBLE_CLICK; // which would shut a door again
    last = { entity, time: event.timeStamp };
    if (entity) {
      if (!isDouble) pilot.engage(entity);
      walkedAt = Infinity; // A finger that slips must not call it off.
    } else if (!walk(event)) {
      toast(NO_WAY);
    }
  });
  onTravel(client, () => (walkedAt = Infinity));
  // An NPC's dialogue may have opened under the finger by now, and must not get the tap's click.
  canvas.addEventListener("touchend", (event) => walkedAt === Infinity && event.preventDefault());
  canvas.addEventListener("pointermove", (event) => {
    pilot.hovered = event.pointerType === "mouse" ? entityAt(event) : undefined;
    canvas.style.cursor = pilot.hovered ? "pointer" : "";
    if (event.buttons === 1 && event.timeStamp - walkedAt > DRAG_INTERVAL) walk(event);
  });
}
