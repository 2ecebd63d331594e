// The first screen's picture: two rows of tokens, and attention as lines between them. See whole.py.
// @ts-check
/** @import { App, Whole } from "../ui/browser/types" */
import { drawing, html, pressable, range, svg, textWidth } from "../ui/browser/dom.js";
import { downloadable, tableLabel } from "../ui/browser/downloads.js";
import { POSITIVE, WEIGHT, floatsOf, printed, rgba } from "../ui/browser/numbers.js";

const [FONT, CHIP, PADDING, TITLE, ARCS, BETWEEN] = [17, 32, 10, 26, 58, 130];
const FAINTEST = 0.03;

/** Each token's middle and width, spread over the room. @param {string[]} labels @param {number} room */
function laidOut(labels, room) {
  const widths = labels.map((label) => Math.max(textWidth(label, FONT) + 12, 32));
  const gap = Math.max((room - 2 * PADDING - widths.reduce((sum, each) => sum + each)) / labels.length, 3);
  let x = PADDING;
  const chips = widths.map((width) => ({ x: (x += gap + width) - (gap + width) / 2, width }));
  return { chips, width: x + PADDING };
}

/** @param {Whole} data @param {number} room @param {App} app */
export function whole({ titles, keys, queries, weights: packed, among_keys: amongKeys, query, picked_key: pickedKey }, room, app) {
  const width = Math.max(...[keys, queries].map((labels) => laidOut(labels, room - 2).width));
  const [above, below] = [keys, queries].map((labels) => laidOut(labels, width).chips);
  const weights = floatsOf(packed);
  const weight = (/** @type {number} */ row, /** @type {number} */ key) => weights[row * keys.length + key];
  const keysTop = TITLE + (amongKeys ? ARCS : 4);
  const [readBottom, queriesTop] = [keysTop + CHIP + 24, keysTop + CHIP + 24 + BETWEEN + PADDING];
  const height = queriesTop + CHIP + TITLE + 6;

  const pick = (/** @type {number} */ row, /** @type {number} */ key) => app.set({ why: `link,${row},${key}` });
  const favourite = (/** @type {number} */ row) => range(keys.length).reduce((best, key) => (weight(row, key) > weight(row, best) ? key : best));
  /** @param {number} y @param {number} tall @param {string} title @param {number} titleAt */
  const box = (y, tall, title, titleAt) => [
    svg("rect", { x: 0.5, y, width: width - 1, height: tall, rx: 12, fill: "#8881", stroke: "#8888" }),
    svg("text", { x: PADDING + 2, y: titleAt, "font-size": 14, "font-weight": 600 }, title),
  ];
  /** @param {string} id @param {string} label @param {{ x: number, width: number }} at @param {number} y @param {boolean} isPicked @param {() => void} onPick */
  const chip = (id, label, { x, width: wide }, y, isPicked, onPick) => svg(
    "g", { "aria-pressed": String(isPicked), ...pressable(id, label, onPick) },
    svg("rect", { x: x - wide / 2, y, width: wide, height: CHIP, rx: 7, fill: "var(--page)", stroke: isPicked ? rgba(WEIGHT) : "#888", "stroke-width": isPicked ? 3 : 1 }),
    svg("text", { x, y: y + 22, "text-anchor": "middle", "font-size": FONT }, label),
  );

  const inside = amongKeys ? floatsOf(amongKeys) : [];
  const arcs = [...inside].map((strength, at) => {
    const [from, to] = [above[Math.floor(at / keys.length)].x, above[at % keys.length].x];
    const top = keysTop - Math.min(ARCS * 1.2, 22 + Math.abs(to - from) / 5);
    return strength > FAINTEST && from !== to && svg("path", { d: `M${from} ${keysTop}C${from} ${top} ${to} ${top} ${to} ${keysTop}`, "stroke-width": 1 + 4 * strength, opacity: 0.1 + 0.8 * strength });
  });
  const lines = below.flatMap(({ x: to }, row) => above.map(({ x: from }, key) => {
    const [strength, middle] = [weight(row, key), (readBottom + queriesTop) / 2];
    const opacity = row === query ? 0.25 + 0.75 * strength : 0.08 + 0.5 * strength;
    return strength > FAINTEST && svg("path", { d: `M${from} ${readBottom}C${from} ${middle} ${to} ${middle} ${to} ${queriesTop}`, "stroke-width": 1 + 7 * strength, opacity });
  }));
  const picture = drawing(
    width, height, titles.join(" · "),
    box(0.5, readBottom, titles[0], 20), box(queriesTop - PADDING, height - queriesTop + PADDING - 1, titles[1], height - 11),
    svg("g", { fill: "none", stroke: rgba(POSITIVE) }, arcs), svg("g", { fill: "none", stroke: rgba(WEIGHT), class: "links" }, lines),
    above.map((at, key) => [
      chip(`key-${key}`, keys[key], at, keysTop, key === pickedKey, () => pick(query, key)),
      svg("text", { x: at.x, y: readBottom - 7, "text-anchor": "middle", "font-size": 13, "font-weight": key === pickedKey && 700, onclick: () => pick(query, key) }, printed(weight(query, key))),
    ]),
    below.map((at, row) => chip(`query-${row}`, queries[row], at, queriesTop, row === query, () => pick(row, favourite(row)))),
  );
  const table = () => [["", ...above.map((_, key) => tableLabel(key, keys[key]))], ...below.map((_, row) => [tableLabel(row, queries[row]), ...above.map((__, key) => weight(row, key))])];
  const element = html("div", { class: "scrolls" }, downloadable(picture, titles[0], table));
  if (width > room) queueMicrotask(() => element.scrollTo(below[query].x - room / 2, 0));
  return element;
}
