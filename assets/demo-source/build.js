// Draws the demo's art and maps into ../demo, or into the folder given: node assets/demo-source/build.js
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { maps } from "./maps.js";
import { favicon, heroes, icons, monsters } from "./sprites.js";
import { tilesets } from "./tileset.js";

const folder = process.argv[2] ?? join(import.meta.dirname, "../demo");

/** @param {string} name @param {string | Buffer} content */
function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** A line for each layer, object and tile keeps diffs small. @param {object} value */
const json = (value) => `${JSON.stringify(value).replaceAll('{"id":', '\n{"id":')}\n`;

for (const [name, plan] of Object.entries(maps)) write(`maps/${name}.tmj`, json(plan));
for (const tileset of tilesets) {
  write(`tilesets/${tileset.name}.tsj`, json(tileset));
  write(`tilesets/${tileset.name}.png`, tileset.image().png());
}
for (const [name, picture] of Object.entries({ heroes, monsters, icons, favicon })) write(`public/art/${name}.png`, picture.png());
// The server keeps the properties of tiles to itself.
write("public/art/lights.json", json(Object.fromEntries(tilesets.map(({ name, lights }) => [name, lights]))));
