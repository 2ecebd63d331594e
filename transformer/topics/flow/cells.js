// The numbers themselves: each vector as a strip, and each head's weights as a map with one row for each lane.
// @ts-check
/** @import { BoxAttention, HeadWeights, Strips } from "../../ui/browser/types" */
/** @import { Pen } from "./pen.js" */
/** @import { Placed, PlacedBand } from "./layout.js" */
import { range, svg, textWidth, typeset } from "../../ui/browser/dom.js";
import { NEGATIVE, POSITIVE, WEIGHT, compact, floatsOf, precise, printed } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { GREY, fitted } from "./pen.js";

const [LEVELS, LEVELS_OF_WEIGHTS] = [10, 20]; // of colour, for each sign

/**
 * A grid of numbers that can be pointed at. Its rows belong to the lanes of `owner`.
 * @typedef {object} Grid
 * @property {string} step @property {string} label @property {PlacedBand} owner
 * @property {number} start @property {number} length @property {number} top @property {number} pitch @property {number} thickness
 * @property {number} columns @property {number} limit @property {boolean} isWeights
 * @property {(row: number, column: number) => number} value
 * @property {(row: number, column: number) => number[]} index In the step's tensor.
 * @property {(row: number, column: number) => string} words
 */

/** The encoder's tokens as rows of a box of the decoder. @param {PlacedBand} placed @param {PlacedBand} source */
export const sourcePitch = (placed, source) => Math.min((placed.lanesBottom - placed.lanesTop) / source.band.tokens.length, placed.pitch);

/** @param {Strips} strips @param {Placed} where @param {PlacedBand} placed @param {PlacedBand} source @returns {Grid} */
export function stripsGrid(strips, { start, length }, placed, source) {
  const { step, symbol, rows, features, limit, head, own_features: ownFeatures } = strips;
  const count = features.length;
  const [owner, pitch] = rows === "source" ? [source, sourcePitch(placed, source)] : [placed, placed.pitch];
  const values = floatsOf(strips.values);
  const value = (/** @type {number} */ row, /** @type {number} */ column) => values[(rows === "shared" ? 0 : row) * count + column];
  const wording = rows === "shared" ? "flow_shared" : count === 1 ? "flow_number" : "flow_cell";
  return {
    step, label: symbol, owner, start, length, top: placed.lanesTop, pitch, columns: count, limit, isWeights: false, value,
    thickness: rows === "shared" ? pitch : Math.min(placed.thickness, pitch - 2),
    index: (row, column) => [0, ...(head === null ? [] : [head]), rows === "shared" ? 0 : owner.band.first + row, ownFeatures?.[row] ?? features[column]],
    words: (row, column) => say(wording, { symbol, token: owner.band.tokens[row], feature: features[column], value: precise(value(row, column)) }),
  };
}

/** @param {BoxAttention} attention @param {HeadWeights} weights @param {Placed} where @param {PlacedBand} placed @param {PlacedBand} keys @returns {Grid} */
export function mapGrid({ step }, { head, values: packed }, { start, length }, placed, { band: keys }) {
  const [values, columns, { band, pitch }] = [floatsOf(packed), keys.tokens.length, placed];
  const value = (/** @type {number} */ row, /** @type {number} */ column) => values[row * columns + column];
  return {
    step, label: say("head_number", { number: head }), owner: placed, start, length, top: placed.lanesTop, pitch, thickness: pitch, columns, limit: 1, isWeights: true, value,
    index: (row, column) => [0, head, band.first + row, keys.first + column],
    words: (row, column) => say("attends", { query: band.tokens[row], key: keys.tokens[column], weight: printed(Math.max(value(row, column), 0)) }),
  };
}

/** @param {Grid} grid @param {number} row @param {number} column @returns {[number, number, number, number]} */
export function cellArea({ start, length, columns, top, pitch, thickness }, row, column) {
  return [start + (column * length) / columns, top + (row + 0.5) * pitch - thickness / 2, length / columns, thickness];
}

/** One lane's row of each grid. Cells of one colour share a path, so that there are few elements. @param {Pen} pen @param {Grid[]} grids @param {number} row */
export function rowOfCells(pen, grids, row) {
  /** @type {Map<string, string>} */
  const paths = new Map();
  const digits = [];
  let [backing, masked] = ["", ""];
  for (const grid of grids.filter((each) => each.value(row, 0) !== undefined)) {
    const [start, top, cell, thickness] = cellArea(grid, row, 0);
    backing += pen.outline(start, top, grid.length, thickness);
    const showsDigits = (grid.columns === 1 && !grid.isWeights) || (cell >= 22 && thickness >= 14);
    const levels = grid.isWeights ? LEVELS_OF_WEIGHTS : LEVELS;
    for (const column of range(grid.columns)) {
      const [value, along] = [grid.value(row, column), start + column * cell];
      const level = Number.isFinite(value) ? Math.round(levels * Math.min(Math.abs(value) / grid.limit, 1)) : 0;
      const strength = (level / levels) * (grid.columns === 1 && !grid.isWeights ? 0.25 : 1);
      const key = `rgb(${grid.isWeights ? WEIGHT : value < 0 ? NEGATIVE : POSITIVE}) ${strength}`;
      if (level) paths.set(key, (paths.get(key) ?? "") + pen.outline(along, top, cell, thickness));
      if (value === -Infinity) masked += `M${pen.xy(along, top + thickness)}L${pen.xy(along + cell, top)}`;
      else if (showsDigits && (level || !grid.isWeights)) {
        const size = fitted(compact(value), grid.isWeights ? 9.5 : 11, pen.downwards ? thickness : cell)[1];
        digits.push(pen.text(along + cell / 2, top + thickness / 2, compact(value), { "font-size": size, fill: strength > 0.6 ? "white" : null }));
      }
    }
  }
  return [
    svg("path", { d: backing, fill: "var(--page)", stroke: GREY, "stroke-opacity": 0.35, "stroke-width": 0.7 }),
    Array.from(paths, ([key, d]) => svg("path", { d, fill: key.split(" ")[0], "fill-opacity": key.split(" ")[1] })),
    masked && pen.stroke(masked, GREY, 0.7, { "stroke-opacity": 0.6 }), digits,
  ];
}

/** Over the strips of an opened box, what they are; under them, which features and which scale.
 * @param {Pen} pen @param {Strips} strips @param {Placed} where @param {PlacedBand} placed */
export function stripsLabels(pen, { symbol, caption, role, sign, extent, limit }, { start, length, gap }, { lanesTop, lanesBottom, boxTop }) {
  const [middle, fill] = [start + length / 2, role ? `var(--${role})` : null];
  const name = svg("tspan", { "font-weight": 700 }, typeset(symbol, true));
  const axes = extent ? [extent, `±${compact(limit)}`] : [];
  const small = { "font-size": 10, "fill-opacity": 0.7 };
  if (pen.downwards) {
    return pen.text(start - 9, boxTop + 8, [`${sign} `, name, ` ${caption}`, svg("tspan", { dx: 8, ...small }, axes.join(", "))], { "text-anchor": "start", "font-size": 11, fill });
  }
  const size = Math.min(12, (length + gap - 3) / textWidth(`${symbol} ${caption}`, 1));
  return [pen.text(middle, lanesTop - 8, [name, ` ${caption}`], { "font-size": size, fill }), axes.map((line, at) => pen.text(middle, lanesBottom + 10 + 12 * at, line, small))];
}

/** The chosen head's map names its keys. @param {Pen} pen @param {Grid} grid @param {string[] | null} keys */
export function mapLabels(pen, { label, start, length, columns, owner }, keys) {
  const name = keys ? say("flow_weights_of", { head: label }) : label;
  const look = keys ? { "font-weight": 700, "font-size": 11 } : { "font-size": 10.5, "fill-opacity": 0.75 };
  const room = owner.boxBottom - owner.lanesBottom - 6;
  return [
    pen.downwards ? pen.text(start - 9, owner.boxTop + 8, name, { ...look, "text-anchor": "start" }) : pen.text(start + length / 2, owner.lanesTop - 8, name, look),
    keys?.map((key, at) => {
      const isUpright = !pen.downwards && textWidth(key.replace(/[₀-₉]/g, ""), 10) <= length / columns;
      const [[words, size], along] = [isUpright ? [key, key.length > 1 ? 9.5 : 11] : fitted(key, 11, room), start + ((at + 0.5) * length) / columns];
      const style = { "font-size": size, fill: "var(--k)", "text-anchor": isUpright ? "middle" : "start" };
      return pen.text(along, owner.lanesBottom + (isUpright ? 10 : 3), words, style, isUpright || pen.downwards ? 0 : 90);
    }),
  ];
}
