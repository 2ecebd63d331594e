// Blocks of words: text, tables, links and the navigation.
// @ts-check
/** @import { App, Block, Changes, Drawn } from "./types" */
import { html } from "./dom.js";

/**
 * A block that is built anew whenever its data changes.
 * @param {(block: Block, app: App) => Node} build @returns {(app: App) => Drawn}
 */
const rebuilt = (build) => (app) => {
  const element = html("div");
  let shown = "";
  return {
    element,
    update(block) {
      if (shown !== (shown = JSON.stringify(block))) element.replaceChildren(build(block, app));
    },
  };
};

/** Its address is brought up to date just before it can be used, so it also opens in a new tab.
 * @param {App} app @param {string} page @param {Changes | undefined} values @param {object} attributes @param {string} label */
function pageLink(app, page, values, attributes, label) {
  const aim = () => { link.href = app.href(page, values); };
  const link = html("a", {
    ...attributes, href: app.href(page, values), onpointerdown: aim, onfocus: aim,
    onclick(/** @type {MouseEvent} */ event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (!link.hasAttribute("aria-current")) app.go(page, values);
    },
  }, label);
  return link;
}

/** @param {App} app @param {{ text: string, hint?: string, page?: string, values?: Changes }} piece */
function outputPiece(app, { text, hint, page, values }) {
  if (!hint) return text;
  if (!page) return html("mark", { title: hint }, text);
  const word = text.trimStart();
  return [text.slice(0, text.length - word.length), pageLink(app, page, values, { class: "unsure", title: hint }, word)];
}

/** @param {string} tag @param {string[]} cells @param {boolean} [marked] */
const tableRow = (tag, cells, marked) => html("tr", { class: marked && "marked" }, cells.map((cell) => html(tag, {}, cell)));

export const PROSE = {
  text: rebuilt(({ text, style }) => html("p", { class: `text ${style}`, role: style === "problem" && "alert" }, text)),
  heading: rebuilt(({ text }) => html("h2", {}, text)),
  link: rebuilt(({ label, page, values }, app) => pageLink(app, page, values, {}, label)),
  progress: rebuilt(({ done, total, label }) => html("label", {}, html("progress", { value: done, max: total }), label)),
  output: rebuilt(({ label, pieces, remark }, app) => html(
    "p", { class: "text output" },
    html("small", {}, label), " ", html("b", {}, pieces.map((/** @type {any} */ each) => outputPiece(app, each))), " ", html("small", {}, remark),
  )),
  table: rebuilt(({ header, rows, marked }) => html(
    "div", { class: "scrolls" },
    html("table", { class: "plain" }, tableRow("th", header), rows.map((/** @type {string[]} */ row, /** @type {number} */ at) => tableRow("td", row, at === marked))),
  )),
  navigation: rebuilt(({ pages, current }, app) => html(
    "nav", { class: "pages" },
    html("img", { src: new URL("logo.svg", import.meta.url), alt: "" }),
    pages.map((/** @type {string[]} */ [page, label]) => pageLink(app, page, undefined, { "aria-current": page === current && "page", "data-id": `page-${page}` }, label)),
  )),
};
