// One readable thing beside a step's picture: a few tokens with their numbers. See reading.py for its data.
// @ts-check
/** @import { Reading, ReadingEntry, Send } from "../../ui/browser/types" */
import { button, html } from "../../ui/browser/dom.js";
import { precise, printed } from "../../ui/browser/numbers.js";

/** @param {Reading} data @param {Send} send */
export function reading({ text, entries }, send) {
  const entry = (/** @type {ReadingEntry} */ { label, value, action, picked }, /** @type {number} */ at) => button(
    `finding-${at}`, [html("bdi", {}, label), value !== null && html("small", {}, Math.abs(value) < 0.005 ? precise(value) : printed(value))], () => send(action),
    { "aria-pressed": String(picked), style: `--share: ${100 * Math.max(value ?? 0, 0)}%` },
  );
  return html("div", { class: "reading chips row" }, html("span", {}, text), entries.map(entry));
}
