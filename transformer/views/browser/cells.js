// The inside of a matrix: colours, digits, hatching and outlines.
import { range, svg } from "./dom.js";
import { NEGATIVE, POSITIVE, WEIGHT, bytesOf, compact, picture, rgba } from "./numbers.js";
import { say } from "./words.js";

const MOST_RECTANGLES = 100; // beyond this, the cells are one image

function shade(panel, value, limit) {
  if (panel.scale === "plain") return [WEIGHT, 0.12];
  if (panel.scale === "digits") return [WEIGHT, 0];
  if (panel.scale === "mask") return [WEIGHT, value ? 0.3 : 0];
  if (!Number.isFinite(value)) return [WEIGHT, 0];
  const colour = panel.scale !== "signed" ? WEIGHT : value < 0 ? NEGATIVE : POSITIVE;
  return [colour, Math.min(1, Math.abs(value) / limit)];
}

function colours(panel, values, limit, { columns, rows, cellWidth, cellHeight }) {
  if (values.length <= MOST_RECTANGLES) {
    return Array.from(values, (value, at) => {
      const place = { x: (at % columns) * cellWidth, y: Math.floor(at / columns) * cellHeight };
      const [colour, alpha] = shade(panel, value, limit);
      const paint = { fill: `rgb(${colour})`, "fill-opacity": alpha, "shape-rendering": "crispEdges" };
      return svg("rect", { ...place, width: cellWidth, height: cellHeight, ...paint });
    });
  }
  const href = picture(columns, rows, (pixels) =>
    values.forEach((value, at) => {
      const [colour, alpha] = shade(panel, value, limit);
      for (let channel = 0; channel < 3; channel++) pixels[4 * at + channel] = colour[channel];
      pixels[4 * at + 3] = 255 * alpha;
    }),
  );
  const size = { width: columns * cellWidth, height: rows * cellHeight };
  return svg("image", { href, ...size, preserveAspectRatio: "none", style: "image-rendering: pixelated" });
}

// One path over the flagged cells, each row's neighbours joined into a run.
function runs(flagged, { columns, rows, cellWidth, cellHeight }) {
  let path = "";
  for (const row of range(rows)) {
    for (let column = 0; column < columns; column++) {
      const first = column;
      while (column < columns && flagged(row * columns + column)) column++;
      const width = (column - first) * cellWidth;
      if (width) path += `M${first * cellWidth} ${row * cellHeight}h${width}v${cellHeight}h${-width}z`;
    }
  }
  return path;
}

function digits(panel, values, limit, { columns, cellWidth, cellHeight }) {
  const whole = panel.scale === "plain" || panel.scale === "mask";
  const size = Math.min(cellHeight - 3, cellWidth / (panel.scale === "mask" ? 1.2 : 2.9), whole ? 17 : 14);
  if (size < 9) return null;
  const texts = Array.from(values, (value, at) => {
    const place = { x: ((at % columns) + 0.5) * cellWidth, y: (Math.floor(at / columns) + 0.5) * cellHeight + size / 3 };
    const fill = shade(panel, value, limit)[1] > 0.68 ? "white" : null;
    return svg("text", { ...place, fill }, whole ? String(value) : compact(value));
  });
  return svg("g", { class: "digits", "font-size": size, "text-anchor": "middle" }, texts);
}

// A matrix with no colour and no digits should not look like a failure to draw.
function blankNote(values, limit, { columns, rows, cellWidth, cellHeight }) {
  const middle = { x: (columns * cellWidth) / 2, y: (rows * cellHeight) / 2 + 5, "text-anchor": "middle" };
  return values.every((value) => Math.abs(value) < limit / 1000) && svg("text", { ...middle, "font-size": 14 }, say("all_zero"));
}

function groupOutlines(groups, { columns, rows, cellWidth, cellHeight }) {
  const down = groups === "columns";
  return range(down ? columns : rows).map((index) =>
    svg("rect", {
      x: (down ? index * cellWidth : 0) + 1.5, width: (down ? 1 : columns) * cellWidth - 3,
      y: (down ? 0 : index * cellHeight) + 1.5, height: (down ? rows : 1) * cellHeight - 3,
      rx: 6, fill: "none", stroke: "currentColor", "stroke-opacity": 0.7,
    }),
  );
}

export function cells(panel, values, limit, grid) {
  const flags = Object.fromEntries(Object.entries(panel.flags ?? {}).map(([name, each]) => [name, bytesOf(each)]));
  const isMasked = (at) => values[at] === -Infinity || flags.masked?.[at] || (panel.scale === "mask" && !values[at]);
  const stripe = svg("path", { d: "M-1 1l2-2M0 6l6-6M5 7l2-2", stroke: "#888", "stroke-opacity": 0.6 });
  const corner = (at) => `M${((at % grid.columns) + 1) * grid.cellWidth} ${Math.floor(at / grid.columns) * grid.cellHeight}h-10l10 10z`;
  const marked = flags.marked ? range(values.length).filter((at) => flags.marked[at]) : [];
  return [
    svg("pattern", { id: "glass-hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse" }, stripe),
    colours(panel, values, limit, grid),
    svg("path", { class: "masked", d: runs(isMasked, grid), fill: "url(#glass-hatch)" }),
    marked.map((at) => svg("path", { class: "marked", d: corner(at) })),
    panel.groups && groupOutlines(panel.groups, grid),
    digits(panel, values, limit, grid) ?? blankNote(values, limit, grid),
  ];
}

export function legend(scale, limit, x, y) {
  if (["plain", "digits", "mask"].includes(scale)) return null;
  const signed = scale === "signed";
  const stops = signed ? [[0, NEGATIVE, 1], [0.5, NEGATIVE, 0], [0.5, POSITIVE, 0], [1, POSITIVE, 1]] : [[0, WEIGHT, 0], [1, WEIGHT, 1]];
  const end = limit < 0.01 ? limit.toExponential(0) : compact(limit);
  return svg(
    "g", { transform: `translate(${x} ${y})`, "font-size": 10 },
    svg("linearGradient", { id: `glass-${signed}` }, stops.map(([offset, colour, alpha]) => svg("stop", { offset, "stop-color": rgba(colour, alpha) }))),
    svg("text", { x: 27, y: 8, "text-anchor": "end" }, signed ? `−${end}` : "0"),
    svg("rect", { x: 30, width: 34, height: 8, fill: `url(#glass-${signed})`, stroke: "#8886" }),
    svg("text", { x: 67, y: 8 }, end),
  );
}
