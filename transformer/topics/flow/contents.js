// What stands in a box, in order along the lanes, and how long each thing would like to be.
// @ts-check
/** @import { Band, Box, HeadWeights, Picture, Strips } from "../../ui/browser/types" */
import { clamp, textWidth } from "../../ui/browser/dom.js";

/**
 * @typedef {{ type: "strips", strips: Strips } | { type: "map", weights: HeadWeights }
 *   | { type: "ribbons" | "cables" | "plus" | "labels" | "names" | "guess" }} Thing
 * @typedef {Thing & { length: number, gap: number }} Content `gap` is the space before it.
 */

/** @param {string[]} labels */
export const labelsWidth = (labels) => clamp(Math.max(...labels.map((label) => textWidth(label, 13))) + 14, 30, 92);

/** Along the lanes. Downwards, a few short labels need not be turned. @param {string[]} labels @param {boolean} downwards */
export const labelsLength = (labels, downwards) => (downwards && (labelsWidth(labels) - 10) * labels.length < 260 ? 28 : labelsWidth(labels));

/** @param {Box} box @param {Band} band @param {Picture} picture @param {boolean} downwards
 * @param {boolean} isCramped A closed box then shows only its result. @returns {Content[]} */
export function contents(box, band, picture, downwards, isCramped) {
  const own = ownContents(box, band, picture, downwards, isCramped);
  // Far down a phone's screen the lanes' labels are out of sight, so the box in the spotlight repeats them.
  if (!downwards || box.name !== picture.spotlight) return own;
  const at = own.findLastIndex((each) => each.type === "strips" && each.strips.rows === "source") + 1;
  return own.toSpliced(at, 0, { type: "names", length: labelsLength(band.tokens, true), gap: at ? 14 : 2 });
}

/** @type {typeof contents} */
function ownContents(box, band, picture, downwards, isCramped) {
  const isOpen = box.name === picture.opened;
  const source = picture.bands[0].tokens;

  /** @param {Strips} strips @returns {Content} */
  function ofStrips(strips) {
    const count = strips.features.length;
    const cell = !isOpen ? (count > 12 ? 2.1 : 2.7) : count > 12 ? 6.5 : 7.5;
    const length = count === 1 ? (downwards ? 24 : 52) : Math.max(count * cell, isOpen ? 48 : 26);
    return { type: "strips", strips, length, gap: isOpen ? (strips.sign ? 20 : 12) : strips.sign ? 12 : 8 };
  }
  /** @param {"ribbons" | "cables" | "plus" | "labels" | "guess"} type @param {number} length @returns {Content} */
  const plain = (type, length, gap = 6) => ({ type, length, gap });
  const strips = (isCramped && !isOpen ? box.strips.slice(-1).map((each) => ({ ...each, sign: "" })) : box.strips).map(ofStrips);

  if (box.attention) {
    const { is_cross: isCross, head, heads } = box.attention;
    const keys = (isCross ? source : band.tokens).length;
    const cables = isCross ? [plain("cables", keys * (isOpen ? 3.5 : downwards ? 15 : clamp(98 / keys, 8, 14)), 8)] : [];
    if (!isOpen) return [...cables, plain("ribbons", (isCross ? 60 : 100) * (box.name === picture.spotlight ? 2 : 1), 0), { ...strips[0], gap: 0 }];
    /** @type {Content[]} */
    const maps = heads.map((weights) => ({ type: "map", weights, gap: 10, length: weights.head === head ? keys * clamp(170 / keys, 13, 24) : 34 }));
    const [q, k, v, ...mixed] = strips;
    return [...(isCross ? [...cables, plain("labels", labelsWidth(source), 0), k, v, q] : [q, k, v]), ...maps, ...mixed];
  }
  if (box.kind === "residual" && !isOpen) return [plain("plus", 14), ...strips];
  if (box.kind === "memory") return [...strips, plain("labels", labelsLength(source, downwards))];
  if (box.kind !== "output") return strips;
  const words = picture.guesses.map(({ labels, taken }) => labels[taken]);
  return [...strips, plain("guess", downwards ? labelsLength(words, downwards) + 14 : words.length ? Math.max(labelsWidth(words) + 30, 72) : 36, 8)];
}
