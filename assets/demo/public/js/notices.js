// What is wrong with the page itself. Unlike a toast, a notice stays until its cause is gone.
import { element, fill } from "./dom.js";

/** @type {Map<string, string>} by topic */
const notices = new Map();

/** Replaces what is said on a topic. @param {"server" | "pictures"} topic @param {string} text which is empty when all is well */
export function setNotice(topic, text) {
  if (text) notices.set(topic, text);
  else notices.delete(topic);
  fill("notices", [...notices].map(([className, words]) => element("p", { className: `panel ${className}` }, words)));
}
