// Pointing at a number, and picking one by pointer or by keyboard.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Pen } from "./pen.js" */
/** @import { Grid } from "./cells.js" */
import { clamp, hideTip, range, showTip } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";
import { cellArea } from "./cells.js";

/** @type {Record<string, number[]>} In pixels' directions. */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Grid} grid */
const rowsOf = (grid) => range(grid.owner.band.tokens.length).filter((row) => grid.value(row, 0) !== undefined);

/** @param {Pen} pen @param {Grid} grid @param {MouseEvent} event @returns {[number, number] | null} */
function cellUnder(pen, grid, event) {
  const [along, across] = pen.pointer(event);
  const [row, column] = [(across - grid.top) / grid.pitch, ((along - grid.start) / grid.length) * grid.columns].map(Math.floor);
  return rowsOf(grid).includes(row) && column >= 0 && column < grid.columns ? [row, column] : null;
}

/** Attributes that make a shape say which number is under the pointer. @param {Pen} pen @param {Grid[]} grids */
export const telling = (pen, grids) => ({
  onpointerleave: hideTip,
  onpointermove(/** @type {PointerEvent} */ event) {
    hideTip();
    for (const grid of grids) {
      const cell = event.pointerType !== "touch" && cellUnder(pen, grid, event);
      if (cell) showTip(event, grid.words(...cell));
    }
  },
});

/** A step that is not drawn, such as the scores, is marked in the map that it becomes. @param {Grid} grid @param {Picture["cell"]} cell @returns {[number, number] | null} */
function pickedIn(grid, cell) {
  const isOnTheWay = grid.isWeights && /\.(scores|scaled|biased|masked)$/.test(cell?.[0] ?? "");
  if (!cell || (cell[0] !== grid.step && !isOnTheWay)) return null;
  for (const row of rowsOf(grid)) for (const column of range(grid.columns)) if (`${grid.index(row, column)}` === `${cell[1]}`) return [row, column];
  return null;
}

/** The surface over a grid of an opened box, and the outline of its picked cell.
 * @param {Pen} pen @param {Grid} grid @param {Picture} picture @param {(step: string, index: number[]) => void} pick */
export function surface(pen, grid, picture, pick) {
  const [picked, rows] = [pickedIn(grid, picture.cell), rowsOf(grid).length];
  const choose = (/** @type {number} */ row, /** @type {number} */ column) => pick(grid.step, grid.index(clamp(row, 0, rows - 1), clamp(column, 0, grid.columns - 1)));
  const attributes = {
    class: "surface", fill: "transparent", role: "button", tabindex: 0, "aria-label": say("flow_cell_keys", { symbol: grid.label }),
    "data-id": grid.isWeights ? `${grid.step}-${grid.index(0, 0)[1]}` : grid.step, "data-rows": rows, "data-columns": grid.columns,
    ...telling(pen, [grid]),
    onclick(/** @type {MouseEvent} */ event) {
      const cell = cellUnder(pen, grid, event);
      if (cell) choose(...cell);
    },
    onkeydown(/** @type {KeyboardEvent} */ event) {
      const move = event.key === "Enter" ? [0, 0] : ARROWS[event.key];
      if (!move) return;
      event.preventDefault();
      const [along, across] = pen.xy(move[0], move[1]);
      choose(picked ? picked[0] + across : 0, picked ? picked[1] + along : 0);
    },
  };
  return [
    picked && pen.rect(...cellArea(grid, ...picked), { class: "picked", fill: "none", stroke: "currentColor", "stroke-width": 2 }),
    pen.rect(grid.start, grid.top, grid.length, rows * grid.pitch, attributes),
  ];
}
