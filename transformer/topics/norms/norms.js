// The visitor's sentences beside each norm's result. Pointing at a cell lights, in all of them, the cells that share its statistics.
// @ts-check
/** @import { Action, App, Norms } from "../../ui/browser/types" */
/** @import { Cell } from "./sheets.js" */
import { button, clamp, drawing, html, svg } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";
import { inputSheets } from "./input_sheets.js";
import { resultSheets } from "./result_sheets.js";
import { STATISTICS, band, groupOf, outline, sheets, stack } from "./sheets.js";

const NARROW = 780; // below this, the input has a row of its own
const WIDEST = 62; // of a cell

/** Short of room, the rows lose their words, and then the statistics go: so a phone has two results side by side.
 * @param {number[]} lengths @param {number} features @param {number} room */
function fitted(lengths, features, room) {
  for (const [hasWords, hasStatistics, narrowest] of /** @type {const} */ ([[true, true, 42], [false, true, 40], [false, false, 32]])) {
    const spare = room - stack(lengths, features, 0, hasWords).right;
    const cell = hasStatistics ? (spare - STATISTICS.gap) / (features + STATISTICS.cells) : spare / features;
    if (cell >= narrowest) return { at: stack(lengths, features, Math.min(cell, WIDEST), hasWords), hasStatistics };
  }
  return { at: stack(lengths, features, 44, true), hasStatistics: true };
}

/** @param {HTMLElement} root @param {(action: Action) => void} send @param {App} app */
export function norms(root, send, app) {
  /** @type {Norms} */
  let data;
  /** @type {Cell} */
  let lit = [0, 0];
  /** @type {((cell: Cell) => void)[]} */
  let lights = [];

  const point = (/** @type {Cell} */ cell) => {
    if (String(cell) === String(lit)) return;
    lit = cell;
    for (const lightUp of lights) lightUp(cell);
  };
  /** @param {Cell} cell @param {string} [norm] */
  function pick(cell, norm) {
    point(cell);
    root.classList.add("picked");
    app.set({ cell: String(cell), ...(norm && { norm }) });
  }

  const typed = inputSheets(send, point, pick);
  const [paper, heading, footer] = [html("div"), html("div"), html("div", { class: "row" })];
  const pane = html("div", { class: "pane" }, paper, typed.element);
  const input = html("div", { class: "side input" }, heading, html("div", { class: "scrolls" }, pane), footer);
  const [sides, problem] = [html("div", { class: "norms", onpointerleave: leave }, input), html("p", { class: "problem", role: "alert" })];
  root.append(sides, problem);

  /** A finger leaves as soon as it has tapped. @param {PointerEvent} event */
  function leave({ pointerType }) {
    if (pointerType === "mouse" && !app.changing("cell")) point(data.cell);
  }

  /** @param {number} room @param {boolean} settled */
  function drawInput(room, settled) {
    const { texts, lengths, wrong } = data;
    const [features, longest] = [texts[0].length, Math.max(...texts.flat().map((text) => text.length))];
    const fits = (room - stack(lengths, features, 0, true).right) / features;
    const at = stack(lengths, features, Math.max(clamp(fits, 44, WIDEST), Math.min(8 * longest + 12, 96)), true);
    const light = svg("g");
    paper.replaceChildren(drawing(at.right, at.bottom, say("your_numbers"), sheets(at, true), light));
    typed.update(at, texts, wrong, settled);
    pane.onpointermove = (/** @type {PointerEvent} */ event) => {
      const { x, y } = paper.getBoundingClientRect();
      point(at.cellAt(event.clientX - x, event.clientY - y) ?? lit);
    };
    const legend = data.sides.slice(0, 2).map(({ title, colour }) => html("span", { class: "swatch", style: `--colour: ${colour}` }, title));
    heading.replaceChildren(html("h4", {}, say("your_numbers")), html("p", { class: "hint" }, say("type_or_paste")), html("p", { class: "shared" }, legend));
    footer.replaceChildren(
      button("add-sentence", say("add_sentence"), () => send({ do: "resize_sentence", sentence: lengths.length, more: true })),
      button("add-feature", say("add_feature"), () => send({ do: "resize_features", more: true })),
      button("remove-feature", say("remove_feature"), () => send({ do: "resize_features", more: false }), { disabled: features === 1 }),
    );
    const bands = (/** @type {Cell} */ cell) => data.sides.slice(0, 2).map((side) => band(at, side, groupOf(at, side, cell), true));
    return (/** @type {Cell} */ cell) => light.replaceChildren(...bands(cell), outline(at, cell));
  }

  return (/** @type {Norms} */ next, /** @type {Action[]} */ pending) => {
    const keepsLight = data && String([data.cell, data.lengths, data.texts[0].length]) === String([next.cell, next.lengths, next.texts[0].length]);
    [data, lit] = [next, keepsLight ? lit : next.cell];
    const isNarrow = root.clientWidth < NARROW;
    const [count, gap] = isNarrow ? [2, 10] : [1 + Math.max(data.sides.length, 2), 28];
    const room = Math.floor((root.clientWidth - gap * (count - 1)) / count) - 1;
    const { at, hasStatistics } = fitted(data.lengths, data.texts[0].length, room);
    const results = data.sides.map((side) => resultSheets(at, hasStatistics, side, { lit: () => lit, point, pick: (cell) => pick(cell, side.norm) }));
    lights = [drawInput(isNarrow ? root.clientWidth : room, pending.length === 0), ...results.map(({ lightUp }) => lightUp)];
    sides.classList.toggle("narrow", isNarrow);
    sides.style.cssText = `--room: ${room}px; column-gap: ${gap}px`;
    while (input.nextSibling) input.nextSibling.remove(); // the input stays, and keeps its focus
    sides.append(...results.map(({ element }) => element));
    Object.assign(problem, { textContent: data.problem, hidden: !data.problem });
    for (const lightUp of lights) lightUp(lit);
  };
}
