// What the panels share. Text only ever enters the page as text; the CSP forbids the rest.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within @returns {T}
 */
export const find = (selector, within = document) => /** @type {T} */ (within.querySelector(selector));

/** @param {string} id of a template */
export function instantiate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(`template#${id}`));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/** Leaves alone a text that is the same, so that it stays selected. @param {ParentNode} within @param {Record<string, string | number>} texts by selector */
export function fill(within, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const element = find(selector, within);
    if (element.textContent !== `${text}`) element.textContent = `${text}`;
  }
}

/**
 * Returns the function to call after a change that may move, remove, hide or disable what has the focus.
 * That gets it back or else its panel's heading does, so a keyboard never starts again from the top of the page.
 */
export function holdFocus() {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const heading = focused.closest("section")?.querySelector("h2");
  return () => {
    const now = /** @type {HTMLElement} */ (document.activeElement);
    const movedOn = now !== focused && now !== document.body && now.checkVisibility();
    if (!heading || movedOn) return;
    const usable = focused.checkVisibility() && !focused.matches(":disabled");
    (usable ? focused : Object.assign(heading, { tabIndex: -1 })).focus({ preventScroll: true });
  };
}

/**
 * Makes a list show some items. An item keeps its element, so no refresh takes a button from under a click.
 * @template T
 * @param {HTMLElement} list @param {string} template @param {T[]} items
 * @param {(item: T) => string} keyOf @param {(element: HTMLElement, item: T) => void} update
 */
export function showList(list, template, items, keyOf, update) {
  const restoreFocus = holdFocus();
  const keys = new Set(items.map(keyOf));
  const elements = new Map([...list.children].map((child) => [child.getAttribute("data-key") ?? "", /** @type {HTMLElement} */ (child)]));
  for (const [key, element] of elements) if (!keys.has(key)) element.remove();
  items.forEach((item, i) => {
    const element = elements.get(keyOf(item)) ?? instantiate(template);
    element.dataset.key = keyOf(item);
    if (list.children[i] !== element) list.insertBefore(element, list.children[i] ?? null);
    update(element, item);
  });
  restoreFocus();
}

/** @param {HTMLInputElement} field @param {() => void} action */
export function onEnter(field, action) {
  field.onkeydown = ({ key, isComposing }) => void (key === "Enter" && !isComposing && action());
}

/** @param {string} selector of a list @param {string[][]} pairs of a name and a value */
export function showPairs(selector, pairs) {
  showList(find(selector), "pair", [...pairs.entries()], ([i]) => `${i}`, (row, [, [name, value]]) => {
    fill(row, { ".name": name, ".value": value });
    row.title = `${name}: ${value}`;
  });
}

/** Clears a canvas, and gives it the screen's resolution. @param {HTMLCanvasElement} canvas */
export function freshPen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  return { pen, width, height };
}

const theme = getComputedStyle(document.documentElement);

/** @param {string} name of a variable in the style sheet */
export const colour = (name) => theme.getPropertyValue(`--${name}`);

/** @typedef {{ question: string, effect: string, verb: string }} Question */

/** Asks in a dialog. @param {Question} words @returns {Promise<boolean>} */
export function confirmed({ question, effect, verb }) {
  const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));
  const restoreFocus = holdFocus();
  fill(dialog, { h2: question, p: effect, ".danger": verb });
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.open) return; // this is the late event of the question before
      restoreFocus();
      resolve(Boolean(dialog.returnValue));
    };
  });
}

/** Asks before an action, and tells in the page's header if that fails. @param {Question} words @param {() => Promise<void>} action */
export async function confirmThen(words, action) {
  fill(document, { "#notice": "" });
  if (await confirmed(words)) await action().catch((error) => fill(document, { "#notice": `${words.verb} failed: ${error.message}` }));
}
