// The end of one lane: its likeliest outputs as bars, and the way on which the written token returns to the input.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Pen, Point } from "./pen.js" */
/** @import { Area, Layout } from "./layout.js" */
import { pressable, svg } from "../../ui/browser/dom.js";
import { printed } from "../../ui/browser/numbers.js";
import { isolated, say } from "../../ui/browser/words.js";
import { labelsWidth } from "./contents.js";
import { PURPLE } from "./lanes.js";
import { GREY, fitted } from "./pen.js";

/** From a lane's word to the next lane's label, or null if no lane follows. @param {Pen} pen @param {Layout} layout @param {number} lane @returns {Point[] | null} */
export function wayBack(pen, { bands }, lane) {
  const { band, tokens, end, boxBottom, laneAt } = bands[bands.length - 1];
  if (band.stack !== "decoder" || lane + 1 >= band.tokens.length) return null;
  const [from, to, around, before] = [laneAt(lane), laneAt(lane + 1), boxBottom + (pen.downwards ? 28 : 30), tokens.start - (pen.downwards ? 14 : 11)];
  return [[end - 7, from], [end + 7, from], [end + 7, around], [before, around], [before, to], [tokens.start, to]];
}

/** @param {Pen} pen @param {Layout} layout @param {number} lane */
export function returning(pen, layout, lane) {
  const [back, { boxes, end }] = [wayBack(pen, layout, lane), layout.bands[layout.bands.length - 1]];
  return back && [pen.stroke(pen.route(back), GREY, 1.3, { "stroke-dasharray": "5 3" }), pen.arrow(back[5], [1, 0], GREY), pen.onLine((boxes[0].start + end) / 2, back[2][1], say("flow_returns"))];
}

/** @param {Pen} pen @param {Layout} layout @param {Area} area @param {Picture} picture @param {number} lane @param {(step: string, index: number[]) => void} pick */
export function guesses(pen, layout, area, picture, lane, pick) {
  const { band, end, laneAt } = layout.bands[layout.bands.length - 1];
  const { tokens, labels, probabilities, taken } = picture.guesses[lane];
  const { x, y, width, height } = area;
  const [left, pitch] = [labelsWidth(labels) + 10, Math.min((height - 52) / labels.length, 30)];
  const [title, size] = fitted(picture.guesses_title.replace("{token}", () => isolated(band.tokens[lane])), 14, width - 24);

  const bars = labels.map((label, at) => {
    const [words, length, probability] = [fitted(label, 13, left - 18), (width - left - 56) * probabilities[at], printed(probabilities[at], 3)];
    const press = pressable(`guess-${at}`, `${label}: ${probability}`, () => pick("probabilities", [0, band.first + lane, tokens[at]]));
    return svg(
      "g", { class: "bar", transform: `translate(0 ${44 + pitch * at})`, "font-weight": at === taken && 700, ...press },
      svg("rect", { class: "backdrop", x: 6, width: width - 12, height: pitch, rx: 4, fill: "transparent" }),
      svg("text", { x: left - 6, y: pitch / 2 + 4, "text-anchor": "end", "font-size": words[1] }, words[0]),
      svg("rect", { x: left, y: pitch * 0.17, width: Math.max(length, 0.5), height: pitch * 0.66, rx: 3, fill: PURPLE, "fill-opacity": at === taken ? 0.85 : 0.35 }),
      svg("text", { x: left + length + 6, y: pitch / 2 + 4 }, probability),
    );
  });
  const panel = svg(
    "g", { class: "guesses", transform: `translate(${x} ${y})` },
    svg("rect", { x: 0.5, width: width - 1, height, rx: 10, fill: PURPLE, "fill-opacity": 0.03, stroke: PURPLE, "stroke-opacity": 0.45 }),
    svg("text", { x: 12, y: 20, "font-size": size, "font-weight": 650 }, title),
    svg("text", { x: 12, y: 36, "font-size": 11, "fill-opacity": 0.7 }, say("flow_likeliest")), bars,
  );

  const from = laneAt(lane);
  /** @type {Point[]} */
  const toPanel = pen.downwards ? [[y, from]] : layout.bands.length > 1 ? [[end + 7, from], [end + 7, y + height]] : [[end + 14, from], [end + 14, y + 20], [x, y + 20]];
  return [pen.stroke(pen.route([[end - 7, from], ...toPanel]), PURPLE, 1.2, { "stroke-opacity": 0.6 }), panel];
}
