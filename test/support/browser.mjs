// Plays the demo in Chromium, as a person would. The page's `demo` global is only ever read.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE, until } from "./wait.mjs";

const TILE = 16;
const RETRY_AFTER = 1500;

const NEEDLESS_FEATURES = [
  // Each new window would spend most of a second on pages for its address bar.
  "WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
  // Chromium heeds only the last list that it is given, so these repeat Playwright's.
  "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView", "ThirdPartyStoragePartitioning",
];

export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

export function launchChromium(args = []) {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "chromium is missing: put it on PATH, or name it in $CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", `--disable-features=${NEEDLESS_FEATURES}`, ...args] });
}

/** A window that closes when the test `t` ends, and fails it if a page threw. */
export async function openWindow(t, browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 800, height: 560 }, ...options });
  const errors = [];
  context.setDefaultTimeout(PATIENCE);
  context.on("weberror", (error) => errors.push(error.error()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context;
}

export class Tab {
  static async open(context, url, name = "") {
    const tab = new Tab();
    tab.page = await context.newPage();
    await tab.page.goto(`${url}/?${new URLSearchParams({ name })}`);
    await tab.until(({ token }) => token);
    return tab;
  }

  /** What the page knows now; nothing until it has joined and drawn a frame. */
  state() {
    return this.page.evaluate(() => {
      const { client, camera } = globalThis.demo ?? {};
      if (!client?.self || !camera.width) return undefined;
      const { items, medals } = client.resources;
      return {
        token: client.token,
        map: client.map.name,
        self: client.self,
        entities: [...client.entities.values()],
        bag: Object.fromEntries([...client.inventory.values()].map(({ item, count }) => [items[item].name, count])),
        worn: [...client.equipment.values()].map((item) => items[item].name),
        medals: [...client.medals].map((medal) => medals[medal].name),
        gold: client.balances.get("gold") ?? 0,
      };
    });
  }

  /** Returns the first state that meets a condition. */
  until(condition) {
    const check = async () => {
      const state = await this.state();
      return state && condition(state) && state;
    };
    return until(Object.assign(check, { toString: () => `${condition}` }));
  }

  /** Like `until`, but repeats an action, for when a wandering monster may foil it. */
  async insist(action, condition) {
    let due = 0;
    const check = async () => {
      const state = await this.state();
      if (state && (await condition(state))) return state;
      if (Date.now() < due) return undefined;
      await action();
      due = Date.now() + RETRY_AFTER;
    };
    return until(Object.assign(check, { toString: () => `${condition}` }));
  }

  untilAt({ x, y }) {
    return this.until(({ self }) => self.x === x && self.y === y && !self.destination);
  }

  /** Where a tile is in the window, once the player and the camera have come to rest. */
  async pointAt(tile) {
    await this.page.waitForFunction(() => {
      const { client } = globalThis.demo;
      const drawn = client.position(client.self);
      return !client.self.destination && drawn.x === client.self.x && drawn.y === client.self.y;
    });
    return this.page.evaluate(async ([{ x, y }, size]) => {
      await new Promise(requestAnimationFrame);
      const { left, top, zoom } = globalThis.demo.camera;
      return [(x + 0.5) * size - left, (y + 0.5) * size - top].map((length) => (length * zoom) / devicePixelRatio);
    }, [tile, TILE]);
  }

  async click(tile) {
    await this.page.mouse.click(...(await this.pointAt(tile)));
  }

  async tap(tile) {
    await this.page.touchscreen.tap(...(await this.pointAt(tile)));
  }

  /** Moves the focus to a control of the open panel with the arrow keys alone. */
  async arrowTo(control) {
    await control.waitFor();
    await until(async () => {
      const key = await control.evaluate((goal) => {
        if (goal === document.activeElement) return "";
        const [from, to] = [document.activeElement, goal].map((element) => element.getBoundingClientRect());
        if (to.bottom <= from.top) return "ArrowUp";
        return to.top >= from.bottom || document.activeElement.contains(goal) ? "ArrowDown" : to.left < from.left ? "ArrowLeft" : "ArrowRight";
      });
      if (key) await this.page.keyboard.press(key);
      return !key;
    });
  }
}
