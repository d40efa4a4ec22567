import { TILE } from "./art.js";
import { fade, penOf } from "./dom.js";
import { Effects } from "./effects.js";
import { drawFigure, feetOn, heightOf, isNpc } from "./figures.js";
import { Ground } from "./ground.js";
import { drawBar, drawName, drawText } from "./labels.js";
import { drawLighting } from "./lighting.js";
import { Minimap } from "./minimap.js";
import { questMark } from "./quests.js";

/** @import { Camera } from "./camera.js" */
/** @import { Patch } from "./ground.js" */
/** @import { Pilot } from "./pilot.js" */

const GLOOM = new Map([["undercroft", "#77709c"], ["grotto", "#5c94a4"]]);
const LARGEST_PICTURE = 80;

/** Draws the mirror on the canvas. */
export class Scene {
  #pen;
  #client;
  #camera;
  #pilot;
  #effects;
  /** @type {{ ground: Ground, minimap: Minimap } | undefined} */
  #stage;

  /** @param {HTMLCanvasElement} canvas @param {tilewire.Client} client @param {Camera} camera @param {Pilot} pilot */
  constructor(canvas, client, camera, pilot) {
    this.#pen = penOf(canvas);
    this.#client = client;
    this.#camera = camera;
    this.#pilot = pilot;
    this.#effects = new Effects(client);
    client.on("map", (map) => {
      const ground = new Ground(map);
      this.#stage = { ground, minimap: new Minimap(ground) };
      fade(canvas, [0, 1], 400);
    });
  }

  /** @param {number} now */
  draw(now) {
    const [pen, camera, { self }] = [this.#pen, this.#camera, this.#client];
    if (!self || !this.#stage) return;
    const { ground, minimap } = this.#stage;
    const patches = ground.around(self);
    camera.follow(this.#client.position(self, now), ground.map);
    pen.setTransform(camera.zoom, 0, 0, camera.zoom, -Math.round(camera.left * camera.zoom), -Math.round(camera.top * camera.zoom));
    pen.imageSmoothingEnabled = false;

    pen.clearRect(camera.left, camera.top, camera.width, camera.height); // A tileset that is missing leaves holes.
    for (const { picture, left, top } of patches) pen.drawImage(picture, left, top);
    for (const [tile, x, y] of patches.flatMap((patch) => patch.animated)) if (camera.sees(x, y, TILE)) ground.tiles.draw(pen, tile, x, y, now);
    this.#drawAim(self, now);
    this.#drawStanding(ground, patches, self, now);
    this.#drawLight(ground, patches, now);
    for (const entity of this.#client.entities.values()) this.#drawLabel(entity, now);
    this.#effects.draw(pen, now);
    minimap.draw(this.#client, self, patches);
  }

  /** @param {tilewire.Entity} entity @param {number} now */
  #feetOf(entity, now) {
    const { x, y } = feetOn(this.#client.position(entity, now));
    return { x: this.#camera.snap(x), y: this.#camera.snap(y) };
  }

  /** Marks the corners of the tile that the player is heading for. @param {tilewire.Entity} self @param {number} now */
  #drawAim({ destination }, now) {
    const { goal, isSteered } = this.#pilot;
    const tile = goal ? this.#client.position(goal, now) : !isSteered && destination && { x: destination[0], y: destination[1] };
    if (!tile) return;
    const pen = this.#pen;
    pen.save();
    Object.assign(pen, { strokeStyle: goal?.type === "monster" ? "#ff5a4d" : "#fffaf0", lineWidth: 1, lineJoin: "miter", lineDashOffset: 4 });
    pen.setLineDash([8, 7]);
    pen.strokeRect(tile.x * TILE + 0.5, tile.y * TILE + 0.5, TILE - 1, TILE - 1);
    pen.restore();
  }

  /** Draws decorations and entities from back to front. @param {Ground} ground @param {Patch[]} patches @param {tilewire.Entity} self @param {number} now */
  #drawStanding({ tiles }, patches, self, now) {
    const pen = this.#pen;
    const own = this.#feetOf(self, now);
    /** @type {{ x: number, y: number, depth: number, draw: () => void }[]} */
    const standing = [];
    for (const [tile, x, y] of patches.flatMap((patch) => patch.decorations)) {
      if (!this.#camera.sees(x, y, LARGEST_PICTURE)) continue;
      const { tilewidth, tileheight } = tiles.describe(tile).tileset;
      const hidesSelf = Math.abs(x + tilewidth / 2 - own.x) < tilewidth / 2 - 12 && own.y < y - TILE && own.y > y - tileheight + TILE;
      standing.push({ x, y, depth: y - 3, draw() {
        pen.globalAlpha = hidesSelf ? 0.55 : 1;
        tiles.draw(pen, tile, 0, 0, now);
      } });
    }
    for (const entity of this.#client.entities.values()) {
      const { x, y } = this.#feetOf(entity, now);
      if (entity.type === "usable") standing.push({ x, y, depth: y - 1, draw: () => tiles.draw(pen, entity.resource + entity.state, -TILE / 2, 2, now) });
      else standing.push({ x, y, depth: entity.type === "item" ? y - 1 : y, draw: () => drawFigure(pen, this.#client, entity, this.#effects.poseOf(entity, now)) });
    }
    for (const { x, y, draw } of standing.sort((a, b) => a.depth - b.depth)) {
      pen.save();
      pen.translate(x, y);
      draw();
      pen.restore();
    }
  }

  /** @param {Ground} ground @param {Patch[]} patches @param {number} now */
  #drawLight({ map, tiles }, patches, now) {
    const gloom = GLOOM.get(map.name);
    if (!gloom) return;
    const fires = patches.flatMap((patch) => [...patch.animated, ...patch.decorations]).flatMap(([tile, x, y]) => {
      const { tileset, light } = tiles.describe(tile);
      return light ? { x: x + tileset.tilewidth / 2, y: y - 6, radius: 52 + Math.sin(now / 140 + x) * 2, colour: light } : [];
    });
    const players = [...this.#client.entities.values()].filter(({ type }) => type === "player");
    const lanterns = players.map((player) => ({ ...this.#feetOf(player, now), radius: 84, colour: "#a89870" }));
    drawLighting(this.#pen, this.#camera, gloom, [...fires, ...lanterns]);
  }

  /** @param {tilewire.Entity} entity @param {number} now */
  #drawLabel(entity, now) {
    const { type, health, maxHealth, resource } = entity;
    const { self, resources } = this.#client;
    const feet = this.#feetOf(entity, now);
    const noticed = entity === this.#pilot.goal || entity === this.#pilot.hovered;
    let y = feet.y - heightOf(this.#client, entity) - 2;
    if (maxHealth && (health < maxHealth || noticed)) {
      drawBar(this.#pen, health / maxHealth, feet.x, y, type === "player" ? "#7ddc6a" : "#f2554a");
      y -= 4;
    }
    if (type === "player") {
      drawName(this.#pen, entity.name, feet.x, y - 1, entity === self ? "#ffd666" : "#fffaf0");
    } else if (isNpc(entity)) {
      drawName(this.#pen, entity.name, feet.x, y - 1, "#a8f0c4");
      drawText(this.#pen, questMark(this.#client, entity.name), feet.x, y - 7 + Math.sin(now / 250), "#ffd666", 10);
    } else if (noticed && type !== "usable") {
      drawText(this.#pen, (type === "item" ? resources.items : resources.monsters)[resource]?.name ?? "", feet.x, y - 1, "#fffaf0", 4);
    }
  }
}
