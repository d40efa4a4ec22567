// The three ways to play the demo. Each can do all that the others can, so one test serves for all.
import assert from "node:assert/strict";
import { PHONE, Tab, openWindow } from "./browser.mjs";
import { until } from "./wait.mjs";

/** Runs in each page before its scripts. */
function prepare(token) {
  if (token && location.protocol === "http:") sessionStorage.setItem("tilewire.token", token);

  // With no GPU, drawing 60 frames a second would take most of the tests' time. A test that waits for a frame brings it on.
  const waiting = [];
  let timer;
  globalThis.requestAnimationFrame = (draw) => {
    clearTimeout(timer);
    timer = setTimeout(() => waiting.splice(0).forEach((draw) => draw(performance.now())), waiting.push(draw) > 1 ? 20 : 300);
  };

  // A test taps faster than any person, and Chromium would count double taps.
  addEventListener("click", (event) => event.pointerType === "touch" && Object.defineProperty(event, "detail", { value: 1 }), true);

  // Whatever a test touches, all that is shown must be big enough for a finger. Names in the chat are running text.
  addEventListener("touchstart", () => {
    const controls = [...document.querySelectorAll(":is(button, select, input):not(#log *, [type=checkbox])")].filter((control) => control.checkVisibility());
    const small = controls.find(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44);
    if (small) throw new Error(`${small.offsetWidth} by ${small.offsetHeight} is too small to touch: ${small.outerHTML}`);
  });
}

/** A player in a window of its own. */
class Player {
  /** Opens a window, and no page of the game yet. */
  static async arrive(t, browser, server, name, token) {
    const context = await openWindow(t, browser, { reducedMotion: "reduce", ...this.window });
    await context.addInitScript(prepare, token);
    const page = await context.newPage();
    return Object.assign(new this(), { tab: Object.assign(new Tab(), { page }), page, server, name });
  }

  /** Joins, or with a token logs in. */
  static async join(t, browser, server, name, token) {
    const player = await this.arrive(t, browser, server, name, token);
    await player.page.goto(`${server.url}/?${new URLSearchParams({ name })}`);
    await player.until(({ token }) => token);
    return player;
  }

  until(condition) {
    return this.tab.until(condition);
  }

  /** Calls the admin API on the character. */
  async administer(method, path, body) {
    const api = new URL("/v1/characters", await until(() => this.server.adminUrl));
    const { characters: [{ character }] } = await (await fetch(`${api}?${new URLSearchParams({ name: this.name })}`)).json();
    const answer = await fetch(`${api}/${character}${path}`, { method, body: JSON.stringify(body) });
    assert.ok(answer.ok, await answer.text());
  }

  command(name, value) {
    return this.administer("POST", "/commands", { name, value });
  }

  async teleport(map, x, y) {
    await this.command("move", { map, x, y });
    await this.until((state) => state.map === map && state.self.x === x && state.self.y === y);
  }

  /** Waits for a text, or a pattern, within the element that a selector names. */
  sees(selector, text) {
    return this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  /** Waits until nothing that a selector names is shown. */
  seesNo(selector) {
    return this.page.locator(selector).first().waitFor({ state: "hidden" });
  }

  /** The colours that are drawn on a tile, as `#rrggbb`, or with no tile on the whole canvas. A hole is "none". */
  async colours(tile) {
    if (tile) await this.tab.pointAt(tile); // which waits for the picture to rest
    return this.page.evaluate(async (tile) => {
      await new Promise(requestAnimationFrame);
      const [canvas, { left, top, zoom }] = [document.querySelector("#view"), globalThis.demo.camera];
      const area = tile ? [tile.x * 16 - left, tile.y * 16 - top, 16, 16].map((length) => length * zoom) : [0, 0, canvas.width, canvas.height];
      const pixels = new Set(new Uint32Array(canvas.getContext("2d").getImageData(...area).data.buffer));
      const hex = (pixel) => [0, 8, 16].map((shift) => ((pixel >> shift) & 255).toString(16).padStart(2, "0")).join("");
      return [...pixels].map((pixel) => (pixel >>> 24 < 255 ? "none" : `#${hex(pixel)}`));
    }, tile);
  }

  /** Waits until a colour is drawn on a tile. */
  seesColour(tile, colour) {
    return until(Object.assign(async () => (await this.colours(tile)).includes(colour), { toString: () => `${colour} at ${tile.x},${tile.y}` }));
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true }).first();
  }

  /** Presses buttons that each give way to the next, such as the answers to an NPC. Two nodes may have an answer of the same text. */
  async pressAll(...names) {
    let pressed;
    for (const name of names) {
      await pressed?.waitForElementState("hidden");
      pressed = await this.button(name).elementHandle();
      await this.press(name);
    }
  }
}

export class Mouse extends Player {
  touch(control) {
    return control.click();
  }

  /** Walks to a tile, or uses what is on it. */
  reach(tile) {
    return this.tab.click(tile);
  }

  use(tile) {
    return this.reach(tile);
  }

  press(name) {
    return this.touch(this.button(name));
  }

  open(panel) {
    return this.press(panel);
  }

  close() {
    return this.press("Close");
  }

  accept() {
    return this.press("Accept");
  }

  async type(label, text) {
    await this.touch(this.page.getByRole("textbox", { name: label }));
    await this.page.keyboard.insertText(text);
  }

  async say(channel, text) {
    await this.page.getByLabel("Channel").selectOption({ label: channel });
    await this.type("Chat", text);
    await this.page.keyboard.press("Enter");
  }
}

export class Touch extends Mouse {
  static window = PHONE;

  touch(control) {
    return control.tap();
  }

  reach(tile) {
    return this.tab.tap(tile);
  }
}

export class Keys extends Player {
  /** Takes one step, to a tile beside the player. */
  async reach({ x, y }) {
    const { self } = await this.tab.state();
    await this.page.keyboard.press(x < self.x ? "a" : x > self.x ? "d" : y < self.y ? "w" : "s");
  }

  use() {
    return this.page.keyboard.press("e");
  }

  async press(name) {
    await this.tab.arrowTo(this.button(name));
    await this.page.keyboard.press("Enter");
  }

  /** Presses the key that a button shows. */
  async open(button) {
    await this.page.keyboard.press((await this.button(button).locator("kbd").innerText()).toLowerCase());
  }

  close() {
    return this.page.keyboard.press("Escape");
  }

  accept() {
    return this.open("Accept");
  }

  async type(label, text) {
    await this.tab.arrowTo(this.page.getByRole("textbox", { name: label }));
    await this.page.keyboard.insertText(text);
  }

  async say(channel, text) {
    const { keyboard } = this.page;
    await keyboard.press("Enter");
    await until(async () => (await this.page.locator("#chat-channel :checked").textContent()) === channel || keyboard.press("ArrowDown"));
    await keyboard.insertText(text);
    await keyboard.press("Enter");
  }
}
