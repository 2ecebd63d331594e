// A row of matrices and the signs between them, sized to fit. Hovering the result lights what it came from.
// @ts-check
/** @import { Panel, Pick, Size } from "./types" */
import { clamp, html, textWidth } from "./dom.js";
import { leftMargin, titleWidth } from "./frame.js";
import { matrix } from "./matrix.js";
import { say } from "./words.js";

const FEW = 16; // an axis this short gets room for digits
const DIGIT_WIDTH = 29;
const LABEL_PITCH = 13; // a token's row or column is never narrower; it scrolls instead
const WORD_WIDTH = 56;
const WIDEST_CELL = 64;
const GAP = 12;
const THIN_ROW = 24; // of a vector or two, such as a bias
const LABELS_HEIGHT = 76;
const LOWEST = 110;
const PHONE = 520;

/** @typedef {Panel[] | string} Stack A sign, or a panel with those that sit below it. */
/** @typedef {{ width: number, height?: number, keepDigits?: boolean, onPick?: Pick, fill?: boolean }} Options */

const columnsOf = (/** @type {Panel} */ panel) => panel.columns.indices.length;
const rowsOf = (/** @type {Panel} */ panel) => panel.rows.indices.length;
const isStrip = (/** @type {Panel} */ panel) => panel.scale === "plain" && rowsOf(panel) === 1;

/** @param {Panel} panel */
function naturalWidth(panel) {
  const count = columnsOf(panel);
  if (count <= FEW || panel.words) return count * (isStrip(panel) || panel.words ? 110 : 52);
  return panel.columns.labels ? clamp(count * 16, 360, 620) : clamp(count * 7, 280, 900);
}

/** @param {(Panel | string)[]} items */
function stacksOf(items) {
  /** @type {Stack[]} */
  const stacks = [];
  for (const item of items) {
    const last = stacks.at(-1);
    if (typeof item !== "string" && item.below && Array.isArray(last)) last.push(item);
    else if (item !== "") stacks.push(typeof item === "string" ? item : [item]);
  }
  return stacks;
}

/** Shrinks all panels alike, but spares those that can still show digits if there is room for that.
 * @param {Stack[]} stacks @param {number} width @param {boolean} keepDigits */
function widthsOf(stacks, width, keepDigits) {
  const tops = stacks.filter((stack) => typeof stack !== "string").map(([panel]) => panel);
  const signs = stacks.filter((stack) => typeof stack === "string");
  const fixed = signs.reduce((sum, sign) => sum + textWidth(sign, 17), 0) + tops.reduce((sum, panel) => sum + leftMargin(panel) + 14, 0);
  const room = width - fixed - GAP * stacks.length;
  /** @param {number} share @param {(panel: Panel) => boolean} spare */
  const sized = (share, spare) => (/** @type {Panel} */ panel) => {
    const [count, natural] = [columnsOf(panel), naturalWidth(panel)];
    return clamp(natural * share, count <= FEW && (spare(panel) || count <= 2) ? count * DIGIT_WIDTH : 0, Math.max(natural, count * WIDEST_CELL));
  };
  const fits = (/** @type {(panel: Panel) => number} */ widthOf) => tops.reduce((sum, panel) => sum + Math.max(widthOf(panel), Math.max(82, titleWidth(panel) - 14) - leftMargin(panel)), 0) <= room;
  const spares = [() => true, (/** @type {Panel} */ panel) => keepDigits || Boolean(panel.result), () => keepDigits];
  for (const spare of width < PHONE ? spares.slice(0, 1) : spares) {
    for (let share = 2; share > (width < PHONE ? 0.5 : 0.2); share -= 0.02) if (fits(sized(share, spare))) return { widthOf: sized(share, spare), lines: 1 };
  }
  // Too wide: it wraps. On a phone each matrix gets a line, and the page scrolls.
  return width < PHONE ? { widthOf: sized(0.9, () => true), lines: 1 } : { widthOf: sized(keepDigits ? 0.7 : 0.4, spares[1]), lines: 2 };
}

/** @param {(Panel | string)[]} items @param {Options} options @returns {(string | { panel: Panel, size: Size }[])[]} */
export function arranged(items, { width, height = 260, keepDigits = false, fill = false }) {
  const stacks = stacksOf(items);
  const { widthOf, lines } = widthsOf(stacks, width, keepDigits);
  const lineHeight = (height - LABELS_HEIGHT * (lines - 1)) / lines;
  /** @param {Panel} panel @param {Panel[]} stack @returns {Size} */
  const sizeOf = (panel, stack) => {
    const [rows, columns, left] = [rowsOf(panel), columnsOf(panel), Math.max(...stack.map(leftMargin))];
    const thin = stack.slice(1).filter((each) => rowsOf(each) <= 2);
    const taken = LABELS_HEIGHT * (stack.length - 1) + THIN_ROW * thin.reduce((sum, each) => sum + rowsOf(each), 0);
    const down = Math.max((lineHeight - taken) / (stack.length - thin.length), LOWEST);
    const across = Math.min(fill ? columns * 1.3 * WIDEST_CELL : widthOf(panel), width - left - 30);
    const tallest = isStrip(panel) ? 90 : rows === 1 || thin.includes(panel) ? THIN_ROW : fill ? WIDEST_CELL : 38;
    const cellHeight = clamp(down / rows, panel.rows.labels || (keepDigits && rows <= FEW) ? LABEL_PITCH : 0, tallest);
    const narrowest = panel.words ? WORD_WIDTH : isStrip(panel) || (columns <= FEW && (keepDigits || width < PHONE)) ? DIGIT_WIDTH : panel.columns.labels ? LABEL_PITCH : 0;
    const cellWidth = Math.max(across / columns, narrowest);
    return { cellWidth, cellHeight, left, shownWidth: across, shownHeight: rows <= FEW ? rows * cellHeight : Math.min(down, rows * cellHeight) };
  };
  return stacks.map((stack) => (typeof stack === "string" ? stack : stack.map((panel) => ({ panel, size: sizeOf(panel, stack) }))));
}

/** @param {ReturnType<typeof arranged>} stacks @param {Pick} [onPick] */
export function linkedMatrices(stacks, onPick) {
  /** @param {Record<string, number> | null} keys */
  const onHover = (keys) => {
    const from = keys ?? all.find((each) => each.selectedKeys)?.selectedKeys;
    for (const each of all) if (!each.selectedKeys) each.light(from);
  };
  const drawn = stacks.map((stack) => (typeof stack === "string" ? stack : stack.map(({ panel, size }) => matrix(panel, size, { onPick, onHover }))));
  const all = drawn.filter((each) => typeof each !== "string").flat();
  onHover(null);
  return drawn;
}

/** @param {(Panel | string)[]} items @param {Options} options */
export function panels(items, options) {
  const drawn = linkedMatrices(arranged(items, options), options.onPick);
  const scrolls = drawn.some((stack) => typeof stack !== "string" && stack.some((each) => each.scrolls));
  return html(
    "div", { class: "panels" },
    drawn.map((stack) => (typeof stack === "string" ? html("span", { class: "sign" }, stack) : html("div", {}, stack.map((each) => each.element)))),
    scrolls && html("span", { class: "hint scroll-hint" }, say("scroll_hint")),
  );
}
