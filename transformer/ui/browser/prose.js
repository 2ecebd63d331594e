// Blocks of words: text, tables and links.
// @ts-check
/** @import { App, Changes, Drawn, Heading, Link, Output, OutputPiece, Progress, Text, TextTable } from "./types" */
import { html } from "./dom.js";
import { withTerms } from "./terms.js";

/**
 * A block that is built anew whenever its data changes.
 * @template B @param {(block: B, app: App) => Node} build @returns {(app: App) => Drawn<B>}
 */
export const rebuilt = (build) => (app) => {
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
 * @param {App} app @param {string} page @param {Changes | undefined} values @param {object} attributes @param {...(Node | string)} label */
export function pageLink(app, page, values, attributes, ...label) {
  const aim = () => { link.href = app.href(page, values); };
  const link = html("a", {
    ...attributes, href: app.href(page, values), onpointerdown: aim, onfocus: aim,
    onclick(/** @type {MouseEvent} */ event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (link.getAttribute("aria-current") !== "page") app.go(page, values);
    },
  }, label);
  return link;
}

/** @param {App} app @param {OutputPiece} piece */
function outputPiece(app, { text, hint, page, values }) {
  if (!hint) return text;
  if (!page) return html("mark", { title: hint }, text);
  const word = text.trimStart();
  return [text.slice(0, text.length - word.length), pageLink(app, page, values ?? {}, { class: "unsure", title: hint }, word)];
}

/** @param {TextTable} block @param {App} app */
function table({ header, rows, marked }, app) {
  const toPage = (/** @type {Link} */ { page, values, label }) => [pageLink(app, page, values, {}, label), " "];
  const filled = (/** @type {string | Link[]} */ cell) => (typeof cell !== "string" ? cell.map(toPage) : cell);
  /** @param {string} tag @param {(string | Link[])[]} cells @param {boolean} [isMarked] */
  const line = (tag, cells, isMarked) => html("tr", { class: isMarked && "marked" }, cells.map((cell) => html(tag, {}, filled(cell))));
  const body = rows.map((row, at) => line("td", row, at === marked));
  return html("div", { class: "scrolls" }, html("table", { class: "plain" }, line("th", header), body));
}

export const PROSE = {
  text: rebuilt((/** @type {Text} */ { text, style }) => html("p", { class: `text ${style}`, role: style === "problem" && "alert" }, style === "problem" ? text : withTerms(text))),
  heading: rebuilt((/** @type {Heading} */ { text }) => html("h2", {}, text)),
  link: rebuilt((/** @type {Link} */ { label, page, values }, app) => pageLink(app, page, values, {}, label)),
  progress: rebuilt((/** @type {Progress} */ { done, total, label }) => html("label", {}, html("progress", { value: done, max: total }), label)),
  output: rebuilt((/** @type {Output} */ { label, pieces, remark }, app) => html(
    "p", { class: "text output" },
    html("small", {}, label), " ", html("b", {}, pieces.map((each) => outputPiece(app, each))), " ", html("small", {}, remark),
  )),
  table: rebuilt(table),
};
