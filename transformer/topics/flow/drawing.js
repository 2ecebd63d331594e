// Puts the picture together, back to front, and hands out the pieces that lighting and Play change.
// @ts-check
/** @import { Changes, Picture } from "../../ui/browser/types" */
/** @import { Pen } from "./pen.js" */
/** @import { Layout, PlacedBand, PlacedBox } from "./layout.js" */
import { drawing, pressable, range, svg } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";
import { boxes, layerName, layers, residuals, stackName } from "./boxes.js";
import { mapGrid, mapLabels, stripsGrid, stripsLabels } from "./cells.js";
import { guesses, returning } from "./guesses.js";
import { lane } from "./lanes.js";
import { legend } from "./legend.js";
import { surface, telling } from "./picking.js";
import { cablesLabel } from "./ribbons.js";
import { clearing, veil } from "./spotlight.js";

/**
 * @typedef {{ open: (changes: Changes) => void, set: (changes: Changes) => void, pick: (step: string, index: number[]) => void }} Commands
 * @typedef {ReturnType<typeof draw>} Drawing
 */

/** The grids of a box, and the words around them if it is open. @param {Pen} pen @param {PlacedBand} placed @param {PlacedBox} placedBox @param {PlacedBand} source */
function gridsOf(pen, placed, { box: { attention }, isOpen, contents }, source) {
  return contents.flatMap((content) => {
    if (content.type === "strips") {
      return { grid: stripsGrid(content.strips, content, placed, source), labels: isOpen && stripsLabels(pen, content.strips, content, placed) };
    }
    if (content.type !== "map" || !attention) return [];
    const keys = attention.is_cross ? source : placed;
    const grid = mapGrid(attention, content.weights, content, placed, keys);
    return { grid, labels: mapLabels(pen, grid, content.weights.head === attention.head ? keys.band.tokens : null) };
  });
}

/** @param {Pen} pen @param {Layout} layout @param {Picture} picture @param {Commands} commands */
export function draw(pen, layout, picture, { open, set, pick }) {
  const { bands, width, height } = layout;
  const filled = bands.flatMap((placed) => placed.boxes.map((placedBox) => ({ placed, placedBox, grids: gridsOf(pen, placed, placedBox, bands[0]) })));
  const allGrids = filled.flatMap(({ grids }) => grids.map(({ grid }) => grid));
  const lanes = bands.map((placed) => {
    const [own, ends] = [allGrids.filter(({ owner }) => owner === placed), placed === bands.at(-1) ? picture.guesses : []];
    return range(placed.band.tokens.length).map((at) => lane(pen, placed, bands, own, ends[at], at));
  });

  const handles = filled.map(({ placed: { boxTop, boxBottom }, placedBox: { box, isOpen, start, end }, grids }) => {
    const label = isOpen ? say("flow_close") : say("flow_open", { title: box.title });
    const press = { class: "handle", fill: "transparent", rx: 8, "aria-expanded": String(isOpen), ...pressable(box.name, label, () => open({ open: isOpen ? "none" : box.name, why: null })) };
    if (!isOpen) return pen.rect(start, boxTop, end - start, boxBottom - boxTop, { ...press, ...telling(pen, grids.map(({ grid }) => grid)) });
    const [along, across] = pen.downwards ? [start + 12, boxBottom - 13] : [end - 12, boxTop + 12];
    return [
      grids.map(({ labels }) => labels), pen.text(along, across, "×", { class: "on-screen", "font-size": 17 }), pen.rect(along - 11, across - 10, 22, 20, press),
      grids.map(({ grid }) => surface(pen, grid, picture, pick)),
    ];
  });

  const clear = clearing(layout, picture);
  const ending = svg("g");
  const all = lanes.flat();
  const feed = svg("g", { "pointer-events": "none" }, all.map(({ cable }) => cable), bands.map((placed) => placed.fed && cablesLabel(pen, placed, placed.fed)));
  const isFeedClear = clear?.box.kind === "memory" || clear?.box.attention?.is_cross;
  const outcome = svg("g", { class: "outcome", opacity: clear && clear.box.kind !== "output" ? 0.42 : null }, all.map(({ word }) => word), ending);
  const element = drawing(
    width, height, say("flow_picture"),
    bands.map((placed) => [
      layers(pen, placed, (layer) => set({ [`${placed.band.stack}_layer`]: String(layer), why: "none" })),
      boxes(pen, placed), residuals(pen, placed),
    ]),
    svg("g", { "pointer-events": "none" }, all.map(({ glow }) => glow), all.map(({ ribbons }) => ribbons), all.map(({ body }) => body)),
    !isFeedClear && feed, clear && veil(pen, layout, clear), isFeedClear && feed,
    bands.map((placed) => [stackName(pen, placed), layerName(pen, placed)]),
    all.map(({ label }) => label), handles, all.map(({ name }) => name), outcome, layout.legend && legend(picture, layout.legend),
  );
  element.setAttribute("text-rendering", "geometricPrecision");
  element.setAttribute("viewBox", `0 0 ${width} ${Math.ceil(height)}`);
  return {
    element, pen, layout, lanes, clear,
    /** @param {number} at A lane of the last band. */
    showGuesses: (at) => picture.guesses[at] && ending.replaceChildren(svg("g", {}, returning(pen, layout, at), layout.guesses && guesses(pen, layout, layout.guesses, picture, at, pick))),
  };
}
