// One norm's result: its sheets, the statistics, and a line about the cells that are lit.
// @ts-check
/** @import { NormSide } from "../../ui/browser/types" */
/** @import { Cell, Stack } from "./sheets.js" */
import { clamp, drawing, html, range, svg } from "../../ui/browser/dom.js";
import { downloadable } from "../../ui/browser/downloads.js";
import { compact, precise } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { band, corner, countOf, digits, groupOf, outline, sheets, statistics } from "./sheets.js";

/** @typedef {{ lit(): Cell, point(cell: Cell): void, pick(cell: Cell): void }} Pointer */

/** @type {Record<string, Cell>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** It takes the pointer and the keys for all the cells. @param {Stack} at @param {NormSide} side @param {Pointer} pointer */
function surface(at, side, { lit, point, pick }) {
  const [first, last] = [at.box(0, 0, 0), at.box(at.lengths.length - 1, at.longest - 1, at.features - 1)];
  /** @param {(cell: Cell) => void} use */
  const atCell = (use) => (/** @type {MouseEvent} */ event) => {
    const { x, y } = element.getBoundingClientRect();
    const cell = at.cellAt(event.clientX - x + first.x, event.clientY - y + first.y);
    if (cell) use(cell);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const [move, [row, column]] = [MOVES[event.key], lit()];
    if (move) point([clamp(row + move[0], 0, at.places.length - 1), clamp(column + move[1], 0, at.features - 1)]);
    else if (event.key === "Enter" || event.key === " ") pick([row, column]);
    else return;
    event.preventDefault();
  };
  const element = svg("rect", {
    x: first.x, y: first.y, width: last.x + last.width - first.x, height: last.y + last.height - first.y, fill: "transparent",
    class: "surface", tabindex: 0, role: "application", "aria-label": say("sheet_keys", { norm: side.title }),
    "data-id": `${side.norm}-cells`, "data-rows": at.places.length, "data-columns": at.features,
    onpointermove: atCell(point), onclick: atCell(pick), onkeydown,
  });
  return element;
}

/** @param {Stack} at @param {NormSide} side */
function asTable(at, side) {
  const { symbols, outputs, statistics: groups } = side;
  const rows = at.cells.map((cell) => [...at.places[cell[0]], cell[1], outputs[cell[0]][cell[1]], ...groups[groupOf(at, side, cell)]]);
  return [[say("sentence_axis"), say("token"), say("feature"), "Y", ...symbols], ...rows];
}

/** @param {Stack} at @param {boolean} hasStatistics @param {NormSide} side @param {Pointer} pointer */
export function resultSheets(at, hasStatistics, side, pointer) {
  const shown = hasStatistics ? side.symbols.length : 0;
  const beside = shown ? statistics(at, side, side.symbols, side.statistics.map((group) => group.map(compact))) : null;
  const [light, reading] = [svg("g", { "pointer-events": "none" }), html("p", { class: "shared", "aria-live": "polite" })];
  /** Beyond the cells, it stands for the group's statistics. @param {number} group */
  function faintBand(group) {
    const member = () => [pointer.lit(), ...at.cells].find((cell) => groupOf(at, side, cell) === group) ?? pointer.lit();
    return svg("g", { cursor: "pointer", onclick: () => pointer.pick(member()) }, band(at, side, group, false, shown));
  }
  const picture = drawing(
    beside?.right ?? at.right, beside?.bottom ?? at.bottom, side.title,
    sheets(at), range(side.statistics.length).map(faintBand), light,
    digits(at, side.outputs.flat().map(compact)), side.moved?.map((cell) => corner(at, cell)), beside?.element, surface(at, side, pointer),
  );
  picture.dataset.name = `${side.norm}.output`;
  const heading = html("h4", {}, side.title, side.moved && html("small", {}, say("moved_cells", { count: side.moved.length })));
  const element = html(
    "div", { class: "side", "data-norm": side.norm, style: `--colour: ${side.colour}` },
    heading, html("p", { class: "hint" }, say(side.is_running ? "span_running" : `span_${side.span}${at.lengths.length > 1 ? "" : "_table"}`)), reading,
    html("div", { class: "scrolls" }, downloadable(picture, side.title, () => asTable(at, side))),
  );

  /** @param {Cell} cell */
  function lightUp(cell) {
    const group = groupOf(at, side, cell);
    const count = countOf(at, side, group);
    const values = side.symbols.map((symbol, which) => `${symbol}\u00a0=\u00a0${precise(side.statistics[group][which])}`);
    light.replaceChildren(band(at, side, group, true, shown), outline(at, cell));
    reading.replaceChildren(html("b", {}, count > 1 ? say("cells_share", { count }) : say("cell_has")), " ", html("span", {}, values.join(", ")));
  }
  return { element, lightUp };
}
