// Tokens with their ids, and a word's merges, one in each row. See section.py.
// @ts-check
/** @import { Merges, TokenRow } from "../../ui/browser/types" */
import { html } from "../../ui/browser/dom.js";
import { rebuilt } from "../../ui/browser/prose.js";

export const tokenRow = rebuilt((/** @type {TokenRow} */ { title, labels, ids }) => html(
  "div", {},
  html("span", { class: "hint" }, title),
  html("div", { class: "token-row" }, labels.map((label, at) => html("span", {}, html("bdi", {}, label), html("small", {}, String(ids[at]))))),
));

// A token spans the columns of the characters that it was merged from.
export const merges = rebuilt((/** @type {Merges} */ { rows }) => html(
  "div", { class: "scrolls" },
  html("table", { class: "merges" }, rows.map(({ title, labels, spans, joined }) => html(
    "tr", {},
    html("th", { scope: "row" }, title),
    labels.map((label, at) => html("td", { colspan: spans[at], class: at === joined && "joined" }, label)),
  ))),
));
