// The inside of a matrix: colours, digits, hatching and outlines.
// @ts-check
/** @import { Grid, Panel } from "./types" */
/** @import { Shade } from "./shading.js" */
import { range, svg, textWidth } from "./dom.js";
import { NEGATIVE, POSITIVE, WEIGHT, bytesOf, compact, largestFinite } from "./numbers.js";
import { runs } from "./shading.js";
import { say } from "./words.js";

const MOST_DIGITS = 1200;
const LEGEND_STEPS = 12;
const LARGE_MAP = 400;
const OUTLIER = 4; // times the size that 98% of a matrix's numbers stay below

/** Where the colours end. In a large matrix a few numbers would make all the others pale, so it ends before them.
 * @param {Panel} panel @param {Float32Array} values */
export function scaleOf(panel, values) {
  const largest = panel.limit ?? largestFinite(values);
  if (panel.limit || values.length <= LARGE_MAP) return { limit: largest, isClipped: false };
  if (panel.scale !== "weights") {
    const usual = values.map(Math.abs).sort()[Math.floor(0.98 * values.length)];
    const isClipped = usual > 0 && largest > OUTLIER * usual;
    return { limit: isClipped ? usual : largest, isClipped };
  }
  const count = panel.columns.indices.length;
  const peaks = Float32Array.from(panel.rows.indices, (_, row) => largestFinite(values.subarray(row * count, (row + 1) * count))).sort();
  const limit = Math.min(peaks[peaks.length >> 1], largest);
  return { limit, isClipped: limit < largest };
}

/** @param {Panel} panel @param {Float32Array} values @param {number} limit @returns {Shade} */
export function shadeOf({ scale }, values, limit) {
  if (scale === "plain") return () => [WEIGHT, 0.12];
  if (scale === "mask") return (at) => [WEIGHT, values[at] ? 0.3 : 0];
  return (at) => {
    const value = values[at];
    const colour = scale !== "signed" ? WEIGHT : value < 0 ? NEGATIVE : POSITIVE;
    return [colour, Number.isFinite(value) ? Math.min(1, Math.abs(value) / limit) : 0];
  };
}

/** @param {Panel} panel @param {Float32Array} values @param {Shade} shade @param {Grid} grid */
function digits(panel, values, shade, { columns, cellWidth, cellHeight }) {
  const whole = panel.scale === "plain" || panel.scale === "mask";
  const size = Math.min(cellHeight - 3, cellWidth / (panel.scale === "mask" ? 1.2 : 2.9), whole ? 17 : 14);
  if (!panel.words && (size < 9 || values.length > MOST_DIGITS)) return null;
  const words = panel.words?.flat();
  const texts = Array.from(values, (value, at) => {
    const place = { x: ((at % columns) + 0.5) * cellWidth, y: (Math.floor(at / columns) + 0.5) * cellHeight + size / 3 };
    const fill = shade(at)[1] > 0.68 ? "white" : null;
    if (words) return svg("text", { ...place, fill, "font-size": Math.min(size, (cellWidth - 4) / textWidth(words[at], 1)) }, words[at]);
    return svg("text", { ...place, fill }, whole ? String(value) : compact(value / 10 ** (panel.power ?? 0)));
  });
  return svg("g", { class: "digits", "font-size": size, "text-anchor": "middle" }, texts);
}

/** A matrix with no colour and no digits should not look like a failure to draw.
 * @param {Float32Array} values @param {number} limit @param {Grid} grid */
function blankNote(values, limit, { columns, rows, cellWidth, cellHeight }) {
  const middle = { x: Math.min(columns * cellWidth, 400) / 2, y: Math.min(rows * cellHeight, 200) / 2 + 5, "text-anchor": "middle" };
  return values.every((value) => Math.abs(value) < limit / 1000) && svg("text", { ...middle, "font-size": 14 }, say("all_zero"));
}

/** A stroke through each masked cell: plain lines, since slide programs do not draw patterns.
 * @param {(at: number) => boolean} isMasked @param {Grid} grid */
function hatching(isMasked, grid) {
  const d = runs((at) => (isMasked(at) ? "masked" : ""), grid).get("masked");
  if (!d) return null;
  const { columns, rows, cellWidth, cellHeight } = grid;
  let strokes = "";
  for (let at = 0; at < rows * columns; at++) {
    const [row, column] = [Math.floor(at / columns), at % columns];
    let length = 0; // each diagonal run is one stroke, begun at its lower left
    if (column > 0 && row < rows - 1 && isMasked(at + columns - 1)) continue;
    while (length <= row && column + length < columns && isMasked(at - length * (columns - 1))) length++;
    if (length) strokes += `M${column * cellWidth} ${(row + 1) * cellHeight}l${length * cellWidth} ${-length * cellHeight}`;
  }
  return [svg("path", { class: "masked", d, fill: "#888888", "fill-opacity": 0.13 }), svg("path", { d: strokes, fill: "none", stroke: "#888888", "stroke-opacity": 0.4 })];
}

/** All that lies over the colours. @param {Panel} panel @param {Float32Array} values @param {number} limit @param {Grid} grid */
export function markings(panel, values, limit, grid) {
  const [masked, marked] = ["masked", "marked"].map((name) => panel.flags?.[name] && bytesOf(panel.flags[name]));
  const isMasked = (/** @type {number} */ at) => values[at] === -Infinity || Boolean(masked?.[at]) || (panel.scale === "mask" && !values[at]);
  const corner = (/** @type {number} */ at) => `M${((at % grid.columns) + 1) * grid.cellWidth} ${Math.floor(at / grid.columns) * grid.cellHeight}h-10l10 10z`;
  return [
    (masked || panel.scale === "mask" || values.includes(-Infinity)) && hatching(isMasked, grid),
    marked && range(values.length).filter((at) => marked[at]).map((at) => svg("path", { class: "marked", d: corner(at) })),
    digits(panel, values, shadeOf(panel, values, limit), grid) ?? blankNote(values, limit, grid),
  ];
}

/** @param {Panel} panel @param {number} limit @param {boolean} isClipped @param {number} x @param {number} y */
export function legend(panel, limit, isClipped, x, y) {
  if (["plain", "mask"].includes(panel.scale)) return null;
  const low = panel.scale === "signed" ? -limit : 0;
  const samples = Float32Array.from(range(LEGEND_STEPS), (step) => low + ((limit - low) * step) / (LEGEND_STEPS - 1));
  const inUnits = limit / 10 ** (panel.power ?? 0);
  const [shade, end] = [shadeOf(panel, samples, limit), inUnits < 0.01 ? inUnits.toExponential(0) : compact(inUnits)];
  return svg(
    "g", { class: "legend", transform: `translate(${x} ${y})`, "font-size": 10 },
    svg("text", { x: 27, y: 8, "text-anchor": "end" }, low ? `${isClipped ? "≤" : ""}−${end}` : "0"),
    range(LEGEND_STEPS).map((step) => svg("rect", { x: 30 + 3 * step, width: 3, height: 8, fill: `rgb(${shade(step)[0]})`, "fill-opacity": shade(step)[1] })),
    svg("text", { x: 69, y: 8 }, isClipped ? `≥${end}` : end),
  );
}
