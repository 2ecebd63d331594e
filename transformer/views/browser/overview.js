// A thumbnail of every head of one kind of attention: a row for each layer, with the mean last.
import { clamp, drawing, pressable, range, svg } from "./dom.js";
import { downloadable } from "./downloads.js";
import { WEIGHT, bytesOf, picture } from "./numbers.js";
import { say } from "./words.js";

export const MEAN = -1;
const [GRID_LEFT, GRID_TOP, GUTTER] = [34, 36, 3];

export const headName = (head) => (head === MEAN ? say("mean_of_heads") : say("head_number", { number: head }));

// All thumbnails as one image, `tile` pixels apart.
function mosaic({ height, width }, shades, layers, columns, tile) {
  const side = tile - GUTTER;
  const [rowOf, columnOf] = [height, width].map((count) => range(side).map((pixel) => Math.floor((pixel * count) / side)));
  const colour = WEIGHT[0] | (WEIGHT[1] << 8) | (WEIGHT[2] << 16);
  return picture(columns * tile, layers * tile, (bytes) => {
    const pixels = new Uint32Array(bytes.buffer);
    for (let map = 0; map < layers * columns; map++) {
      const corner = Math.floor(map / columns) * tile * columns * tile + (map % columns) * tile;
      for (let y = 0; y < side; y++) {
        const [from, to] = [(map * height + rowOf[y]) * width, corner + y * columns * tile];
        for (let x = 0; x < side; x++) pixels[to + x] = colour | (shades[from + columnOf[x]] << 24);
      }
    }
  });
}

export function overview(kind, hide, onOpen) {
  const heads = [...range(kind.heads), MEAN];
  const tile = clamp(Math.floor(440 / heads.length), 35, 46);
  const thumbnails = kind.thumbnails[hide ? 1 : 0];
  const shades = bytesOf(thumbnails.pixels);
  const frame = (layer, head, column) =>
    svg("rect", {
      class: "head", x: column * tile, y: layer * tile, width: tile - GUTTER, height: tile - GUTTER, fill: "transparent", stroke: "#8886",
      ...pressable(`${kind.kind}.${layer}.${head}`, `${say("layer_number", { number: layer })}, ${headName(head)}`, () => onOpen({ kind: kind.kind, layer, head })),
    });
  const faint = { "font-size": 11, opacity: 0.75, "text-anchor": "middle" };
  const element = drawing(
    GRID_LEFT + heads.length * tile, GRID_TOP + kind.layers * tile, say(kind.kind),
    svg("text", { y: 14, "font-size": 14, "font-weight": 600 }, say(kind.kind)),
    svg("text", { x: 15, y: 31, ...faint }, say("head")),
    svg("text", { transform: `translate(10 ${GRID_TOP + (kind.layers * tile) / 2}) rotate(-90)`, ...faint }, say("layer")),
    svg(
      "g", { transform: `translate(${GRID_LEFT} ${GRID_TOP})` },
      heads.map((head, column) => svg("text", { x: (column + 0.5) * tile - 1, y: -5, ...faint }, head === MEAN ? say("mean") : String(head))),
      range(kind.layers).map((layer) => svg("text", { x: -10, y: (layer + 0.5) * tile + 2, ...faint }, String(layer))),
      svg("image", { href: mosaic(thumbnails, shades, kind.layers, heads.length, tile), width: heads.length * tile, height: kind.layers * tile }),
      range(kind.layers).map((layer) => heads.map((head, column) => frame(layer, head, column))),
    ),
  );
  const table = () => {
    const area = thumbnails.height * thumbnails.width;
    const row = (shade, at) => {
      const map = Math.floor(at / area);
      const cell = [Math.floor((at % area) / thumbnails.width), at % thumbnails.width];
      return [Math.floor(map / heads.length), headName(heads[map % heads.length]), ...cell, shade / 255];
    };
    return [[say("layer"), say("head"), say("row"), say("column"), say("share_of_largest")], ...Array.from(shades, row)];
  };
  return downloadable(element, kind.kind, table);
}
