// A thumbnail of every head of one kind of attention: a row for each layer, with the mean last.
// @ts-check
/** @import { Attention, AttentionKind, MapLayout, Send, Table, Thumbnails } from "../../ui/browser/types" */
import { clamp, drawing, html, pressable, range, svg } from "../../ui/browser/dom.js";
import { downloadable, tableLabel } from "../../ui/browser/downloads.js";
import { mapOf } from "../../ui/browser/head.js";
import { WEIGHT, bytesOf } from "../../ui/browser/numbers.js";
import { shapes } from "../../ui/browser/shading.js";
import { say } from "../../ui/browser/words.js";

export const MEAN = -1;
const [GRID_LEFT, GRID_TOP, GUTTER] = [34, 36, 3];

/** @param {number} head */
export const headName = (head) => (head === MEAN ? say("mean_of_heads") : say("head_number", { number: head }));

/** @param {AttentionKind} kind */
export const kindName = ({ kind, watched }) => say(watched ? "given" : kind);

/** All thumbnails as one picture, `tile` pixels apart. @param {Thumbnails} thumbnails @param {Uint8Array} shades @param {number} layers @param {number} count @param {number} tile */
function mosaic({ height, width }, shades, layers, count, tile) {
  const strip = new ImageData(width, layers * count * height); // one thumbnail under another
  const pixels = new Uint32Array(strip.data.buffer);
  const colour = WEIGHT[0] | (WEIGHT[1] << 8) | (WEIGHT[2] << 16);
  for (let at = 0; at < pixels.length; at++) pixels[at] = colour | (shades[at] << 24);
  const [pitch, side] = [tile, tile - GUTTER].map((each) => Math.round(each * devicePixelRatio));
  const style = `left: ${GRID_LEFT}px; top: ${GRID_TOP}px; width: ${count * tile}px; height: ${layers * tile}px`;
  const [small, element] = [html("canvas", { width, height: strip.height }), html("canvas", { width: count * pitch, height: layers * pitch, style })];
  small.getContext("2d", { willReadFrequently: true }).putImageData(strip, 0, 0);
  const context = Object.assign(element.getContext("2d", { willReadFrequently: true }), { imageSmoothingEnabled: false });
  for (const map of range(layers * count)) context.drawImage(small, 0, map * height, width, height, (map % count) * pitch, Math.floor(map / count) * pitch, side, side);
  return element;
}

/** The rows and columns of the thumbnails, head by head. @param {AttentionKind} kind @param {MapLayout} layout @param {Attention["heads"]} heads @returns {Table} */
function tableOf(kind, layout, heads) {
  const maps = range(kind.layers).flatMap((layer) => [...range(kind.heads), MEAN].map((head) => ({ layer, head, ...mapOf(layout, kind, heads[`${kind.kind}.${layer}.${head}`]) })));
  const [{ columns, keys, queryAxis }] = maps;
  return [
    [say("layer"), say("head"), `${queryAxis} \\ ${say("key")}`, ...columns.map((key) => tableLabel(key, keys[key]))],
    ...maps.flatMap(({ layer, head, rows, queries, weight }) =>
      rows.map((query) => [layer, head === MEAN ? say("mean") : head, tableLabel(query, queries[query]), ...columns.map((key) => weight(query, key))]),
    ),
  ];
}

/** @param {AttentionKind} kind @param {MapLayout} layout @param {Send} onOpen @param {() => Promise<Attention["heads"] | null>} everyHead */
export function overview(kind, layout, onOpen, everyHead) {
  const heads = [...range(kind.heads), MEAN];
  const tile = clamp(Math.floor(440 / heads.length), 35, 46);
  const { thumbnails } = layout;
  const shades = bytesOf(thumbnails.pixels);
  const faint = { "font-size": 11, opacity: 0.75, "text-anchor": "middle" };
  const eachHead = (/** @type {(layer: number, head: number, column: number) => unknown} */ draw) => range(kind.layers).flatMap((layer) => heads.map((head, column) => draw(layer, head, column)));
  const framed = (/** @type {unknown} */ colours) => drawing(
    GRID_LEFT + heads.length * tile, GRID_TOP + kind.layers * tile, kindName(kind),
    svg("text", { y: 14, "font-size": 14, "font-weight": 600 }, kindName(kind)),
    svg("text", { x: 15, y: 31, ...faint }, say("head")),
    svg("text", { transform: `translate(10 ${GRID_TOP + (kind.layers * tile) / 2}) rotate(-90)`, ...faint }, say("layer")),
    svg(
      "g", { transform: `translate(${GRID_LEFT} ${GRID_TOP})` },
      heads.map((head, column) => svg("text", { x: (column + 0.5) * tile - 1, y: -5, ...faint }, head === MEAN ? say("mean") : String(head))),
      range(kind.layers).map((layer) => svg("text", { x: -10, y: (layer + 0.5) * tile + 2, ...faint }, String(layer))),
      colours,
      eachHead((layer, head, column) => svg("rect", {
        class: "head", x: column * tile, y: layer * tile, width: tile - GUTTER, height: tile - GUTTER, fill: "transparent", stroke: "#8886",
        ...pressable(`${kind.kind}.${layer}.${head}`, `${say("layer_number", { number: layer })}, ${headName(head)}`, () => onOpen({ do: "open_head", kind: kind.kind, layer, head })),
      })),
    ),
  );
  const { width: columns, height: rows } = thumbnails;
  const grid = { columns, rows, cellWidth: (tile - GUTTER) / columns, cellHeight: (tile - GUTTER) / rows };
  const forPaper = () => framed(eachHead((layer, _, column) =>
    shapes((at) => [WEIGHT, shades[(layer * heads.length + column) * rows * columns + at] / 255], grid, column * tile, layer * tile),
  ));
  const pane = html("div", { class: "pane" }, mosaic(thumbnails, shades, kind.layers, heads.length, tile), framed(null));
  return downloadable(pane, kindName(kind), () => everyHead().then((all) => all && tableOf(kind, layout, all)), forPaper);
}
