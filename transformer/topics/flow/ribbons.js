// Where lanes meet: attention's ribbons, and the cables that carry the encoder's output to the decoder's K and V.
// @ts-check
/** @import { Attention } from "./types" */
/** @import { Pen, Point } from "./pen.js" */
/** @import { PlacedBand, PlacedBox } from "./layout.js" */
import { range, svg } from "../../ui/browser/dom.js";
import { WEIGHT, floatsOf } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { sourcePitch } from "./cells.js";
import { CABLE } from "./layout.js";
import { fitted } from "./pen.js";

const FAINTEST = 0.004; // a ribbon for less would not tint a pixel

/** The weights that one lane gives the keys in sight, in the head that is shown. @param {Attention} attention @param {number} keys @param {number} lane */
export function weightsOf({ head, heads }, keys, lane) {
  /** @type {Float32Array} */
  const values = floatsOf(heads.find((each) => each.head === head)?.values);
  return Array.from(values.subarray(lane * keys, (lane + 1) * keys), (weight) => (weight > 0 ? weight : 0));
}

/** Where a key's cable enters cross-attention. They keep their order around every bend. @param {PlacedBox} fed @param {number} keys @param {number} key */
function entry({ contents: [{ start, length }] }, keys, key) {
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
    return pen.stroke(`M${pen.xy(along, across)}C${bends.join(" ")} ${pen.xy(end, to)}`, `rgb(${WEIGHT})`, width, { "stroke-opacity": (0.35 + 0.4 * weights[key]).toFixed(2), "data-key": key });
  });
}

/** Two wires side by side, one for K and one for V. @param {Pen} pen @param {PlacedBand} source @param {PlacedBand} placed @param {PlacedBox} fed @param {number} key */
export function cable(pen, source, placed, fed, key) {
  const [count, from] = [source.band.tokens.length, source.end - 7];
  const isDirect = !pen.downwards && fed.start >= source.end - 1;
  const gauge = isDirect && !fed.isOpen ? Math.min(fed.contents[0].length / count / 3.6, 2.8) : 1;
  const wires = ["k", "v"].map((role, side) => {
    const shift = (side - 0.5) * gauge;
    const [lane, turn] = [source.laneAt(key) + shift, entry(fed, count, key) - shift];
    /** @type {Point[]} */
    const way = [[from, lane]];
    if (pen.downwards) {
      const [clear, margin] = [source.end + 8 + (key * 28) / count + shift, 1 + (key * 21) / count + shift];
      way.push([clear, lane], [clear, margin], [turn, margin]);
    } else if (isDirect) way.push([turn, lane]);
    else {
      const outward = (count - 1 - key) * CABLE - shift;
      way.push([source.end + 8 + outward, lane], [source.end + 8 + outward, source.boxBottom + 26 + outward], [turn, source.boxBottom + 26 + outward]);
    }
    const row = placed.lanesTop + (key + 0.5) * sourcePitch(placed, source) + shift;
    if (fed.isOpen) way.push([turn, row], [fed.contents[1].start + 3, row]);
    else way.push([turn, placed.boxTop + (pen.downwards ? 3 : inside(pen))]);
    return pen.stroke(pen.route(way, isDirect ? 16 : 7), `var(--${role})`, Math.max(gauge * 0.55, 0.9), { class: "cable", "stroke-opacity": 0.85 });
  });
  const [words, size] = fitted(source.band.tokens[key], 12, inside(pen) - 6);
  return [wires, pen.downwards && !fed.isOpen && pen.text(entry(fed, count, key), placed.boxTop + inside(pen) / 2 + 1, words, { "font-size": size })];
}

/** @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} fed */
export function cablesLabel(pen, { boxTop, boxBottom }, { contents: [{ start, length }], start: boxStart, isOpen }) {
  const letter = (/** @type {string} */ role) => svg("tspan", { fill: `var(--${role})`, "font-weight": 700, "font-size": 14 }, role.toUpperCase());
  const words = [letter("k"), ", ", letter("v")];
  if (pen.downwards) return pen.text(boxStart + 12, boxBottom - (isOpen ? 28 : 8), [...words, ` ${say("flow_feed_from")}`], { "text-anchor": "end", "font-size": 11 });
  return pen.text(start + length + 8, boxTop - 15, [...words, ` ${say("flow_feed")}`], { "text-anchor": "start", "font-size": 11 });
}
