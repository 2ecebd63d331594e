// Where everything stands. On a wide screen the encoder ends just before the decoder's cross-attention begins, one row
// higher, so that its output can flow straight down into it. On a narrow one, the decoder follows the encoder.
// @ts-check
/** @import { Band, Box, Picture } from "../../ui/browser/types" */
/** @import { Content } from "./contents.js" */
import { clamp } from "../../ui/browser/dom.js";
import { contents, labelsLength } from "./contents.js";

const TITLE = 32; // room in a box for its title
const [HEAD, FOOT] = [10, 34]; // and more, in an opened one, for its steps' names and axes
const ABOVE = 21; // a band's room for the layers' tabs
const BELOW = 23; // and for the residual path
const LOOP = 17; // for the path on which a written token returns
const GUESSES = { width: 250, height: 190 };
const CRAMPED = 0.68; // closed boxes that must shrink further than this give up some of their contents
/** @type {Record<string, number>} What a box needs for its title. */
const SHORTEST = { input: 52, attention: 60, feed_forward: 42, norm: 26 };
export const CABLE = 2.6; // where the cables run close together
const KEEPS_ITS_LENGTH = ["cables", "plus", "labels", "names", "guess"];

/**
 * @typedef {Content & { start: number }} Placed
 * @typedef {{ box: Box, isOpen: boolean, isClear: boolean, start: number, end: number, contents: Placed[] }} PlacedBox
 * @typedef {ReturnType<typeof lengthwise> & ReturnType<typeof crosswise>} PlacedBand
 * @typedef {{ x: number, y: number, width: number, height: number }} Area
 * @typedef {{ bands: PlacedBand[], width: number, height: number, guesses: Area | null, legend: Area | null }} Layout
 */

/** The room for so many layers, stacked behind the open one. @param {number} count */
const stacked = (count) => Math.min(count * 13, 39);

/** Closed boxes are stretched by `scale`. @param {Band} band @param {Picture} picture @param {number} start @param {number} scale @param {boolean} downwards */
function lengthwise(band, picture, start, scale, downwards) {
  const tokens = { start: start + (downwards ? 44 : 12), length: labelsLength(band.tokens, downwards) };
  const layer = { start: 0, end: 0, before: stacked(band.layer), after: stacked(band.layers - 1 - band.layer) };
  let at = tokens.start + tokens.length;
  const boxes = band.boxes.map((box, place) => {
    const [isOpen, previous] = [box.name === picture.opened, band.boxes[place - 1]];
    const stretch = isOpen ? clamp(scale + 0.4, 0.8, 1.25) : scale;
    if (box.sublayer && !previous.sublayer) at = (layer.start = at + 7 + layer.before) + (downwards ? 20 : 0);
    if (!box.sublayer && previous?.sublayer) at = (layer.end = at + 7) + layer.after;
    const boxStart = (at += box.sublayer && box.sublayer !== previous.sublayer ? 16 : box.sublayer ? 3 : 7);
    if (downwards) at += 20;
    const placed = contents(box, band, picture, downwards, scale < CRAMPED).map((content) => {
      const length = content.length * (KEEPS_ITS_LENGTH.includes(content.type) ? 1 : stretch);
      at += (downwards && isOpen && content.type !== "names" ? 24 : content.gap * clamp(stretch, 0.75, 1)) + length;
      return { ...content, length, start: at - length };
    });
    const lacking = Math.max((SHORTEST[box.kind] ?? 0) + (placed[0]?.type === "cables" ? placed[0].length : 0) - (at - boxStart), 0);
    const first = placed.find(({ type }) => type !== "cables");
    if (first && lacking) {
      for (const each of placed.slice(placed.indexOf(first) + 1)) each.start += lacking;
      first.length += lacking;
      at += lacking;
    }
    return { box, isOpen, isClear: box.name === picture.spotlight, start: boxStart, end: (at += isOpen ? 10 : 7), contents: placed };
  });
  return { band, start, tokens, layer, boxes, end: at, fed: boxes.find(({ box }) => box.attention?.is_cross) };
}

/** @param {Band} band @param {number} boxTop @param {number} lanesTop @param {number} pitch @param {number} boxBottom */
function crosswise(band, boxTop, lanesTop, pitch, boxBottom) {
  const lanesBottom = lanesTop + pitch * band.tokens.length;
  return {
    boxTop, lanesTop, pitch, lanesBottom, boxBottom,
    thickness: Math.min(pitch - 3, pitch * 0.5 + 5), // of a strip
    laneAt: (/** @type {number} */ lane) => lanesTop + (lane + 0.5) * pitch,
  };
}

/** @param {Band} band @param {Picture} picture */
const isOpenIn = (band, picture) => band.boxes.some((box) => box.name === picture.opened);

/** @param {Band} band @param {Picture} picture */
const footOf = (band, picture) => (isOpenIn(band, picture) ? FOOT : 0);

/** How far apart each band's lanes are. The band with an opened box gets the larger share. @param {Picture} picture @param {number} room For all lanes. */
function lanePitches(picture, room) {
  const { bands, opened } = picture;
  const [first, second = 0] = bands.map(({ tokens }) => tokens.length);
  const even = room / (first + second);
  if (!opened || !second) return bands.map(() => clamp(Math.floor(even), 13, second ? 34 : 52));
  const [inOpen, inClosed] = isOpenIn(bands[0], picture) ? [first, second] : [second, first];
  const closed = clamp(Math.floor(even * 0.7), 14, 22);
  return bands.map((band) => (isOpenIn(band, picture) ? clamp(Math.floor((room - closed * inClosed) / inOpen), 17, 34) : closed));
}

/** The largest scale up to `most` that fits. @param {(scale: number) => boolean} fits @param {number} most */
function largest(fits, most) {
  if (fits(most)) return most;
  let [low, high] = [0.4, most];
  while (high - low > 0.02) {
    const middle = (low + high) / 2;
    [low, high] = fits(middle) ? [middle, high] : [low, middle];
  }
  return low;
}

/** Each band along the lanes. If an opened box leaves no room for the two to meet, each takes the whole width.
 * @param {Picture} picture @param {number} width */
function rows(picture, width) {
  const row = (/** @type {number} */ band, /** @type {number} */ scale, start = 0) => lengthwise(picture.bands[band], picture, start, scale, false);
  if (picture.bands.length === 1) {
    const beside = picture.guesses.length ? GUESSES.width + 24 : 0;
    return [row(0, largest((scale) => row(0, scale).end + beside <= width, 1.6))];
  }
  const meeting = (/** @type {number} */ scale) => [row(0, scale), row(1, scale, Math.max(row(0, scale).end - (row(1, scale).fed?.start ?? 0), 0))];
  const scale = largest((each) => meeting(each)[1].end + 14 <= width, 1.3);
  if (scale >= 0.75 || !picture.opened) return meeting(scale);
  const [upper, lower] = [56, 14].map((margin, band) => largest((each) => row(band, each).end + margin <= width, 1));
  return [row(0, upper), row(1, lower, Math.max(width - 14 - row(1, lower).end, 0))];
}

/** @param {Picture} picture @param {number} room @param {number} height As much as can be seen without scrolling. @returns {Layout} */
export function sideways(picture, room, height) {
  const { bands } = picture;
  const along = rows(picture, room);
  const [{ end }, { fed } = along[0]] = along;
  const width = Math.max(room, along[along.length - 1].end + 14);
  const cables = fed && fed.start < end - 1 ? CABLE * bands[0].tokens.length + 5 : 0; // they run back between the bands

  const around = bands.length * (ABOVE + TITLE + 4 + BELOW) + LOOP + cables + (picture.opened ? HEAD + FOOT : 0) + (fed ? 0 : 44);
  const pitches = lanePitches(picture, height - around);
  let bottom = 0;
  const placed = along.map((row, at) => {
    const boxTop = bottom + ABOVE + (at ? cables : 0);
    const lanesTop = boxTop + TITLE + (isOpenIn(row.band, picture) ? HEAD : 0);
    const boxBottom = lanesTop + pitches[at] * row.band.tokens.length + 4 + footOf(row.band, picture);
    bottom = Math.max(boxBottom + BELOW, picture.opened && fed ? 0 : GUESSES.height);
    return { ...row, ...crosswise(row.band, boxTop, lanesTop, pitches[at], boxBottom) };
  });

  const second = placed.at(1);
  const free = width - 24 - (cables || !fed ? end + cables : fed.contents[0].start + fed.contents[0].length);
  const across = Math.min(free, 340);
  const down = Math.min((second?.boxTop ?? Infinity) - cables - 50, GUESSES.height + 20);
  const guesses = across >= 190 && down >= 120 ? { x: width - across, y: ABOVE - 7, width: across, height: down } : null;
  const legend = !second ? { x: 12, y: bottom + LOOP + 10, width, height: 34 } : second.start > 170 ? { x: 12, y: second.boxTop + 8, width: second.start - 30, height: 0 } : null;
  return { bands: placed, width, height: bottom + LOOP + (second ? 0 : 44), guesses, legend };
}

/** @param {Picture} picture @param {number} width @returns {Layout} */
export function downwards(picture, width) {
  const [boxTop, boxBottom] = [picture.bands.length > 1 ? 30 : 10, width - BELOW - 12];
  let start = 0;
  const bands = picture.bands.map((band) => {
    const row = lengthwise(band, picture, start, 0.75, true);
    const room = boxBottom - boxTop - 8 - footOf(band, picture) * 1.3;
    const pitch = Math.min(room / band.tokens.length, 44);
    start = row.end + 44;
    return { ...row, ...crosswise(band, boxTop, boxTop + 4 + (room - pitch * band.tokens.length) / 2, pitch, boxBottom) };
  });
  const guesses = { x: 0, y: start - 16, width, height: picture.guesses.length ? GUESSES.height : 0 };
  const legend = { x: 0, y: guesses.y + guesses.height + 10, width, height: 130 };
  return { bands, width, height: legend.y + legend.height, guesses, legend };
}
