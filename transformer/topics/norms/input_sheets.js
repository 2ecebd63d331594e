// The visitor's numbers: boxes to type in, laid over the sheets, and buttons that change their size.
// @ts-check
/** @import { Action } from "../../ui/browser/types" */
/** @import { Box, Cell, Stack } from "./sheets.js" */
import { button, html } from "../../ui/browser/dom.js";
import { box } from "../../ui/browser/table.js";
import { say } from "../../ui/browser/words.js";

const placed = (/** @type {Box} */ { x, y, width, height }) => `left: ${x + 3}px; top: ${y + 3}px; width: ${width - 6}px; height: ${height - 6}px`;

/** @param {(action: Action) => void} send @param {(cell: Cell) => void} onFocus @param {(cell: Cell) => void} onClick */
export function inputSheets(send, onFocus, onClick) {
  const [cells, buttons] = [html("div"), html("div")];
  /** @type {ReturnType<typeof box>[]} */
  let boxes = [];
  let builtFor = "";

  /** @param {Cell} cell @param {number} features */
  function boxFor([row, column], features) {
    const onkeydown = (/** @type {KeyboardEvent} */ { key, isComposing }) => {
      const move = { ArrowUp: -1, ArrowDown: 1 }[key];
      if (move && !isComposing) boxes[(row + move) * features + column]?.input.focus();
    };
    const attributes = { "data-id": `input-${row}-${column}`, onkeydown, onclick: () => onClick([row, column]) };
    const made = box(attributes, (text) => send({ do: "edit_cell", row, column, text }), (text) => send({ do: "paste_cells", row, column, text }));
    made.input.addEventListener("focus", () => onFocus([row, column]));
    return made;
  }

  /** @param {Stack} at @param {number} sentence */
  function rowButtons(at, sentence) {
    const { x, y, width } = at.sheet(sentence);
    /** @param {string} sign @param {string} title @param {boolean} more */
    const resize = (sign, title, more) =>
      button(`${more ? "add" : "remove"}-row-${sentence}`, sign, () => send({ do: "resize_sentence", sentence, more }), { title, "aria-label": title });
    return html("span", { style: `left: ${x + width - 60}px; top: ${y + 3}px` }, resize("−", say("remove_row"), false), resize("+", say("add_row"), true));
  }

  /** @param {Stack} at @param {string[][]} texts @param {number[][]} wrong @param {boolean} settled No action is unanswered. */
  function update(at, texts, wrong, settled) {
    const isNew = builtFor !== (builtFor = `${texts.length} ${at.features}`);
    if (isNew) {
      boxes = at.cells.map((cell) => boxFor(cell, at.features));
      cells.replaceChildren(...boxes.map(({ input }) => input));
    }
    at.cells.forEach(([row, column], place) => {
      const { input, show } = boxes[place];
      input.style.cssText = placed(at.boxOf([row, column]));
      input.ariaLabel = at.nameOf([row, column]);
      show(texts[row][column], wrong.some((each) => each[0] === row && each[1] === column), settled || isNew);
    });
    buttons.replaceChildren(...at.lengths.map((_, sentence) => rowButtons(at, sentence)));
  }
  return { element: html("div", { class: "typed" }, cells, buttons), update };
}
