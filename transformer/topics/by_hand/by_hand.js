// Attention by hand: typed tables, each step's matrix, and the picked cell's arithmetic. See steps.py for its data.
// @ts-check
/** @import { Action, ByHand, HeadBand, HeadLines, Panel, Send, TypedTable } from "../../ui/browser/types" */
import { arithmetic } from "../../ui/browser/arithmetic.js";
import { button, clamp, html, range, textWidth, typeset } from "../../ui/browser/dom.js";
import { credit } from "../../ui/browser/downloads.js";
import { leftMargin } from "../../ui/browser/frame.js";
import { lines } from "../../ui/browser/head.js";
import { tableOf } from "../../ui/browser/matrix.js";
import { linkedMatrices } from "../../ui/browser/panels.js";
import { editableTable } from "../../ui/browser/table.js";
import { withTerms } from "../../ui/browser/terms.js";
import { say } from "../../ui/browser/words.js";

const BANDS = 3; // two heads, and where they are joined
const [NARROWEST_CELL, WRAPPED_CELL, WIDEST_CELL, CELL_HEIGHT] = [33, 42, 62, 27];
const GAP = 16;
const LINES_WIDTH = 150; // without their labels

/** @param {Panel[]} panels @param {number} room */
function cellWidthIn(panels, room) {
  const margins = panels.reduce((sum, panel) => sum + leftMargin(panel) + GAP, 0);
  return (room - margins) / panels.reduce((sum, panel) => sum + panel.columns.indices.length, 0);
}

/** Every cell keeps room for its digits: a row that is too long wraps, and a matrix that is too wide scrolls.
 * @param {Panel[]} panels @param {number} room */
function sized(panels, room) {
  const inOneLine = cellWidthIn(panels, room);
  return panels.map((panel) => {
    const [left, columns] = [leftMargin(panel), panel.columns.indices.length];
    const cellWidth = inOneLine < NARROWEST_CELL ? clamp(cellWidthIn([panel], room), NARROWEST_CELL, WRAPPED_CELL) : Math.min(inOneLine, WIDEST_CELL);
    const shownWidth = Math.min(columns * cellWidth, room - left - GAP);
    return [{ panel, size: { cellWidth, cellHeight: CELL_HEIGHT, left, shownWidth, shownHeight: CELL_HEIGHT * panel.rows.indices.length } }];
  });
}

/** @param {string} name @param {Send} send */
function titledTable(name, send) {
  let title = "";
  const describe = (/** @type {number} */ row, /** @type {number} */ column) => `${title}[${row}, ${column}]`;
  const table = editableTable((action) => send({ ...action, table: name }), { id: `hand-${name}`, describe, nameLabel: say("token_name") });
  return {
    element: html("div", { class: "scrolls", "data-table": name }, table.element), input: table.input,
    /** @param {TypedTable} typed @param {boolean} settled */
    update(typed, settled) {
      title = typed.title;
      table.caption.replaceChildren(html("b", { class: typed.role }, typeset(title)), html("small", {}, typed.caption));
      table.update(typed, settled);
    },
  };
}

/** The tables stay in place from screen to screen, so that typing is not interrupted. */
function band() {
  const [title, tables, first, second, picture] = [html("h4"), ...["tables", "panels", "panels", "picture"].map((kind) => html("div", { class: kind }))];
  const steps = html("div", { class: "steps" }, title, html("div", { class: "row" }, tables, first), second);
  return { element: html("div", { class: "band" }, steps, picture), title, steps, tables, first, second, picture };
}

/** @param {HeadLines} shown @param {Panel} panel The same attention weights. @param {Send} send */
function attentionLines({ queries, tokens, weights, query, finding }, panel, send) {
  const map = { rows: range(queries.length), columns: range(tokens.length), queries, keys: tokens, weight: (/** @type {number} */ from, /** @type {number} */ to) => weights[from][to] };
  const pick = (/** @type {number} */ token) => send({ do: "pick_cell", name: panel.name ?? "", index: [0, panel.index[1], token, weights[token].indexOf(Math.max(...weights[token]))] });
  const widest = Math.max(...[...queries, ...tokens].map((token) => textWidth(token, 13)), 34);
  const size = [LINES_WIDTH + 2 * widest, 70 + 48 * Math.max(queries.length, tokens.length)];
  return [html("p", { class: "finding" }, finding), lines(map, query, size, pick, panel.title, () => tableOf(panel))];
}

/** @param {HTMLElement} root @param {Send} send */
export function byHand(root, send) {
  const bands = range(BANDS).map(band);
  const [note, problem, working] = [html("p", { class: "attempt" }), html("div"), html("div", { class: "working" })];
  /** @type {Map<string, ReturnType<typeof titledTable>>} */
  const tables = new Map();
  root.append(html("div", { class: "by-hand" }, note, problem, bands.map(({ element }) => element)), working);
  // A picture saved from here must not bear the name of the model and the sentence in the bar.
  root.addEventListener("click", () => credit({ model: say("by_hand"), sentence: say("made_up") }), true);

  /** @param {ByHand["tables"]} typed @param {boolean} settled */
  function drawTables(typed, settled) {
    for (const [name, table] of tables) {
      if (name in typed) continue;
      table.element.remove();
      tables.delete(name);
    }
    for (const [name, each] of Object.entries(typed)) {
      const table = tables.get(name) ?? titledTable(name, send);
      if (!tables.has(name)) bands[each.band].tables.append(table.element);
      tables.set(name, table);
      table.update(each, settled);
    }
    const twoHeads = "wo" in typed;
    bands.forEach(({ element, title }, at) => {
      element.hidden = at > 0 && !twoHeads;
      title.textContent = !twoHeads ? "" : at < BANDS - 1 ? say("head_number", { number: at }) : say("heads_joined");
    });
  }

  /** All the matrices are linked, so the picked cell lights what it came from in any band. @param {HeadBand[]} shown */
  function drawSteps(shown) {
    for (const { first, second, picture } of bands) for (const each of [first, second, picture]) each.replaceChildren();
    const rows = shown.flatMap(({ first, second, lines: attention }, at) => {
      const weights = second.find((each) => each.attention);
      if (attention && weights) bands[at].picture.append(...attentionLines(attention, weights, send));
      const whole = bands[at].steps.clientWidth;
      const beside = whole - bands[at].tables.offsetWidth - GAP;
      return [
        { parent: bands[at].first, stacks: sized(first, cellWidthIn(first, beside) < NARROWEST_CELL ? whole : beside) },
        { parent: bands[at].second, stacks: sized(second, whole) },
      ];
    });
    const drawn = linkedMatrices(rows.flatMap(({ stacks }) => stacks), (name, index) => send({ do: "pick_cell", name, index }));
    const elements = drawn.flat().map((each) => (typeof each === "string" ? each : each.element));
    for (const { parent, stacks } of rows) parent.append(...elements.splice(0, stacks.length));
  }

  /** @param {{ name?: string, index?: number[] }} operand */
  const typedCell = ({ name = "", index = [] }) => tables.get(name)?.input(index[0], index[1]);
  /** @type {Send} */
  const follow = (action) => (action.do === "pick_cell" && tables.has(action.name) ? typedCell(action)?.focus() : send(action));

  /** @param {ByHand} data @param {Action[]} pending */
  return (data, pending) => {
    note.textContent = data.note;
    const fit = data.remedy && button("hand-fit", data.remedy, () => send({ do: "fit_tables" }));
    problem.replaceChildren(data.problem && html("p", { class: "problem", role: "alert" }, data.problem, fit && ["\n", fit]));
    problem.style.order = data.bands.length > 0 ? "" : "1"; // where the steps were, so that no table moves from under the pointer
    drawTables(data.tables, pending.length === 0);
    drawSteps(data.bands);

    for (const input of root.querySelectorAll("input.read")) input.classList.remove("read");
    for (const piece of data.arithmetic.flatMap(({ pieces }) => pieces)) if (typeof piece !== "string") typedCell(piece)?.classList.add("read");
    const hints = [withTerms(data.explanation), say("any_cell_hint")].map((text) => html("span", { class: "hint" }, text));
    working.replaceChildren(data.arithmetic.length > 0 ? arithmetic(data.arithmetic, true, follow, hints) : "");
  };
}
