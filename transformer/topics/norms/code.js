// A few lines of Python, under a title.
// @ts-check
import { html } from "../../ui/browser/dom.js";

/** @param {import("../../ui/browser/types").CodeListing} block */
export function code({ title, lines }) {
  const written = lines.map((line) => html("span", { class: line.startsWith("#") && "comment" }, `${line}\n`));
  return html("div", { class: "listing" }, html("b", {}, title), html("pre", { tabindex: 0 }, written));
}
