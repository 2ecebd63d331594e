// A row of tokens, one of which is picked. Tokens are told apart by position, never by label.
// @ts-check
/** @import { Chips } from "./types" */
import { button, html } from "./dom.js";

/** @param {Omit<Chips, "kind" | "key"> & { dimAfter?: number }} block @param {(position: number) => void} onPick @param {Node[]} extras */
export function chips({ title, labels, position, dimAfter = labels.length }, onPick, ...extras) {
  const chip = (/** @type {string} */ label, /** @type {number} */ at) =>
    button(`chip-${at}`, label, () => onPick(at), { "aria-pressed": String(at === position), class: at > dimAfter ? "dim" : null });
  return html("div", { class: "chips row", role: "group", "aria-label": title }, html("span", { class: "hint" }, title), labels.map(chip), extras);
}
