// The demo's maps and art, and the program that draws them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { ROOT, folder } from "./support/tilewire.mjs";

const DEMO = join(ROOT, "assets/demo");
const PNG_PIXELS_START = 41;

/** A file's content, inflated, since versions of zlib may compress differently. */
function read(path) {
  const bytes = readFileSync(path);
  if (path.endsWith(".png")) return inflateSync(bytes.subarray(PNG_PIXELS_START)).toString("hex");
  return JSON.parse(bytes, (key, value) => (key === "data" ? new Uint32Array(Uint8Array.from(inflateSync(Buffer.from(value, "base64"))).buffer) : value));
}

test("the demo holds what its source draws", () => {
  const built = folder();
  execFileSync(process.execPath, [join(ROOT, "assets/demo-source/build.js"), built]);
  const files = readdirSync(built, { recursive: true }).filter((name) => name.includes("."));
  assert.ok(files.includes(join("maps", "brookvale.tmj")));
  const stale = files.filter((name) => JSON.stringify(read(join(built, name))) !== JSON.stringify(read(join(DEMO, name))));
  assert.deepEqual(stale, [], "run: node assets/demo-source/build.js");
});

for (const name of readdirSync(join(DEMO, "maps"))) {
  test(`a player can walk to everything in ${name}`, () => {
    const { width, layers } = read(join(DEMO, "maps", name));
    const walls = layers.find((layer) => layer.name === "collision").data;
    const objects = layers.find((layer) => layer.objects).objects.filter((object) => object.type);
    const middle = (object) => Math.floor((object.y + (object.gid ? -1 : object.height / 2)) / 16) * width + Math.floor((object.x + object.width / 2) / 16);
    const reached = new Set([middle(objects.find((object) => object.type === "spawn"))]);
    for (const tile of reached) for (const step of [-width, 1, width, -1]) if (walls[tile + step] === 0) reached.add(tile + step);
    assert.deepEqual(objects.filter((object) => !reached.has(middle(object))), []);
  });
}
