// A batch as a stack of sheets, one for each sentence, with bands around the cells that share a statistic.
// @ts-check
/** @import { NormSide } from "../../ui/browser/types" */
import { range, svg } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

const ROW = 27;
export const STATISTICS = { gap: 8, cells: 1.8 }; // their room beside the sheets
const [AXIS, HEADER, EDGE] = [30, 24, 5];

/** @typedef {[row: number, column: number]} Cell Rows are counted on through all the sentences. */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {ReturnType<typeof stack>} Stack */

/** Where everything is. Each sheet lies a little to the right of the one before it.
 * @param {number[]} lengths @param {number} features @param {number} cell Its width. @param {boolean} hasWords Or else the rows have only numbers. */
export function stack(lengths, features, cell, hasWords) {
  const margin = hasWords ? 60 : 15;
  const [longest, last] = [Math.max(...lengths), lengths.length - 1];
  const shift = last && Math.min(hasWords ? 20 : 8, 40 / last);
  const [width, height] = [margin + features * cell + EDGE, HEADER + longest * ROW + EDGE];
  const places = lengths.flatMap((length, sentence) => range(length).map((token) => [sentence, token]));
  /** @param {number} sentence @returns {Box} */
  const sheet = (sentence) => ({ x: 1 + sentence * shift, y: AXIS + sentence * (height - 1), width, height });
  /** @param {number} sentence @param {number} token @param {number} column @returns {Box} */
  const box = (sentence, token, column, tokens = 1, columns = 1) =>
    ({ x: sheet(sentence).x + margin + column * cell, y: sheet(sentence).y + HEADER + token * ROW, width: columns * cell, height: tokens * ROW });
  const cells = places.flatMap((_, row) => range(features).map((column) => /** @type {Cell} */ ([row, column])));
  const boxOf = (/** @type {Cell} */ [row, column]) => box(places[row][0], places[row][1], column);
  return {
    lengths, features, longest, places, cells, cell, hasWords, sheet, box, boxOf,
    nameOf: (/** @type {Cell} */ [row, column]) =>
      `${last ? `${say("sentence_number", { number: places[row][0] })}, ${say("token")}` : say("sample")} ${places[row][1]}, ${say("feature")} ${column}`,
    right: sheet(last).x + width + 3, bottom: sheet(last).y + height + 3,
    /** @param {number} x @param {number} y */
    cellAt: (x, y) => cells.find((each) => holds(boxOf(each), x, y)) ?? null,
  };
}

const holds = (/** @type {Box} */ box, /** @type {number} */ x, /** @type {number} */ y) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
const middle = (/** @type {Box} */ { x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 + 4.5, "text-anchor": "middle" });
const before = (/** @type {Box} */ { x, y, height }) => ({ x: x - 4, y: y + height / 2 + 4, "text-anchor": "end" });
const inset = (/** @type {Box} */ { x, y, width, height }, by = 1.5) => ({ x: x + by, y: y + by, width: width - 2 * by, height: height - 2 * by, rx: 6 });
const faint = (/** @type {object} */ place, /** @type {string} */ text) => svg("text", { "font-size": 11, "fill-opacity": 0.7, ...place }, text);

/** Which μ a cell uses. @param {Stack} at @param {NormSide} side @param {Cell} cell */
export const groupOf = (at, { span }, [row, column]) => (span === "feature" ? column : span === "token" ? row : at.places[row][0]);

/** The cells that use one μ, as a box on each sheet. @param {Stack} at @param {NormSide} side @param {number} group */
function boxesOf(at, { span, counts_padding: isCounted }, group) {
  if (span === "feature") return at.lengths.map((length, sentence) => at.box(sentence, 0, group, isCounted ? at.longest : length));
  return [span === "token" ? at.box(at.places[group][0], at.places[group][1], 0, 1, at.features) : at.box(group, 0, 0, at.longest, at.features)];
}

/** @param {Stack} at @param {NormSide} side @param {number} group */
export const countOf = (at, side, group) => Math.round(boxesOf(at, side, group).reduce((sum, box) => sum + (box.width / at.cell) * (box.height / ROW), 0));

/** Where a group's statistics stand: under its column, or beside its rows. @param {Stack} at @param {NormSide} side @param {number} group @param {number} count @returns {Box} */
function statisticsBox(at, side, group, count) {
  const { x, y, height } = /** @type {Box} */ (boxesOf(at, side, group).at(-1));
  if (side.span === "feature") return { x, y: at.bottom + STATISTICS.gap, width: at.cell, height: count * 21 + 4 };
  return { x: at.right + STATISTICS.gap, y: y + (height - ROW) / 2, width: at.cell * STATISTICS.cells, height: ROW };
}

/** One group's boxes, strung together and tied to its statistics, if `count` of those are shown.
 * @param {Stack} at @param {NormSide} side @param {number} group @param {boolean} isLit */
export function band(at, side, group, isLit, count = 0) {
  const boxes = [...boxesOf(at, side, group), ...(count ? [statisticsBox(at, side, group, count)] : [])];
  const strings = boxes.slice(1).map((to, place) => {
    const from = boxes[place];
    if (side.span !== "feature") return `M${from.x + from.width - 1.5} ${to.y + ROW / 2}H${to.x + 1.5}`;
    const [x, y, bend] = [from.x + from.width / 2, from.y + from.height - 1.5, Math.min(HEADER, to.y - from.y - from.height)];
    return `M${x} ${y}V${to.y - bend}C${x} ${to.y - bend / 2} ${to.x + to.width / 2} ${to.y - bend / 2} ${to.x + to.width / 2} ${to.y + 1.5}`;
  });
  const look = isLit ? { "stroke-width": 2, "fill-opacity": 0.3 } : { "stroke-opacity": 0.3, "fill-opacity": 0.05 };
  return svg(
    "g", { class: isLit && "band-lit", stroke: side.colour, fill: side.colour, "stroke-dasharray": side.is_running && "4 3", ...look },
    boxes.map((box) => svg("rect", inset(box))), svg("path", { d: strings.join(""), fill: "none", "stroke-width": isLit && 3 }),
  );
}

/** @param {Stack} at @param {Cell} cell */
export const outline = (at, cell) => svg("rect", { ...inset(at.boxOf(cell), 1), fill: "none", stroke: "currentColor", "stroke-width": 2 });

/** @param {Stack} at @param {Cell} cell */
export function corner(at, cell) {
  const { x, y, width } = at.boxOf(cell);
  return svg("path", { class: "marked", d: `M${x + width - 3} ${y + 3}h-8l8 8z` });
}

/** Hatched. Only the input shows its zeros: nothing reads a norm's output there.
 * @param {Stack} at @param {number} sentence @param {number} token @param {boolean} withZeros */
function padding(at, sentence, token, withZeros) {
  const row = at.box(sentence, token, 0, 1, at.features);
  const strokes = range(Math.floor((row.width - 12) / 9)).map((each) => `M${row.x + 2 + 9 * each} ${row.y + ROW - 4}l14 ${8 - ROW}`);
  return [
    svg("path", { d: strokes.join(""), stroke: "#888888", "stroke-opacity": 0.25 }),
    faint(at.hasWords ? before(row) : middle(row), say("padding_row")),
    withZeros && range(at.features).map((column) => faint({ ...middle(at.box(sentence, token, column)), "font-size": 14 }, "0")),
  ];
}

/** The empty sheets, with the names of their axes. @param {Stack} at */
export function sheets(at, withZeros = false) {
  const isStack = at.lengths.length > 1;
  const label = (/** @type {number} */ token) => (at.hasWords ? `${say(isStack ? "token" : "sample")} ${token}` : String(token));
  const drawn = at.lengths.map((length, sentence) => {
    const sheet = at.sheet(sentence);
    return [
      svg("rect", { ...sheet, x: sheet.x + 2, y: sheet.y + 2, rx: 7, fill: "#888888", "fill-opacity": 0.25 }),
      svg("rect", { ...sheet, rx: 7, fill: "var(--page)" }),
      svg("rect", { ...sheet, rx: 7, fill: "#888888", "fill-opacity": 0.06, stroke: "#888888", "stroke-opacity": 0.8 }),
      range(at.longest).map((token) => (token < length ? faint(before(at.box(sentence, token, 0)), label(token)) : padding(at, sentence, token, withZeros))),
      isStack && svg("text", { x: sheet.x + 6, y: sheet.y + 16, "font-size": at.hasWords ? 12 : 11, "font-weight": 650 }, say("sentence_number", { number: sentence })),
    ];
  });
  const numbers = range(at.features).map((column) => faint({ ...middle(at.box(0, 0, column)), y: AXIS - 5 }, String(column)));
  return [faint({ ...middle(at.box(0, 0, 0, 1, at.features)), y: 11 }, say("feature")), numbers, drawn];
}

/** @param {Stack} at @param {string[]} texts In the order of `at.cells`. */
export const digits = (at, texts) => svg("g", { class: "digits", "font-size": Math.min(14, at.cell / 2.9) }, at.cells.map((cell, place) => svg("text", middle(at.boxOf(cell)), texts[place])));

/** Every group's μ and σ², and how far they reach. @param {Stack} at @param {NormSide} side @param {string[]} symbols @param {string[][]} groups */
export function statistics(at, side, symbols, groups) {
  const isBelow = side.span === "feature";
  const boxes = groups.map((_, group) => statisticsBox(at, side, group, symbols.length));
  /** @param {Box} box @param {number} which */
  const part = (box, which) => middle(isBelow ? { ...box, y: box.y + 2 + which * 21, height: 21 } : { ...box, x: box.x + (which * box.width) / symbols.length, width: box.width / symbols.length });
  const names = symbols.map((symbol, which) => svg("text", { ...part(boxes[0], which), ...(isBelow ? { x: boxes[0].x - 10 } : { y: boxes[0].y - 5 }), "font-weight": 650 }, symbol));
  const numbers = groups.map((texts, group) => texts.map((text, which) => svg("text", part(boxes[group], which), text)));
  return {
    element: svg("g", { "font-size": Math.min(13, at.cell / 3.1), "pointer-events": "none" }, names, numbers),
    right: Math.max(at.right, boxes[0].x + boxes[0].width), bottom: Math.max(at.bottom, boxes[0].y + boxes[0].height),
  };
}
