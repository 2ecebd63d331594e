// Horizontal bars with their values, one or two to a label. A bar can be picked.
// @ts-check
/** @import { Bar, Bars } from "./types" */
import { drawing, pressable, svg, textWidth } from "./dom.js";
import { downloadable, tableLabel } from "./downloads.js";
import { NEGATIVE, POSITIVE, WEIGHT, largestFinite, printed, rgba } from "./numbers.js";

/** @param {Bars} block @param {number} width @param {(bar: Bar) => void} [onPick] */
export function barsDrawing({ title, bars: entries, series, limit, signed }, width, onPick) {
  const thickness = series.length > 1 ? 13 : 18;
  const pitch = series.length * thickness + 8;
  const top = 44;
  const labels = entries.map((entry) => (entry.chosen ? "✓ " : "") + entry.label);
  const left = Math.max(...labels.map((label) => textWidth(label, 13))) + 14;
  const values = entries.flatMap((entry) => entry.values);
  const below = -Math.min(0, ...values.filter(Number.isFinite));
  const scale = (width - left - 50) / (below + (limit ?? largestFinite(values)));
  const zero = left + below * scale;
  const fill = (/** @type {number} */ value, /** @type {number} */ which) => (which < series.length - 1 ? "#8889" : rgba(!signed ? WEIGHT : value < 0 ? NEGATIVE : POSITIVE));

  const rows = entries.map((entry, at) => {
    const lengths = entry.values.map((value) => Math.max(1, Math.abs(value) * scale));
    const action = onPick ? pressable(`bar-${at}`, `${entry.label}: ${entry.values.map((value) => printed(value, 3))}`, () => onPick(entry)) : {};
    return svg(
      "g", { class: "bar", transform: `translate(0 ${top + at * pitch})`, ...action },
      svg("rect", { class: entry.picked ? "backdrop picked" : "backdrop", y: -3, width, height: pitch - 2, rx: 4, fill: "transparent" }),
      svg("text", { x: left - 8, y: pitch / 2, "text-anchor": "end", "font-size": 13, "font-weight": entry.chosen ? 700 : 400 }, labels[at]),
      entry.values.map((value, which) => [
        svg("rect", { x: value < 0 ? zero - lengths[which] : zero, y: which * thickness, width: lengths[which], height: thickness - 1, rx: 2, fill: fill(value, which) }),
        svg("text", { x: zero + (value < 0 ? 0 : lengths[which]) + 4, y: (which + 0.5) * thickness + 3, "font-size": 11 }, printed(value, 3)),
      ]),
    );
  });
  const key = series.map((name, which) => [svg("tspan", { fill: fill(1, which) }, "■ "), `${name}\u2003`]);
  return drawing(
    width, top + entries.length * pitch, title,
    svg("text", { y: 14, "font-size": 15, "font-weight": 600 }, title),
    svg("text", { y: 32, "font-size": 11 }, key), rows,
  );
}

/** @param {Bars} data @param {number} width @param {(bar: Bar) => void} [onPick] */
export function bars(data, width, onPick) {
  const { title, bars: entries, series } = data;
  return downloadable(barsDrawing(data, width, onPick), title, () => [["", ...series], ...entries.map((entry, at) => [tableLabel(at, entry.label), ...entry.values])]);
}
