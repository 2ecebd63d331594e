// What stands around a matrix's cells: title, labels and colour scale. They stay in sight while the cells scroll.
// @ts-check
/** @import { Axis, Grid, Panel, Size } from "./types" */
import { legend } from "./cells.js";
import { range, svg, textWidth, typeset } from "./dom.js";
import { say } from "./words.js";

const NARROWEST = 96;
const GUTTER = 12; // for a scrollbar

/** @param {Axis} axis @param {number} at */
export const labelAt = (axis, at) => axis.labels?.[at] ?? String(axis.indices[at]);
/** @param {Axis} axis */
const widestLabel = (axis) => (axis.labels ? Math.max(...axis.labels.map((label) => textWidth(label))) : textWidth(String(axis.indices.at(-1))));
/** @param {Panel} panel */
export const leftMargin = (panel) => (panel.rows.name ? 16 : 0) + widestLabel(panel.rows) + 6;

/** @param {string} sign */
const raised = (sign) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(sign)];
/** @param {Panel} panel */
const unitOf = ({ power }) => (power ? `\u2002${say("unit", { power: String(power).replace(/./g, raised) })}` : "");
/** With room for its download button. @param {Panel} panel */
export const titleWidth = (panel) => textWidth(panel.title, 15) + textWidth(unitOf(panel)) + 26;

/** @param {Axis} axis */
function axisTitle({ name, indices, total, labels }) {
  return indices.length < total && !(labels && total - indices.length <= 2) ? say("part_of_axis", { name, shown: indices.length, total }) : name;
}

/** Every token; of numbers, as many as fit. @param {Axis} axis @param {number} cell @param {number} room */
function ticks(axis, cell, room) {
  const every = axis.labels ? 1 : 2 ** Math.ceil(Math.log2(Math.ceil(room / cell)));
  return range(axis.indices.length).filter((at) => at % every === 0);
}

/** Cut from the left to fit. @param {string} caption @param {number} width */
function fitted(caption, width) {
  const room = Math.floor(width / 5);
  return caption.length <= room ? caption : `…${caption.slice(-(room - 1))}`;
}

/** @param {Panel} panel @param {Grid} grid @param {Size} size
 * @param {{ limit: number, isClipped: boolean }} scale @param {number[]} chosen Row and column. */
export function frame(panel, { rows, columns, cellWidth, cellHeight }, { left, shownWidth, shownHeight }, { limit, isClipped }, chosen) {
  const widest = widestLabel(panel.columns);
  const slanted = Boolean(panel.columns.labels) && widest > cellWidth - 1;
  const [angle, rise] = cellWidth < 16 ? [90, 1] : [55, 0.82];
  const heading = 20 + (panel.caption ? 13 : 0);
  const top = heading + (slanted ? rise * widest + 12 : widest ? 17 : 3);
  const overhang = slanted && angle < 90 ? Math.max(0.58 * widest - cellWidth / 2, 3) : 3;
  const unit = unitOf(panel);
  const outerWidth = Math.max(left + shownWidth + overhang, NARROWEST, titleWidth(panel));
  const columnsTitle = axisTitle(panel.columns);
  const legendBeside = !columnsTitle || shownWidth > textWidth(columnsTitle, 11) + NARROWEST;
  const foot = legendBeside ? 19 : 32;
  const [hiddenWidth, hiddenHeight] = [columns * cellWidth - shownWidth, rows * cellHeight - shownHeight];
  const [scrollsAcross, scrollsDown] = [hiddenWidth > 1, hiddenHeight > 1];
  const scrolls = scrollsAcross || scrollsDown;
  const blank = (/** @type {object} */ box) => scrolls && svg("rect", { ...box, fill: "var(--page)" });
  const weight = (/** @type {boolean} */ isChosen) => isChosen && 700;

  /** A Chinese character stays upright, and only its position is turned. @param {number} at */
  function columnLabel(at) {
    const [label, x, look] = [labelAt(panel.columns, at), left + (at + 0.5) * cellWidth, { "font-weight": weight(at === chosen[1]) }];
    const [, upright, turned] = !slanted ? ["", label, ""] : (angle === 90 && label.match(/^([\u2e80-\uffef])([₀-₉]*)$/)) || ["", "", label];
    const transform = `translate(${x + (angle === 90 ? 3 : 0)} ${top - (upright ? 17 : 5)}) rotate(-${angle})`;
    return svg("g", look, upright && svg("text", { x, y: top - 5, "text-anchor": "middle" }, upright), turned && svg("text", { transform }, turned));
  }
  const columnLabels = svg("g", { class: "column-labels" }, blank({ width: outerWidth + hiddenWidth + GUTTER, height: top - 1 }), ticks(panel.columns, cellWidth, 24).map(columnLabel));
  const rowLabels = svg("g", { class: "row-labels" }, blank({ y: top, width: left - 1, height: rows * cellHeight }), ticks(panel.rows, cellHeight, 15).map((at) =>
    svg("text", { x: left - 4, y: top + (at + 0.5) * cellHeight + 4, "text-anchor": "end", "font-weight": weight(at === chosen[0]) }, labelAt(panel.rows, at)),
  ));
  const below = top + shownHeight;
  const fixed = svg(
    "g", {},
    blank({ width: left - 1, height: top - 1 }), blank({ y: below + 1, width: outerWidth + GUTTER, height: foot + GUTTER + 8 }),
    svg("text", { y: 14, "font-size": 15, "font-weight": 600, fill: panel.role && `var(--${panel.role})` || null }, typeset(panel.title, true), unit && svg("tspan", { "font-size": 12, "font-weight": 400 }, unit)),
    panel.caption && svg("text", { y: 29, "font-size": 10.5, opacity: 0.7 }, svg("title", {}, panel.caption), fitted(panel.caption, outerWidth)),
    svg("text", { transform: `translate(10 ${top + shownHeight / 2}) rotate(-90)`, "text-anchor": "middle", "font-size": 11, opacity: 0.7 }, axisTitle(panel.rows)),
    svg("text", { x: Math.min(left, outerWidth - textWidth(columnsTitle, 11)), y: below + 14, "font-size": 11, opacity: 0.7 }, columnsTitle),
    legend(panel, limit, isClipped, Math.max(Math.min(outerWidth, left + shownWidth) - NARROWEST, 0), below + (legendBeside ? 6 : 20)),
  );
  // A scrollbar may take its gutter or leave it. The picture has that much to spare, so its end can always be reached.
  const [spareWidth, spareHeight] = [scrollsAcross ? GUTTER : 0, scrollsDown ? GUTTER : 0];
  return {
    parts: [rowLabels, columnLabels, fixed], top, scrolls,
    whole: [outerWidth + hiddenWidth + spareWidth, below + foot + hiddenHeight + spareHeight],
    paneStyle: `width: ${Math.ceil(outerWidth) + GUTTER}px; overflow: ${scrollsAcross ? "auto" : "hidden"} ${scrollsDown ? "auto" : "hidden"};`
      + (scrollsDown ? `max-height: ${Math.ceil(below + foot) + GUTTER}px` : ""),
    /** @param {number} x @param {number} y How far the cells are scrolled. */
    pin(x, y) {
      rowLabels.setAttribute("transform", `translate(${x} 0)`);
      columnLabels.setAttribute("transform", `translate(0 ${y})`);
      fixed.setAttribute("transform", `translate(${x} ${y})`);
    },
  };
}
