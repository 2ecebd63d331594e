// One token's lane through a stack: its label, its line, its strips, the ribbons into it, and what it leads to.
// @ts-check
/** @import { Guess } from "../../ui/browser/types" */
/** @import { Pen } from "./pen.js" */
/** @import { Grid } from "./cells.js" */
/** @import { PlacedBand, PlacedBox } from "./layout.js" */
import { svg, textWidth } from "../../ui/browser/dom.js";
import { WEIGHT, printed } from "../../ui/browser/numbers.js";
import { rowOfCells, sourcePitch } from "./cells.js";
import { GREY, fitted } from "./pen.js";
import { cable, ribbonsInto } from "./ribbons.js";

const YELLOW = "rgb(250,190,0)";
export const PURPLE = `rgb(${WEIGHT})`;

/** @typedef {{ glow: SVGElement, body: SVGElement, ribbons: SVGElement, cable: SVGElement, label: SVGElement, tint: SVGElement, badge: SVGElement, name: SVGElement | null, word: SVGElement | null }} Lane */

/** A token's label, turned if its lane is too narrow for it. @param {Pen} pen @param {string} label @param {number} start @param {number} length @param {number} across @param {number} pitch */
export function tokenText(pen, label, start, length, across, pitch, attributes = {}) {
  const size = Math.min(pitch - 2, 13);
  const isTurned = pen.downwards && textWidth(label, Math.min(size, 10)) > pitch - 3;
  const [words, fitting] = fitted(label, size, pen.downwards && !isTurned ? pitch - 3 : length - 8);
  return pen.text(start + length / 2, across, words, { "font-size": fitting, ...attributes }, isTurned ? 90 : 0);
}

/** The line that joins the strips. Ribbons, signs and words take its place in their boxes. @param {Pen} pen @param {PlacedBand} placed @param {number} across */
function line(pen, { tokens, boxes }, across) {
  const last = boxes[boxes.length - 1];
  const gaps = boxes.slice(0, -1).map(({ box, isOpen, start, end, contents }) => {
    const isFilled = box.attention || (box.strips.some(({ sign }) => sign) && contents.length > 1) || (pen.downwards && isOpen);
    const resumes = isFilled ? end - (isOpen ? 10 : 7) : pen.downwards ? start + 21 : start;
    return `L${pen.xy(start, across)}M${pen.xy(resumes, across)}`;
  });
  const ends = pen.downwards ? last.start : last.contents[last.contents.length - 1].start;
  return pen.stroke(`M${pen.xy(tokens.start + tokens.length, across)}${gaps.join("")}L${pen.xy(ends, across)}`, GREY, 1, { "stroke-opacity": 0.5 });
}

/** The token that follows, on a bar as long as its probability. @param {Pen} pen @param {Guess} guess @param {number} start @param {number} length @param {PlacedBand} placed @param {number} across */
function guessed(pen, { labels, probabilities, taken, is_given: isGiven }, start, length, { pitch }, across) {
  const [breadth, digits] = [Math.min(pitch - 2, pen.downwards ? 40 : 22), pen.downwards ? 16 : 28];
  return svg(
    "g", { class: "word" },
    pen.rect(start, across - breadth / 2, length, breadth, { rx: 4, fill: "var(--page)", stroke: GREY, "stroke-opacity": 0.4, "stroke-dasharray": isGiven && "3 2" }),
    pen.rect(start, across - breadth / 2, length * probabilities[taken], breadth, { rx: 4, fill: PURPLE, "fill-opacity": 0.2 }),
    tokenText(pen, labels[taken], start, length - digits + 2, across, pitch, { "font-weight": isGiven ? 400 : 650 }),
    pen.text(start + length - digits / 2 - 1, across, printed(probabilities[taken]), { "font-size": pen.downwards ? 9 : 10, "fill-opacity": 0.75 }),
  );
}

/** The ⊕ where the residual path joins a lane. @param {Pen} pen @param {number} along @param {number} across @param {number} radius */
function plus(pen, along, across, radius) {
  const cross = `M${pen.xy(along - 3, across)}L${pen.xy(along + 3, across)}M${pen.xy(along, across - 3)}L${pen.xy(along, across + 3)}`;
  const ring = { rx: radius, fill: "var(--page)", stroke: "currentColor", "stroke-opacity": 0.62 };
  return [pen.rect(along - radius, across - radius, 2 * radius, 2 * radius, ring), pen.stroke(cross, "currentColor", 1.1)];
}

/** What a lane has in a box besides its numbers: signs, the line of its query, its name. @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} placedBox @param {number} at */
function marks(pen, { band, pitch, laneAt }, { box, isOpen, contents }, at) {
  const across = laneAt(at);
  return contents.map((content, place) => {
    const [{ type, start, length }, before] = [content, contents[place - 1]];
    if (content.type === "strips" && content.strips.sign && !(pen.downwards && isOpen)) {
      return pen.text((before.start + before.length + start) / 2, across, content.strips.sign, { "font-size": 11 });
    }
    if (type === "cables" && !isOpen && !pen.downwards) {
      return pen.stroke(`M${pen.xy(start - 8, across)}L${pen.xy(contents[2].start, across)}`, "var(--q)", 1, { "stroke-opacity": 0.5 });
    }
    if (type === "labels" && box.kind === "memory") return tokenText(pen, band.tokens[at], start, length, across, pitch);
    return type === "plus" && !box.is_off && plus(pen, start + length / 2, across, Math.min(pitch / 2 - 1.5, 6));
  });
}

/** It leaves out the rows of opened cross-attention that belong to the encoder's tokens. @param {Pen} pen @param {PlacedBand} placed @param {number} across */
function glow(pen, { tokens, end, fed, pitch }, across) {
  const foreign = fed?.contents.findLast((each) => each.type === "strips" && each.strips.rows === "source");
  const stretches = fed && foreign ? [[tokens.start - 3, fed.start], [foreign.start + foreign.length + 4, end + 3]] : [[tokens.start - 3, end + 3]];
  const shapes = stretches.map(([from, to]) => pen.rect(from, across - pitch / 2, to - from, pitch, { rx: 6 }));
  return svg("g", { fill: YELLOW, "fill-opacity": 0.22, stroke: YELLOW, opacity: 0 }, shapes);
}

/** An encoder's lane goes on into the decoder. Opened cross-attention names it there. @param {Pen} pen @param {PlacedBand} placed @param {PlacedBand | undefined} reader @param {number} at */
function feed(pen, placed, reader, at) {
  if (!reader?.fed) return null;
  const [asKey, pitch] = [reader.fed.contents.find(({ type }) => type === "labels"), sourcePitch(reader, placed)];
  return [
    cable(pen, placed, reader, reader.fed, at),
    asKey && tokenText(pen, placed.band.tokens[at], asKey.start, asKey.length, reader.lanesTop + (at + 0.5) * pitch, pitch + 2),
  ];
}

/** @param {Pen} pen @param {PlacedBand} placed @param {PlacedBand[]} bands @param {Grid[]} grids Those whose rows are this band's. @param {Guess | undefined} guess @param {number} at @returns {Lane} */
export function lane(pen, placed, bands, grids, guess, at) {
  const { band, tokens, boxes, pitch } = placed;
  const [across, label, breadth] = [placed.laneAt(at), band.tokens[at], Math.min(pitch - 2, pen.downwards ? 40 : 22)];
  const [last, named] = [boxes.at(-1)?.contents.at(-1), boxes.flatMap(({ contents }) => contents).find(({ type }) => type === "names")];
  const pill = (/** @type {object} */ look) => pen.rect(tokens.start, across - breadth / 2, tokens.length, breadth, { rx: 6, ...look });
  const badge = pill({ fill: YELLOW, "fill-opacity": 0.55, opacity: 0 }); // unlike the glow, it lies over the veil
  const tint = pill({ fill: PURPLE, "fill-opacity": 0 });
  return {
    tint, badge,
    glow: glow(pen, placed, across),
    ribbons: svg("g", { class: "ribbons" }, boxes.map((each) => ribbonsInto(pen, placed, each, each.box.attention?.is_cross ? bands[0] : placed, at))),
    body: svg("g", {}, line(pen, placed, across), rowOfCells(pen, grids, at), boxes.map((each) => marks(pen, placed, each, at))),
    cable: svg("g", { class: "cable" }, feed(pen, placed, bands.find((each) => each !== placed), at)),
    label: svg("g", { class: "label" }, pill({ fill: GREY, "fill-opacity": 0.13 }), tint, badge, tokenText(pen, label, tokens.start, tokens.length, across, pitch, { "font-weight": 650 })),
    name: named ? svg("g", { class: "name" }, pen.rect(named.start, across - pitch / 2, named.length, pitch, { fill: "transparent" }), tokenText(pen, label, named.start, named.length, across, pitch, { "font-weight": 650 })) : null,
    word: guess && last ? guessed(pen, guess, last.start, last.length, placed, across) : null,
  };
}
