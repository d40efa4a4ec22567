// A small game for tests, and dictionaries to play it with.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, folder } from "./tilewire.mjs";

export const SPAWN = { x: 1, y: 1 };
export const WALL = { x: 3, y: 1 };
export const WALLED_IN = { x: 6, y: 1 };

const YARD = [
  "########",
  "#..#.#.#",
  "#....###",
  "#......#",
  "########",
];

/** A Tiled map with one spawn tile and the given objects. */
export function yard(objects = []) {
  const [width, height] = [YARD[0].length, YARD.length];
  const spawn = { type: "spawn", x: SPAWN.x * 16, y: SPAWN.y * 16, width: 16, height: 16 };
  return {
    type: "map", orientation: "orthogonal", width, height, tilewidth: 16, tileheight: 16,
    tilesets: [{ firstgid: 1, name: "plain", tilewidth: 16, tileheight: 16, tilecount: 4, columns: 4 }],
    layers: [
      { type: "tilelayer", name: "collision", width, height, data: [...YARD.join("")].map((tile) => Number(tile === "#")) },
      { type: "objectgroup", name: "objects", objects: [spawn, ...objects].map((object, i) => ({ id: i + 1, ...object })) },
    ],
  };
}

export const RESOURCES = { items: { 1: { name: "Épée", slot: 1, damage: 3 } } };

export const gameFolder = (files = {}) => folder({ "maps/yard.tmj": yard(), "resources.json": RESOURCES, ...files });

export const defaultDictionary = JSON.parse(readFileSync(join(ROOT, "network.json"), "utf8"));

/** Every value differs from its default, every other one is a string, and the exports are reversed. */
export const otherDictionary = Object.fromEntries(
  Object.entries(defaultDictionary).filter(([name]) => name !== "__comment").map(([name, section], place) => {
    if (name === "entity") return [name, { exports: section.exports.toReversed() }];
    return [name, Object.fromEntries(Object.keys(section).map((key, i) => [key, i % 2 ? `${key}·${place}` : 100 * place + 99 - i]))];
  }),
);

/** The server's flags for each dictionary, by a name for it. */
export const dictionaries = () => ({
  "the default dictionary": { dictionary: defaultDictionary, flags: {} },
  "a dictionary whose every value differs": {
    dictionary: otherDictionary,
    // Its keys are not ASCII, so a 1.x client that polls needs latin1.
    flags: { network: join(folder({ "other.json": otherDictionary }), "other.json"), latin1: true },
  },
});
