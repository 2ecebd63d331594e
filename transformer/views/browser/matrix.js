// One labelled matrix: its title, axes, hover and selection. See views/panel.py for its data.
import { cells, legend } from "./cells.js";
import { clamp, drawing, hideTip, range, showTip, svg, textWidth, typeset } from "./dom.js";
import { downloadable, tableLabel } from "./downloads.js";
import { ROLE_COLOURS, floatsOf, largestFinite, precise } from "./numbers.js";
import { isolated, say } from "./words.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const NARROWEST = 96;

const labelAt = (axis, at) => axis.labels?.[at] ?? String(axis.indices[at]);
const widestLabel = (axis) => Math.max(...axis.indices.map((_, at) => textWidth(labelAt(axis, at))));

function axisTitle({ name, indices, total }) {
  return indices.length < total ? say("part_of_axis", { name, shown: indices.length, total }) : name;
}

export function leftMargin(panel) {
  return (panel.rows.name ? 16 : 0) + widestLabel(panel.rows) + 6;
}

// Every label if they fit; otherwise every nth.
function ticks(axis, cell, room) {
  const needed = Math.ceil(room / cell);
  const every = axis.labels ? needed : 2 ** Math.ceil(Math.log2(needed));
  return range(axis.indices.length).filter((at) => at % every === 0);
}

function axes(panel, { cellWidth, cellHeight, rows }, left, top, slanted) {
  const columnLabel = (at) => {
    const place = `translate(${left + (at + 0.5) * cellWidth} ${top - 5})${slanted ? " rotate(-55)" : ""}`;
    return svg("text", { transform: place, "text-anchor": slanted ? "start" : "middle" }, labelAt(panel.columns, at));
  };
  const rowLabel = (at) =>
    svg("text", { x: left - 4, y: top + (at + 0.5) * cellHeight + 4, "text-anchor": "end" }, labelAt(panel.rows, at));
  const side = `translate(10 ${top + (rows * cellHeight) / 2}) rotate(-90)`;
  return [
    ticks(panel.columns, cellWidth, panel.columns.labels ? 12 : 24).map(columnLabel),
    ticks(panel.rows, cellHeight, panel.rows.labels ? 11 : 15).map(rowLabel),
    svg("text", { transform: side, "text-anchor": "middle", "font-size": 11, opacity: 0.7 }, axisTitle(panel.rows)),
  ];
}

// "encoder.0.self_attention.q  1×4×7×32", cut from the left to fit.
function fitted(caption, width) {
  const room = Math.floor(width / 5);
  return caption.length <= room ? caption : `…${caption.slice(-(room - 1))}`;
}

function wording(panel, row, column, value) {
  const [first, second] = [[panel.rows, row], [panel.columns, column]].map(([axis, at]) => ({ axis, label: labelAt(axis, at) }));
  if (panel.attention) {
    const [query, key] = first.axis.dimension < second.axis.dimension ? [first, second] : [second, first];
    return say("attends", { query: query.label, key: key.label, weight: precise(value) });
  }
  const where = [first, second].filter(({ axis }) => axis.name).map(({ axis, label }) => `${axis.name} ${isolated(label)}`);
  return `${where.join(", ")}: ${precise(value)}`;
}

function tableOf(panel, values) {
  const heading = (axis, at) => (axis.labels ? tableLabel(axis.indices[at], axis.labels[at]) : axis.indices[at]);
  const columns = range(panel.columns.indices.length);
  return [
    [`${panel.rows.name} \\ ${panel.columns.name}`, ...columns.map((at) => heading(panel.columns, at))],
    ...panel.rows.indices.map((_, row) => [heading(panel.rows, row), ...columns.map((at) => values[row * columns.length + at])]),
  ];
}

// The full index of the cell at these entries of the two shown axes.
function indexAt(panel, rowEntry, columnEntry) {
  const index = [...panel.index];
  if (panel.rows.dimension != null) index[panel.rows.dimension] = rowEntry;
  if (panel.columns.dimension != null) index[panel.columns.dimension] = columnEntry;
  return index;
}

// Returns its element, and `light(keys)`, which outlines the entries that those keys of a result came from.
export function matrix(panel, { cellWidth, cellHeight, left }, { onPick, onHover }) {
  const values = floatsOf(panel.values);
  const grid = { rows: panel.rows.indices.length, columns: panel.columns.indices.length, cellWidth, cellHeight };
  const [width, height] = [grid.columns * cellWidth, grid.rows * cellHeight];
  const limit = panel.limit ?? (panel.scale === "weights" ? 1 : largestFinite(values));
  const widest = widestLabel(panel.columns);
  const slanted = Boolean(panel.columns.labels) && widest > cellWidth - 1;
  const top = 20 + (panel.caption ? 13 : 0) + (slanted ? 0.82 * widest + 12 : widest ? 17 : 3);
  const outerWidth = Math.max(left + width + (slanted ? Math.max(0.58 * widest - cellWidth / 2, 3) : 3), NARROWEST, textWidth(panel.title, 15) + 26);
  const columnsTitle = axisTitle(panel.columns);
  const legendBeside = width > textWidth(columnsTitle, 11) + NARROWEST;

  const outline = (kind) => svg("rect", { class: kind, fill: "none", stroke: "currentColor", "stroke-width": 2, display: "none" });
  const [lit, selected] = [outline("lit"), outline("selected")];
  const place = (rectangle, row, column) => {
    const [x, across] = column === null ? [0, width] : [column * cellWidth, Math.max(cellWidth, 2)];
    const [y, down] = row === null ? [0, height] : [row * cellHeight, Math.max(cellHeight, 2)];
    const display = row === -1 || column === -1 ? "none" : "inline";
    for (const [name, value] of Object.entries({ x, y, width: across, height: down, display })) rectangle.setAttribute(name, value);
  };
  const entryOf = (axis) => (axis.dimension == null ? 0 : panel.index[axis.dimension]);
  const chosen = panel.result ? [panel.rows, panel.columns].map((axis) => axis.indices.indexOf(entryOf(axis))) : null;
  if (chosen) place(selected, ...chosen);

  const keysAt = (row, column) =>
    Object.fromEntries([[panel.rows, row], [panel.columns, column]].map(([axis, at]) => [axis.link, (axis.keys ?? axis.indices)[at]]));
  const under = (event) => {
    const box = surface.getBoundingClientRect();
    const row = Math.floor(((event.clientY - box.top) / box.height) * grid.rows);
    const column = Math.floor(((event.clientX - box.left) / box.width) * grid.columns);
    return [clamp(row, 0, grid.rows - 1), clamp(column, 0, grid.columns - 1)];
  };
  const pick = (row, column) => onPick(panel.selects || panel.name, indexAt(panel, panel.rows.indices[row], panel.columns.indices[column]));
  const canPick = Boolean(panel.name && onPick);
  let cursor = chosen ?? [0, 0];
  const surface = svg("rect", {
    class: "surface", width, height, fill: "transparent", stroke: ROLE_COLOURS[panel.role] ?? "#8887", "stroke-width": panel.role ? 2 : 1,
    cursor: canPick ? "pointer" : null, tabindex: 0, role: "application", "aria-label": `${panel.title}. ${say("matrix_keys")}`,
    "data-id": panel.result ? "result" : null, "data-rows": grid.rows, "data-columns": grid.columns,
    onmousedown: (event) => event.preventDefault(), // a click leaves the arrow keys to the page
    onclick(event) {
      document.activeElement?.blur(); // which first sends what was typed
      if (canPick) pick(...under(event));
    },
    onmousemove: (event) => point(event, ...under(event)),
    onmouseleave: leave, onblur: leave,
    onkeydown(event) {
      if (event.key === "Enter" && canPick) pick(...cursor);
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      cursor = [clamp(cursor[0] + step[0], 0, grid.rows - 1), clamp(cursor[1] + step[1], 0, grid.columns - 1)];
      const box = surface.getBoundingClientRect();
      point({ clientX: box.left + cursor[1] * cellWidth, clientY: box.top + (cursor[0] + 0.5) * cellHeight }, ...cursor);
    },
  });
  function point(event, row, column) {
    showTip(event, wording(panel, row, column, values[row * grid.columns + column]));
    if (panel.result) onHover?.(keysAt(row, column));
    place(lit, row, column);
  }
  function leave() {
    hideTip();
    place(lit, -1, -1);
    onHover?.(null);
  }

  const below = top + height;
  const element = drawing(
    outerWidth, below + (legendBeside || !columnsTitle ? 19 : 32), panel.title,
    svg("text", { y: 14, "font-size": 15, "font-weight": 600, fill: ROLE_COLOURS[panel.role] }, typeset(panel.title, true)),
    panel.caption && svg("text", { y: 29, "font-size": 10.5, opacity: 0.7 }, svg("title", {}, panel.caption), fitted(panel.caption, outerWidth)),
    axes(panel, grid, left, top, slanted),
    svg("g", { transform: `translate(${left} ${top})` }, cells(panel, values, limit, grid), lit, selected, surface),
    svg("text", { x: Math.min(left, outerWidth - textWidth(columnsTitle, 11)), y: below + 14, "font-size": 11, opacity: 0.7 }, columnsTitle),
    legend(panel.scale, limit, Math.max(Math.min(outerWidth, left + width) - NARROWEST, 0), below + (legendBeside || !columnsTitle ? 6 : 20)),
  );
  element.dataset.name = panel.name ?? "";
  element.classList.toggle("result", Boolean(panel.result));
  const linked = (axis, keys) => (axis.link && axis.link in keys ? (axis.keys ?? axis.indices).indexOf(keys[axis.link]) : null);
  return {
    element: downloadable(element, panel.name || panel.title, () => tableOf(panel, values)),
    selectedKeys: chosen && keysAt(...chosen),
    light(keys) {
      const [row, column] = [panel.rows, panel.columns].map((axis) => (keys ? linked(axis, keys) : null));
      if (row === null && column === null) place(lit, -1, -1);
      else place(lit, row, column);
    },
  };
}
