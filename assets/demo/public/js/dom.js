/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * A string among the children becomes text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} text @param {() => void} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const button = (text, onclick, properties) => element("button", { type: "button", onclick, ...properties }, text);

/** Gives an element new children, but leaves those that look the same, so that no click on them is lost. @param {string} id @param {Element[]} children */
export function fill(id, children) {
  const parent = byId(id);
  const old = [...parent.children];
  old.forEach((child, i) => child.isEqualNode(children[i] ?? null) || child.replaceWith(...children.slice(i, i + 1)));
  parent.append(...children.slice(old.length));
}

/** Like `fill`, with a remark in place of nothing. @param {string} id @param {Element[]} children @param {string} remark */
export const fillOrSay = (id, children, remark) => fill(id, children.length > 0 ? children : [element("p", { className: "faint" }, remark)]);

/** A player's text, isolated so that right-to-left letters cannot rearrange what is around it. @param {string} text */
export const isolated = (text) => element("bdi", {}, text);

/** @param {number} index in art/icons.png */
export function icon(index) {
  const made = element("i", { className: "icon" });
  made.style.setProperty("--icon", `${index}`);
  return made;
}

/** @param {HTMLElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (canvas).getContext("2d"));

/** Passes through opacities: in jumps, for a player who has asked for less motion. @param {HTMLElement} target @param {number[]} opacity @param {number} duration */
export function fade(target, opacity, duration) {
  const easing = matchMedia("(prefers-reduced-motion: reduce)").matches ? "step-start" : "linear";
  target.animate({ opacity, easing }, duration);
}
