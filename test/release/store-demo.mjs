// Stores what a player of a release's demo had saved: node test/release/store-demo.mjs NAME PROGRAM
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join as joinPath, resolve } from "node:path";
import { serve } from "../support/tilewire.mjs";
import { until } from "../support/wait.mjs";
import { join } from "./play.mjs";
import { release } from "./releases.mjs";

const [SWORD, COIN] = [1, 3];

const [name, program] = process.argv.slice(2);
if (!/^v\d/.test(name) || !program) throw new Error("usage: node test/release/store-demo.mjs v1.2.3 ITS-TILEWIRE-PROGRAM");
const stored = joinPath(import.meta.dirname, "demo", name);
mkdirSync(stored); // fails if it is there: a stored release never changes

const server = await serve({}, { binary: resolve(program) });
const { client, at, all, walkTo } = await join(release(name), { url: server.url, name: "Ada" });
const slotOf = (item) => [...client.inventory].find(([, stack]) => stack.item === item)?.[0];

// She empties the village's two chests, wears the sword, kills a slime, and drops a coin on the south road.
for (const [x, y, item] of [[24, 21, SWORD], [40, 15, COIN]]) {
  await walkTo(x, y + 1);
  client.use(at("usable", x, y).id);
  await until(() => slotOf(item));
}
client.equip(slotOf(SWORD));
await walkTo(27, 27);
const casting = setInterval(() => client.ability(1, all("monster").filter(({ x }) => x < 33).sort((a, b) => a.health - b.health)[0].id), 500);
await until(() => client.medals.size > 0);
clearInterval(casting);
await walkTo(22, 29);
client.drop(slotOf(COIN), 1);
await until(() => at("item", 22, 29));
await walkTo(23, 27);

const { items, medals } = client.resources;
const player = {
  token: client.token,
  gold: client.balances.get("gold"),
  has: {
    name: client.self.name, map: client.map.name, x: client.self.x, y: client.self.y,
    bag: Object.fromEntries([...client.inventory.values()].map(({ item, count }) => [items[item].name, count])),
    worn: [...client.equipment.values()].map((item) => items[item].name),
    medals: [...client.medals].map((medal) => medals[medal].name),
  },
};
await server.stop();
client.close();
cpSync(server.data, joinPath(stored, "sqlite"), { recursive: true, filter: (file) => !file.endsWith(".lock") });
writeFileSync(joinPath(stored, "player.json"), `${JSON.stringify(player, null, 2)}\n`);
