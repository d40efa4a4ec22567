// Reads a watched player's packets, for the log.

import { namer } from "./names.js";

/** @import { Dictionary, Packet } from "./api.js" */
/** @typedef {{ label: string, body: unknown, size?: number, raw?: string }} Line */
/** @typedef {(packet: Packet) => Line} LineReader */

/** @param {Dictionary} dictionary @returns {LineReader} */
export function tileLines(dictionary) {
  const name = namer(dictionary);
  return ({ up, json, packed }) => {
    const sent = JSON.parse(json);
    if (up) return { label: "input", body: { sequence: sent.sequence, [sent.action || "unreadable"]: sent.value ?? null } };
    const { kind, body } = name(sent);
    const raw = packed ?? json;
    return { label: packed ? `${kind}, packed` : kind, body, size: new Blob([raw]).size, raw };
  };
}

/** @type {LineReader} */
export function eventLine({ json }) {
  const { event, namespace, data, bytes, packed } = JSON.parse(json);
  const named = Array.isArray(data) && typeof data[0] !== "object" && `${data[0]}` === event; // the label says it already
  const label = namespace && namespace !== "/" ? `${namespace} ${event}` : event;
  return { label: packed ? `${label}, packed` : label, body: named ? data.slice(1) : data, size: bytes, raw: json };
}
