// A faulty dictionary or map stops the start, naming the file, the place and the cause.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gameFolder, yard } from "./support/game.mjs";
import { folder, run } from "./support/tilewire.mjs";

const portal = { type: "portal", name: "gate", x: 32, y: 32, width: 16, height: 16, properties: [{ name: "map", type: "string", value: "atlantis" }] };
const shortLayer = yard();
shortLayer.layers[0].data.pop();

const FAULTS = {
  "a dictionary that is not JSON": ["network.json", '{\n  "game": {\n    "id": oops\n  }\n}', /line 3|:3:/, /invalid character/],
  "two keys of one packet with one value": ["network.json", { input: { moveTo: 40, stop: "40" } }, /input\.moveTo/, /input\.stop/, /40/],
  "two events with one id": ["network.json", { game: { id: 9, gameMapInit: 9 } }, /game\.id/, /game\.gameMapInit/, /9/],
  "an event with a reserved name": ["network.json", { game: { id: "disconnect" } }, /game\.id/, /reserve/],
  "a map that is not JSON": ["maps/yard.tmj", '{\n  "width": 8,\n  oops\n}', /line 3|:3:/, /invalid character/],
  "a layer of the wrong size": ["maps/yard.tmj", shortLayer, /layer "collision"/, /39/],
  "a portal to nowhere": ["maps/yard.tmj", yard([portal]), /object 2/, /atlantis/],
};

for (const [fault, [file, content, ...expected]] of Object.entries(FAULTS)) {
  test(`${fault} stops the start`, () => {
    const { status, stdout, stderr } = run("serve", "--listen", "127.0.0.1:0", "--data", folder(), "--game", gameFolder({ [file]: content }));
    assert.equal(status, 1);
    assert.doesNotMatch(stdout, /http:/);
    assert.ok(stderr.includes(file), `${file} is not named in: ${stderr}`);
    for (const pattern of expected) assert.match(stderr, pattern);
  });
}
