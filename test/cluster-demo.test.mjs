// The demo on three nodes, played in Chromium.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Tab, launchChromium, openWindow } from "./support/browser.mjs";
import { startCluster } from "./support/cluster.mjs";
import { startPostgres } from "./support/services.mjs";
import { ROOT } from "./support/tilewire.mjs";

const CHEST = { x: 24, y: 21 };
const PORTAL = { x: 28, y: 20 };
const SQUARE = { x: 22, y: 22 };

test("two tabs on two nodes play on, with their items, when a third that ran their room is killed", async (t) => {
  const [postgres, browser] = await Promise.all([startPostgres(), launchChromium()]);
  const cluster = await startCluster(t, postgres, 3, { game: join(ROOT, "assets/demo") });
  const context = await openWindow(t, browser);
  t.after(() => Promise.all([browser.close(), postgres.stop()]));

  const first = await Tab.open(context, cluster.nodes[0].url, "Cy");
  const { node, others } = await cluster.owner((await first.state()).map);
  await first.page.close(); // its character keeps the room open
  const [bo, ada] = [await Tab.open(context, others[0].url, "Bo"), await Tab.open(context, others[1].url, "Ada")];
  await ada.click(CHEST);
  await ada.until(({ bag }) => bag.Sword);

  await node.stop("SIGKILL");
  await ada.insist(() => ada.click(SQUARE), ({ self }) => self.x === SQUARE.x && self.y === SQUARE.y);
  await bo.until(({ entities }) => entities.some(({ name, x, y }) => name === "Ada" && x === SQUARE.x && y === SQUARE.y));

  await ada.click(PORTAL);
  const { bag } = await ada.until(({ map, bag }) => map === "greenwood" && bag.Sword);
  assert.deepEqual(bag, { Sword: 1, Potion: 3 });
});
