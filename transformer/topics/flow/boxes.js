// What stands behind the lanes: the stack's name, its layers, the boxes with their titles, and the residual paths.
// @ts-check
/** @import { Pen } from "./pen.js" */
/** @import { PlacedBand, PlacedBox } from "./layout.js" */
import { pressable, range, svg, textWidth } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";
import { GREY, fitted } from "./pen.js";

/** @type {Record<string, string>} By the kind of box. */
const TINTS = { input: GREY, attention: "rgb(112,76,230)", feed_forward: "rgb(20,160,190)", residual: "rgb(214,178,20)", norm: "rgb(214,178,20)", memory: "var(--k)", output: GREY };
const MOST_STACKED = 3;

/** An opaque shape with a wash of colour. @param {Pen} pen @param {[number, number, number, number]} area @param {string} tint @param {number} strength */
const card = (pen, area, tint, strength, more = {}) => [
  pen.rect(...area, { rx: 8, fill: "var(--page)" }),
  pen.rect(...area, { rx: 8, fill: tint, "fill-opacity": strength, stroke: tint, "stroke-opacity": 0.25, ...more }),
];

/** @param {Pen} pen @param {PlacedBand} placed */
export function stackName(pen, { band, start, boxTop, layer }) {
  const [name, room] = [say(`flow_${band.stack}`), pen.downwards ? 300 : layer.start - start + 10];
  const job = textWidth(name, 16) + textWidth(band.job) + 8 < room && svg("tspan", { dx: 8, "font-size": 12, "font-weight": 400, "fill-opacity": 0.7 }, band.job);
  return pen.text(start + 12, pen.downwards ? boxTop : boxTop - 12, job ? [name, job] : name, { "text-anchor": "start", "font-size": 16, "font-weight": 700 });
}

/** The open layer, with the nearest of the others behind it. @param {Pen} pen @param {PlacedBand} placed @param {(layer: number) => void} choose */
export function layers(pen, { band, layer, boxTop, boxBottom }, choose) {
  const [top, breadth] = [boxTop - 7, boxBottom - boxTop + 27];
  /** @param {number} side @param {number} count */
  const behind = (side, count) => range(Math.min(count, MOST_STACKED)).reverse().map((place) => {
    const [number, inset, out] = [band.layer + side * (place + 1), 7 * (place + 1), 13 * (place + 1)];
    const edge = side < 0 ? layer.start - out : layer.end + out;
    const label = say("layer_number", { number });
    return svg(
      "g", { class: "stacked", ...pressable(`${band.stack}-layer-${number}`, label, () => choose(number)) }, svg("title", {}, label),
      card(pen, [side < 0 ? edge : edge - 40, top + inset, 40, breadth - 2 * inset], GREY, 0.1),
      pen.text(edge - side * 6.5, top + inset + 12, count > MOST_STACKED && place === MOST_STACKED - 1 ? "…" : String(number), { "font-size": 9.5, "fill-opacity": 0.8 }),
    );
  });
  return [behind(-1, band.layer), behind(1, band.layers - 1 - band.layer), card(pen, [layer.start, top, layer.end - layer.start, breadth], GREY, 0.03)];
}

/** @param {Pen} pen @param {PlacedBand} placed */
export function layerName(pen, { band, layer, boxTop }) {
  const name = say("flow_layer_of", { number: band.layer, count: band.layers });
  const [along, across] = pen.downwards ? [layer.start + 13, boxTop + 4] : [layer.start + 8, boxTop - 14];
  return [
    pen.downwards && pen.rect(along - 7, across - 4, 14, textWidth(name, 11) + 4, { rx: 4, fill: "var(--page)" }),
    pen.text(along, across, name, { "text-anchor": "start", "font-size": 11, "fill-opacity": 0.75 }),
  ];
}

/** On one line if it fits, and else on two. @param {string} title @param {number} room */
function linesOf(title, room) {
  if (textWidth(title, 12) <= room) return [title];
  const breaks = [...title.matchAll(/[ -]/g)].map(({ index }) => index + 1);
  const at = breaks.sort((a, b) => Math.abs(a - title.length / 2) - Math.abs(b - title.length / 2))[0] ?? (/^[\w']+$/.test(title) ? 0 : Math.ceil(title.length / 2));
  return at ? [title.slice(0, at).trim(), title.slice(at)] : [title];
}

/** @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} placedBox */
function title(pen, { boxTop }, { box, isOpen, start, end, contents: [first] }) {
  const note = box.note && svg("tspan", { dx: 7, "font-size": 10.5, "font-weight": 400, "fill-opacity": 0.75 }, box.note);
  const bold = { "font-weight": 650, "font-size": 12 };
  const from = first?.type === "cables" && !pen.downwards ? first.start + first.length : start;
  if (pen.downwards) return pen.text(start + 12, boxTop + 8, [box.title, note], { ...bold, "text-anchor": "start" });
  if (isOpen) return pen.text(from + 10, boxTop + 13, [box.title, note], { ...bold, "font-size": 14, "text-anchor": "start" });
  const room = end - from - 4;
  const lines = box.note && textWidth(box.title, 10) < room ? [box.title] : linesOf(box.title, room);
  const size = Math.min(...lines.map((line) => fitted(line, 12, room)[1]));
  const hasNote = box.note && lines.length === 1;
  return [
    lines.map((line, at) => pen.text((from + end) / 2, boxTop + 11 + 12 * at, fitted(line, size, room)[0], { ...bold, "font-size": size })),
    hasNote && pen.text((from + end) / 2, boxTop + 24, fitted(box.note, 10.5, room)[0], { "font-size": fitted(box.note, 10.5, room)[1], "fill-opacity": 0.75 }),
  ];
}

/** @param {Pen} pen @param {PlacedBand} placed */
export function boxes(pen, placed) {
  return placed.boxes.map((each) => {
    const { box, isOpen, isClear, start, end } = each;
    const look = { ...(box.is_off && { "stroke-dasharray": "4 3", "stroke-opacity": 0.9 }), ...(isClear && { "stroke-opacity": 1, "stroke-width": 1.5 }) };
    return [card(pen, [start, placed.boxTop, end - start, placed.boxBottom - placed.boxTop], TINTS[box.kind], box.is_off ? 0 : isOpen ? 0.04 : 0.085, look), title(pen, placed, each)];
  });
}

/** From every lane before a sublayer, around it, to every lane's ⊕. @param {Pen} pen @param {PlacedBand} placed */
export function residuals(pen, { band, boxes, boxBottom, laneAt }) {
  return boxes.filter(({ box }) => box.kind === "residual").map(({ box, isOpen, contents }) => {
    const first = contents.find(({ type }) => type !== "names") ?? contents[0];
    const from = (boxes.find((each) => each.box.sublayer === box.sublayer)?.start ?? 0) - 8;
    const [to, around, top] = [first.start + first.length / 2, boxBottom + 11, laneAt(0)];
    const path = pen.route([[from, top], [from, around], [to, around], [to, isOpen ? boxBottom + 4 : top]]);
    const wire = svg(
      "g", { class: "residual", opacity: box.is_off ? 0.35 : 0.62 },
      pen.stroke(path, "currentColor", 1.6, { "stroke-dasharray": box.is_off && "2 4" }),
      pen.arrow([to, boxBottom - 2], [0, -1], "currentColor"),
      pen.stroke(band.tokens.map((_, lane) => `M${pen.xy(from, laneAt(lane))}h0.01`).join(""), "currentColor", 5, { "stroke-linecap": "round" }), // a dot on each lane
    );
    return [wire, pen.onLine((from + to) / 2, around, say(box.is_off ? "flow_residual_off" : "flow_residual"))];
  });
}
