// How to read the picture: a sample of each mark, and a sentence.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Area } from "./layout.js" */
import { range, svg } from "../../ui/browser/dom.js";
import { NEGATIVE, POSITIVE } from "../../ui/browser/numbers.js";
import { wrapped } from "../../ui/browser/paper.js";
import { say } from "../../ui/browser/words.js";
import { pen } from "./pen.js";

const SAMPLE = 44;

/** In a row where the area is wide, and else in a column. @param {Picture} picture @param {Area} area */
export function legend({ width: features, bands }, { x, y, width }) {
  const { stroke, route, arrow } = pen(false);
  const scale = range(9).map((at) => svg("rect", { x: 4 * at, y: 3, width: 4, height: 13, fill: `rgb(${at < 4 ? NEGATIVE : POSITIVE})`, "fill-opacity": Math.abs(at - 4) / 4 }));
  const ribbons = [[17, 8], [3, 1.5]].map(([from, thickness]) => stroke(`M0 ${from}C18 ${from} 18 ${from > 9 ? 11 : 6} 36 ${from > 9 ? 11 : 6}`, "var(--ribbon)", thickness, { "stroke-opacity": 0.6 }));
  const bypass = svg("g", { opacity: 0.62 }, stroke(route([[2, 3], [2, 18], [32, 18], [32, 8]], 6), "currentColor", 1.6), arrow([32, 2], [0, -1], "currentColor"));
  const entries = [
    [scale, say("flow_key_strip", { shown: bands[0].boxes[0].strips[0].features.length, width: features })],
    [ribbons, say("flow_key_ribbon")],
    [bypass, say("flow_key_residual")],
  ];
  const isRow = width > 900;
  let down = 0;
  return svg("g", { class: "legend", "font-size": 11.5 }, entries.map(([sample, words], at) => {
    const lines = wrapped(words, 11, (isRow ? width / 3 - 16 : width) - SAMPLE, 5);
    const transform = `translate(${x + (isRow ? (at * width) / 3 : 0)} ${y + down})`;
    if (!isRow) down += Math.max(lines.length * 14, 24) + 10;
    return svg("g", { transform }, sample, lines.map((line, row) => svg("text", { x: SAMPLE, y: 12 + 14 * row, "fill-opacity": 0.8 }, line)));
  }));
}
