// Where lanes meet: attention's ribbons, and the cables that carry the encoder's output to the decoder's K and V.
// @ts-check
/** @import { BoxAttention } from "../../ui/browser/types" */
/** @import { Pen, Point } from "./pen.js" */
/** @import { PlacedBand, PlacedBox } from "./layout.js" */
import { range, svg } from "../../ui/browser/dom.js";
import { floatsOf } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { sourcePitch } from "./cells.js";
import { CABLE } from "./layout.js";
import { fitted } from "./pen.js";

const FAINTEST = 0.004; // a ribbon for less would not tint a pixel

/** The weights that one lane gives the keys in sight, in the head that is shown. @param {BoxAttention} attention @param {number} keys @param {number} lane */
export function weightsOf({ head, heads }, keys, lane) {
  /** @type {Float32Array} */
  const values = floatsOf(heads.find((each) => each.head === head)?.values);
  return Array.from(values.subarray(lane * keys, (lane + 1) * keys), (weight) => (weight > 0 ? weight : 0));
}

/** @param {PlacedBox} placedBox @param {string} type */
export const part = ({ contents }, type) => contents.find((each) => each.type === type) ?? contents[0];

/** Where a key's cable enters cross-attention. They keep their order around every bend. @param {PlacedBox} fed @param {number} keys @param {number} key */
function entry(fed, keys, key) {
  const { start, length } = part(fed, "cables");
  return start + ((keys - key - 0.5) * length) / keys;
}

/** How far into the box a cable reaches. Downwards its token is named there. @param {Pen} pen */
const inside = (pen) => (pen.downwards ? 36 : 12);

/** All that flow into one lane. They arrive side by side, and are as wide together in every lane, since the weights add up to 1.
 * @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} placedBox @param {PlacedBand} keys @param {number} lane */
export function ribbonsInto(pen, placed, placedBox, keys, lane) {
  const zone = placedBox.contents.find(({ type }) => type === "ribbons");
  const { attention } = placedBox.box;
  if (!zone || !attention) return [];
  const [count, end] = [keys.band.tokens.length, zone.start + zone.length];
  const weights = weightsOf(attention, count, lane);
  const whole = Math.min(placed.thickness * 0.8, 13);
  let filled = placed.laneAt(lane) - whole / 2;
  return range(count).filter((key) => weights[key] > FAINTEST).map((key) => {
    const width = weights[key] * whole;
    const to = (filled += width) - width / 2;
    const [along, across] = attention.is_cross ? [entry(placedBox, count, key), placed.boxTop + inside(pen)] : [zone.start, placed.laneAt(key)];
    const middle = (along + end) / 2;
    const bends = attention.is_cross ? [pen.xy(along, across + 0.8 * (to - across)), pen.xy(along + 0.25 * (end - along), to)] : [pen.xy(middle, across), pen.xy(middle, to)];
    return pen.stroke(`M${pen.xy(along, across)}C${bends.join(" ")} ${pen.xy(end, to)}`, "var(--ribbon)", width, { "stroke-opacity": (0.3 + 0.42 * weights[key]).toFixed(2), [attention.is_cross ? "data-source" : "data-key"]: key });
  });
}

/** The way of a cable that has to go around other boxes, as far as the edge of cross-attention.
 * @param {Pen} pen @param {PlacedBand} source @param {number} turn Where it enters. @param {number} key @returns {Point[]} */
function detour(pen, { band, end, boxBottom, laneAt }, turn, key) {
  const count = band.tokens.length;
  if (pen.downwards) {
    const [clear, margin] = [end + 8 + (key * 28) / count, 1 + (key * 21) / count];
    return [[clear, laneAt(key)], [clear, margin], [turn, margin]];
  }
  const outward = (count - 1 - key) * CABLE;
  return [[end + 8 + outward, laneAt(key)], [end + 8 + outward, boxBottom + 26 + outward], [turn, boxBottom + 26 + outward]];
}

/** It carries one token's last vector to cross-attention, where it ends in that token's K and V.
 * @param {Pen} pen @param {PlacedBand} source @param {PlacedBand} placed @param {PlacedBox} fed @param {number} key */
export function cable(pen, source, placed, fed, key) {
  const count = source.band.tokens.length;
  const [from, lane, turn] = [source.end - 7, source.laneAt(key), entry(fed, count, key)];
  const [row, socket] = [placed.lanesTop + (key + 0.5) * sourcePitch(placed, source), placed.boxTop + (pen.downwards ? 3 : inside(pen) - 8)];
  const isDirect = !pen.downwards && fed.start >= source.end - 1;
  const gauge = Math.min((0.66 * part(fed, "cables").length) / count, 9);
  /** @type {Point[]} */
  const corners = isDirect ? [[turn, lane]] : detour(pen, source, turn, key);
  /** @type {Point[]} */
  const ending = fed.isOpen ? [[turn, row], [part(fed, "labels").start + 3, row]] : [[turn, socket]];
  const sweep = `M${pen.xy(from, lane)}C${pen.xy(from + 0.75 * (turn - from), lane)} ${pen.xy(turn, lane + 0.25 * (socket - lane))} ${pen.xy(turn, socket)}`;
  const isSweep = isDirect && !fed.isOpen;
  const wire = pen.stroke(isSweep ? sweep : pen.route([[from, lane], ...corners, ...ending], 14), "var(--k)", isSweep ? gauge : 1.7);
  if (fed.isOpen) return wire;
  if (!pen.downwards) return [wire, ["k", "v"].map((role, at) => pen.rect(turn - gauge / 2, socket + 4 * at, gauge, 4, { fill: `var(--${role})` }))];
  const [words, size] = fitted(source.band.tokens[key], 12, inside(pen) - 6);
  return [wire, pen.text(turn, placed.boxTop + inside(pen) / 2 + 1, words, { "font-size": size })];
}

/** @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} fed */
export function cablesLabel(pen, { boxTop, boxBottom, lanesTop }, fed) {
  const [{ start, length }, { start: boxStart, isOpen }] = [part(fed, "cables"), fed];
  const letter = (/** @type {string} */ role) => svg("tspan", { fill: `var(--${role})`, "font-weight": 700, "font-size": 14 }, role.toUpperCase());
  const words = [letter("k"), ", ", letter("v")];
  if (pen.downwards) return pen.text(boxStart + 12, boxBottom - (isOpen ? 28 : 8), [...words, ` ${say("flow_feed_from")}`], { "text-anchor": "end", "font-size": 11 });
  return [
    pen.text(start + length + 8, boxTop - 15, [...words, ` ${say("flow_feed")}`], { "text-anchor": "start", "font-size": 11 }),
    !isOpen && pen.text(boxStart - 8, lanesTop - 6, [letter("q")]),
  ];
}
