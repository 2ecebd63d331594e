// Makes the glossary's terms in a text open their definitions. See course/glossary.py.
// @ts-check
/** @import { App } from "./types" */
import { html, pressable, typeset } from "./dom.js";
import { say, spoken } from "./words.js";

/** @type {App | undefined} A saved file has no pages to lead to. */
let app;

/** @param {App} running */
export function leadFromTerms(running) {
  app = running;
}

/** @param {HTMLElement} beside @param {string} key */
function define(beside, key) {
  const { name, text, symbols, stop } = FROM_PYTHON.glossary[spoken()].terms[key];
  const go = (/** @type {string} */ label, /** @type {() => void} */ onclick) => html("button", { type: "button", onclick }, label);
  const card = html(
    "div", { class: "term-card", popover: "", role: "dialog", "aria-label": name, ontoggle: () => card.matches(":popover-open") || card.remove() },
    html("b", {}, name), html("p", {}, typeset(text)), symbols && html("p", { class: "hint" }, typeset(symbols)),
    app && html("div", { class: "row", onclick: () => card.hidePopover() }, go(say("in_the_course"), () => app?.go("course", { stop })), app.isWholePage && go(say("glossary"), () => app?.go("glossary"))),
  );
  const { left, bottom } = beside.getBoundingClientRect();
  beside.closest(".glass")?.append(card);
  card.showPopover();
  card.style.left = `${Math.max(8, Math.min(left, innerWidth - card.offsetWidth - 8))}px`;
  card.style.top = `${Math.min(bottom + 4, innerHeight - card.offsetHeight - 8)}px`;
}

/** @param {string} text @returns {(string | Node)[]} */
const subscripted = (text) => text.split(/\b(W_[QKVO]|d_model|d_k|M_pad)\b/).flatMap((part, place) => (place % 2 ? typeset(part) : part));

/** Each term once. What stands in quotes is the visitor's, and is left alone. @param {string} text @returns {(string | Node)[]} */
export function withTerms(text) {
  const { pattern, spellings } = FROM_PYTHON.glossary[spoken()];
  const marked = new Set();
  return text.split(new RegExp(pattern, "i")).flatMap((part, place) => {
    const key = place % 2 ? spellings[part.toLowerCase()] : undefined;
    if (!key || marked.has(key)) return place % 2 ? part : subscripted(part);
    marked.add(key);
    const term = html("dfn", { ...pressable(null, null, () => define(term, key)), "data-term": key }, part);
    return term;
  });
}
