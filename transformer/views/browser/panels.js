// A row of matrices and the signs between them, sized to fit. Hovering the result lights what it came from.
import { clamp, html, textWidth } from "./dom.js";
import { leftMargin, matrix } from "./matrix.js";

const FEW = 16; // an axis this short gets room for digits
const DIGIT_WIDTH = 29;
const WIDEST_CELL = 64;
const GAP = 12;
const THIN_ROW = 24; // of a vector or two, such as a bias
const LABELS_HEIGHT = 76;

const columnsOf = (panel) => panel.columns.indices.length;
const rowsOf = (panel) => panel.rows.indices.length;

function naturalWidth(panel) {
  const count = columnsOf(panel);
  if (count <= FEW) return count * (panel.scale === "plain" && rowsOf(panel) === 1 ? 110 : 52);
  return panel.columns.labels ? clamp(count * 16, 360, 620) : clamp(count * 7, 280, 900);
}

// Each sign, and each panel with those that sit below it.
function stacksOf(items) {
  const stacks = [];
  for (const item of items) {
    if (item.below) stacks.at(-1).push(item);
    else if (item !== "") stacks.push(typeof item === "string" ? item : [item]);
  }
  return stacks;
}

// Shrinks all panels alike, but spares those that can still show digits if there is room for that.
function cellWidths(stacks, width, keepDigits) {
  const tops = stacks.filter(Array.isArray).map(([panel]) => panel);
  const signs = stacks.filter((stack) => !Array.isArray(stack));
  const fixed = signs.reduce((sum, sign) => sum + textWidth(sign, 17), 0) + tops.reduce((sum, panel) => sum + leftMargin(panel) + 14, 0);
  const room = width - fixed - GAP * stacks.length;
  const sized = (share, spare) => (panel) => {
    const floor = columnsOf(panel) <= FEW && spare(panel) ? DIGIT_WIDTH : 0;
    const natural = naturalWidth(panel) / columnsOf(panel);
    return clamp(natural * share, floor, Math.max(natural, WIDEST_CELL));
  };
  const fits = (cell) => tops.reduce((sum, panel) => sum + Math.max(cell(panel) * columnsOf(panel), 82 - leftMargin(panel)), 0) <= room;
  for (const spare of [() => true, (panel) => keepDigits || panel.result, () => keepDigits]) {
    for (let share = 2; share > 0.2; share -= 0.02) if (fits(sized(share, spare))) return { cellWidth: sized(share, spare), lines: 1 };
  }
  return { cellWidth: sized(keepDigits ? 0.7 : 0.3, () => keepDigits), lines: 2 }; // too wide: it wraps
}

export function panels(items, { width, height = 260, keepDigits = false, onPick }) {
  const stacks = stacksOf(items);
  const { cellWidth, lines } = cellWidths(stacks, width, keepDigits);
  const lineHeight = (height - LABELS_HEIGHT * (lines - 1)) / lines;
  const drawn = [];
  const lightOperands = (keys) => {
    const from = keys ?? drawn.find((each) => each.selectedKeys)?.selectedKeys;
    for (const each of drawn) if (!each.selectedKeys) each.light(from);
  };
  const draw = (panel, stack) => {
    const thin = stack.slice(1).filter((each) => rowsOf(each) <= 2);
    const taken = LABELS_HEIGHT * (stack.length - 1) + THIN_ROW * thin.reduce((sum, each) => sum + rowsOf(each), 0);
    const room = (lineHeight - taken) / (stack.length - thin.length);
    const tallest = panel.scale === "plain" && rowsOf(panel) === 1 ? 90 : rowsOf(panel) === 1 || thin.includes(panel) ? THIN_ROW : 38;
    const shortest = panel.rows.labels && rowsOf(panel) <= 40 ? 12 : keepDigits ? 13 : 0;
    const cellHeight = clamp(room / rowsOf(panel), shortest, tallest);
    const left = Math.max(...stack.map(leftMargin));
    drawn.push(matrix(panel, { cellWidth: cellWidth(panel), cellHeight, left }, { onPick, onHover: lightOperands }));
    return drawn.at(-1).element;
  };
  const children = stacks.map((stack) =>
    Array.isArray(stack) ? html("div", {}, stack.map((panel) => draw(panel, stack))) : html("span", { class: "sign" }, stack),
  );
  lightOperands(null);
  return html("div", { class: "panels" }, children);
}
