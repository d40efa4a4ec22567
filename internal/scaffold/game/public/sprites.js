// Draws entities, without any image.

const INK = "#2a2036";

// A letter is a pixel, and c takes the entity's colour.
const COLOURS = { k: INK, s: "#f7c9a0", h: "#70452f", w: "#ffffff", g: "#f2bd3f" };
const SPRITES = {
  player: "..kkkkkk.. .khhhhhhk. .khhhhhhk. .khsssshk. .kskssksk. .kssssssk. .kkcccckk. ksccccccsk .kcccccck. ..kckkck.. ..kk..kk..",
  monster: "....kkkk.... ..kkcccckk.. .kcwwccccck. kcwcccccccck kccckcckccck kccckcckccck kcccccccccck .kkkkkkkkkk.",
  sword: "........kkk .......kwck ......kwcck .....kwcck. .kk.kwcck.. .kgkwcck... ..kgcck.... ..khgk..... .khkkgk.... kgk..kk.... kk.........",
  potion: "..kkk.. ..khk.. .kccck. kcwccck kccccck kccccck .kkkkk.",
  gem: ".kkkkk. kwwccck kwcccck .kccck. ..kck.. ...k...",
  box: "kkkkkkkk kwccccck kcccccck kcckkcck kcccccck kkkkkkkk",
};

/** `colour` is this game's own field in resources.json. @param {tilewire.Client} client @param {tilewire.Entity} entity */
function looksOf({ self, resources }, { id, type, resource }) {
  if (type === "player") return { sprite: SPRITES.player, colour: id === self?.id ? "#4671b0" : "#c44d42" };
  if (type === "monster") return { sprite: SPRITES.monster, colour: resources.monsters[resource]?.colour };
  if (type !== "item") return { sprite: SPRITES.box };
  const item = resources.items[resource];
  return { sprite: item?.damage ? SPRITES.sword : item?.heal ? SPRITES.potion : SPRITES.gem, colour: item?.colour };
}

/** @param {CanvasRenderingContext2D} pen @param {string} colour @param {[x: number, y: number, width: number, height: number]} box */
export function fillBox(pen, colour, ...box) {
  pen.fillStyle = colour;
  pen.fillRect(...box);
}

/**
 * Draws an entity in a box, with its health and a player's name.
 * @param {CanvasRenderingContext2D} pen @param {tilewire.Client} client @param {tilewire.Entity} entity @param {DOMRect} box
 */
export function drawSprite(pen, client, entity, box) {
  const { type, name, health, maxHealth } = entity;
  const { sprite, colour = COLOURS.g } = looksOf(client, entity);
  /** @type {Record<string, string>} */
  const colours = { ...COLOURS, c: colour };
  const rows = sprite.split(" ");

  pen.save();
  pen.translate(box.x, box.y);
  pen.scale(box.width / 16, box.height / 16); // the box is now 16 by 16
  if (maxHealth && !health) pen.globalAlpha = 0.4;
  rows.forEach((row, y) => [...row].forEach((letter, x) => {
    if (colours[letter]) fillBox(pen, colours[letter], 8 - Math.floor(row.length / 2) + x, 14 - rows.length + y, 1, 1);
  }));
  if (health < maxHealth) {
    fillBox(pen, INK, 2, 15, 12, 1);
    fillBox(pen, "#e2502f", 2, 15, (12 * health) / maxHealth, 1);
  }
  if (type === "player") {
    Object.assign(pen, { font: "bold 4px system-ui", textAlign: "center", fillStyle: "white", strokeStyle: INK, lineJoin: "round" });
    pen.strokeText(name, 8, 1);
    pen.fillText(name, 8, 1);
  }
  pen.restore();
}
