// One labelled matrix: its selection, hover and scrolling. See ui/panel.py for its data.
// @ts-check
/** @import { Axis, Panel, Pick, Size } from "./types" */
import { markings, scaleOf, shadeOf } from "./cells.js";
import { clamp, drawing, hideTip, html, range, showTip, svg } from "./dom.js";
import { downloadable, tableLabel } from "./downloads.js";
import { frame, labelAt } from "./frame.js";
import { floatsOf, precise } from "./numbers.js";
import { canvas, shapes } from "./shading.js";
import { isolated, say } from "./words.js";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const MOST_SHAPES = 200; // beyond this many cells, the screen gets a canvas
const MOST_REMEMBERED = 16;

/** @type {Map<string, number[]>} How far each matrix was scrolled, so that drawing it again does not move it. */
const SCROLLED = new Map();

let justPicked = ""; // the title of a matrix

let pickedByKey = ""; // the name of a matrix that keeps the focus whenever it is drawn again
addEventListener("pointerdown", () => { pickedByKey = ""; }, true);
addEventListener("keydown", ({ key }) => { if (key === "Tab") pickedByKey = ""; }, true);

/** Moves the page if a cell's outline is off the screen, or under a bar or the arithmetic. @param {Element} outline */
export function uncover(outline) {
  const { left, width, top, bottom } = outline.getBoundingClientRect();
  const isSeen = (/** @type {number} */ y) => outline.closest("figure")?.contains(document.elementFromPoint(left + width / 2, y));
  if (!isSeen(top + 1) || !isSeen(bottom - 1)) outline.scrollIntoView({ block: "center" });
}

/** After a click, the arithmetic that it brought up may cover the cell. */
export function uncoverPickedCell() {
  const outline = justPicked && document.querySelector(`svg[aria-label="${CSS.escape(justPicked)}"] .selected[display=inline]`);
  justPicked = "";
  if (outline) uncover(outline);
}

/** @typedef {Record<string, number>} Keys An entry for each linked axis. */

/** Of attention weights: with tokens in columns, the queries are the columns. @param {Panel} panel */
const hasQueryRows = ({ rows, columns }) => !(Number(rows.dimension ?? 0) > Number(columns.dimension ?? 1));

/** @param {Panel} panel @param {number} row @param {number} column @param {number} value */
function wording(panel, row, column, value) {
  const both = [{ axis: panel.rows, label: labelAt(panel.rows, row) }, { axis: panel.columns, label: labelAt(panel.columns, column) }];
  if (panel.attention) {
    const [query, key] = hasQueryRows(panel) ? both : both.reverse();
    return say("attends", { query: query.label, key: key.label, weight: precise(value) });
  }
  return `${both.filter(({ axis }) => axis.name).map(({ axis, label }) => `${axis.name} ${isolated(label)}`).join(", ")}: ${panel.words ? `${isolated(panel.words[row][column])} ` : ""}${precise(value)}`;
}

/** @param {Panel} panel */
export function tableOf(panel) {
  const heading = (/** @type {Axis} */ axis, /** @type {number} */ at) => (axis.labels ? tableLabel(axis.indices[at], axis.labels[at]) : axis.indices[at]);
  const [values, columns] = [floatsOf(panel.values), range(panel.columns.indices.length)];
  return [
    [`${panel.rows.name} \\ ${panel.columns.name}`, ...columns.map((at) => heading(panel.columns, at))],
    ...panel.rows.indices.map((_, row) => [heading(panel.rows, row), ...columns.map((at) => values[row * columns.length + at])]),
    ...(panel.words ?? []).map((words, row) => [heading(panel.rows, row), ...words.map((word, at) => tableLabel(at, word))]),
  ];
}

/** The row and column of the selected cell, or −1. @param {Panel} panel */
const chosenIn = (panel) => [panel.rows, panel.columns].map((axis) => (panel.result ? axis.indices.indexOf(axis.dimension == null ? 0 : panel.index[axis.dimension]) : -1));

/** The picture, with nothing that reacts. @param {Panel} panel @param {Size} size @param {boolean} asShapes */
function picture(panel, size, asShapes) {
  const { cellWidth, cellHeight, left } = size;
  const values = floatsOf(panel.values);
  const grid = { rows: panel.rows.indices.length, columns: panel.columns.indices.length, cellWidth, cellHeight };
  const [width, height] = [grid.columns * cellWidth, grid.rows * cellHeight];
  const scale = scaleOf(panel, values);
  const [shade, chosen] = [shadeOf(panel, values, scale.limit), chosenIn(panel)];
  const around = frame(panel, grid, size, scale, chosen);

  const [lit, selected] = ["lit", "selected"].map((kind) => svg("rect", { class: kind, fill: "none", stroke: "currentColor", "stroke-width": 2, display: "none" }));
  /** A null row or column spans them all, and −1 hides it. @param {SVGElement} outline @param {number | null} row @param {number | null} column */
  const place = (outline, row, column) => {
    const [x, across] = column === null ? [0, width] : [column * cellWidth, Math.max(cellWidth, 2)];
    const [y, down] = row === null ? [0, height] : [row * cellHeight, Math.max(cellHeight, 2)];
    const display = row === -1 || column === -1 ? "none" : "inline";
    for (const [name, value] of Object.entries({ x, y, width: across, height: down, display })) outline.setAttribute(name, String(value));
  };
  place(selected, chosen[0], chosen[1]);
  const queryMark = panel.attention && svg("rect", { class: "picked-query", fill: "none", stroke: "var(--q)" });
  if (queryMark) place(queryMark, hasQueryRows(panel) ? chosen[0] : null, hasQueryRows(panel) ? null : chosen[1]);
  const border = panel.role ? { stroke: `var(--${panel.role})`, "stroke-width": 2 } : { stroke: "#888888", "stroke-opacity": 0.5 };
  const surface = svg("rect", { class: "surface", width, height, fill: "none", "pointer-events": "all", ...border });
  const inside = [asShapes && shapes(shade, grid), markings(panel, values, scale.limit, grid), queryMark, lit, selected, surface];
  const element = drawing(around.whole[0], around.whole[1], panel.title, svg("g", { transform: `translate(${left} ${around.top})` }, inside), around.parts);
  return { element, values, grid, shade, chosen, around, surface, light: place.bind(null, lit) };
}

/**
 * @param {Panel} panel @param {Size} size
 * @param {{ onPick?: Pick, onHover?: (keys: Keys | null) => void }} listeners
 */
export function matrix(panel, size, { onPick, onHover }) {
  const { cellWidth, cellHeight } = size;
  const isSmall = panel.rows.indices.length * panel.columns.indices.length <= MOST_SHAPES;
  const { element, values, grid, shade, chosen, around, surface, light } = picture(panel, size, isSmall);
  const colours = isSmall ? null : canvas(shade, grid);
  if (colours) Object.assign(colours.style, { left: `${size.left}px`, top: `${around.top}px` });
  const pane = html("div", { class: "pane" }, colours, element);
  const memory = `${panel.title} ${panel.name}`;
  /** @type {number[]} */
  let offsets = SCROLLED.get(memory) ?? [0, 0];
  if (around.scrolls) {
    pane.classList.add("scrolling");
    pane.style.cssText = around.paneStyle;
    pane.onscroll = () => {
      offsets = [pane.scrollLeft, pane.scrollTop];
      if (SCROLLED.size > MOST_REMEMBERED) SCROLLED.clear();
      SCROLLED.set(memory, offsets);
      around.pin(offsets[0], offsets[1]);
    };
  }
  /** Scrolls no further than it must. It needs the matrix to be on the page. @param {number | null} row @param {number | null} column */
  function reveal(row, column) {
    if (!around.scrolls) return;
    const nearest = (/** @type {number} */ offset, /** @type {number | null} */ at, /** @type {number} */ cell, /** @type {number} */ shown) =>
      at === null || at < 0 ? offset : clamp(offset, (at + 1.5) * cell - shown, (at - 0.5) * cell);
    pane.scrollTo(nearest(offsets[0], column, cellWidth, size.shownWidth), nearest(offsets[1], row, cellHeight, size.shownHeight));
    pane.onscroll();
  }

  /** @param {number} row @param {number} column @returns {Keys} */
  const keysAt = (row, column) => ({
    [panel.rows.link ?? ""]: (panel.rows.keys ?? panel.rows.indices)[row], [panel.columns.link ?? ""]: (panel.columns.keys ?? panel.columns.indices)[column],
  });
  /** @param {MouseEvent} event @returns {[number, number]} */
  function under({ clientX, clientY }) {
    const box = surface.getBoundingClientRect();
    const [row, column] = [((clientY - box.top) / box.height) * grid.rows, ((clientX - box.left) / box.width) * grid.columns].map(Math.floor);
    return [clamp(row, 0, grid.rows - 1), clamp(column, 0, grid.columns - 1)];
  }
  /** @param {number} row @param {number} column */
  function pick(row, column) {
    if (!panel.name || !onPick) return;
    const index = [...panel.index];
    if (panel.rows.dimension != null) index[panel.rows.dimension] = panel.rows.indices[row];
    if (panel.columns.dimension != null) index[panel.columns.dimension] = panel.columns.indices[column];
    justPicked = panel.title;
    onPick(panel.selects || panel.name, index);
  }
  /** @param {{ clientX: number, clientY: number }} where @param {number} row @param {number} column */
  function point(where, row, column) {
    showTip(where, wording(panel, row, column, values[row * grid.columns + column]));
    if (panel.result) onHover?.(keysAt(row, column));
    light(row, column);
  }
  function leave() {
    hideTip();
    light(-1, -1);
    onHover?.(null);
  }

  /** @type {[number, number]} */
  let cursor = [Math.max(chosen[0], 0), Math.max(chosen[1], 0)];
  const attributes = { tabindex: 0, role: "application", "aria-label": `${panel.title}. ${say("matrix_keys")}`, "data-rows": grid.rows, "data-columns": grid.columns };
  for (const [name, value] of Object.entries(attributes)) surface.setAttribute(name, value);
  if (panel.result) surface.dataset.id = `result ${panel.name} ${panel.title}`;
  if (panel.name && onPick) surface.style.cursor = "pointer";
  Object.assign(surface, {
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(), // a click leaves the arrow keys to the page
    onclick(/** @type {MouseEvent} */ event) {
      /** @type {HTMLElement | null} */ (document.activeElement)?.blur(); // which first sends what was typed
      pick(...under(event));
    },
    onmousemove: (/** @type {MouseEvent} */ event) => point(event, ...under(event)),
    onmouseleave: leave, onblur: leave,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter") {
        pickedByKey = panel.selects || panel.name || "";
        pick(...cursor);
      }
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      cursor = [clamp(cursor[0] + step[0], 0, grid.rows - 1), clamp(cursor[1] + step[1], 0, grid.columns - 1)];
      reveal(...cursor);
      const box = surface.getBoundingClientRect();
      point({ clientX: box.left + cursor[1] * cellWidth, clientY: box.top + (cursor[0] + 0.5) * cellHeight }, ...cursor);
    },
  });
  element.dataset.name = panel.name ?? "";
  element.classList.toggle("result", Boolean(panel.result));
  queueMicrotask(() => {
    reveal(chosen[0], chosen[1]);
    if (pickedByKey && pickedByKey === panel.name && document.activeElement === document.body) surface.focus({ preventScroll: true });
  });

  /** @type {[number | null, number | null]} */
  let source = [-1, -1];
  function forPaper() {
    const whole = picture(panel, { ...size, shownWidth: grid.columns * cellWidth, shownHeight: grid.rows * cellHeight }, true);
    whole.light(...source);
    return whole.element;
  }
  const linked = (/** @type {Axis} */ axis, /** @type {Keys} */ keys) => (axis.link && axis.link in keys ? (axis.keys ?? axis.indices).indexOf(keys[axis.link]) : null);
  return {
    element: downloadable(pane, [panel.title, panel.caption].filter(Boolean).join(" · "), () => tableOf(panel), forPaper),
    forPaper, scrolls: around.scrolls,
    selectedKeys: panel.result ? keysAt(chosen[0], chosen[1]) : null,
    /** Outlines the entries that these keys of a result came from. @param {Keys | null | undefined} keys */
    light(keys) {
      source = keys ? [linked(panel.rows, keys), linked(panel.columns, keys)] : [-1, -1];
      if (source.every((each) => each === null)) source = [-1, -1];
      light(...source);
      queueMicrotask(() => reveal(...source));
    },
  };
}
