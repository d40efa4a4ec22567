// Reads a watched player's packets, for the log.

import { namer } from "./names.js";

/** @import { Dictionary, Packet } from "./api.js" */
/** @typedef {{ label: string, body: unknown, size?: number, raw?: string }} Line */
/** @typedef {(packet: Packet) => Line} LineReader */

/** @param {Dictionary} dictionary @returns {LineReader} */
export function tileLines(dictionary) {
  const name = namer(dictionary);
  return ({ up, json }) => {
    const sent = JSON.parse(json);
    if (up) return { label: "input", body: { sequence: sent.sequence, [sent.action || "unreadable"]: sent.value ?? null } };
    const { kind, body } = name(sent);
    return { label: kind, body, size: new Blob([json]).size, raw: json };
  };
}

/** @type {LineReader} */
export function eventLine({ json }) {
  const { event, namespace, data, bytes } = JSON.parse(json);
  const named = Array.isArray(data) && typeof data[0] !== "object" && `${data[0]}` === event; // the label says it already
  return { label: namespace && namespace !== "/" ? `${namespace} ${event}` : event, body: named ? data.slice(1) : data, size: bytes, raw: json };
}
