// A grid of shaded cells: on a canvas for the screen, and as plain shapes for a file.
// @ts-check
/** @import { Grid } from "./types" */
import { html, svg } from "./dom.js";

const LEVELS = 48;
const LARGEST_CANVAS = 2048;

/** @typedef {(at: number) => [number[], number]} Shade A cell's colour, and its opacity. */

/** One path for each run of neighbours that share a key. @param {(at: number) => string} keyOf @param {Grid} grid */
export function runs(keyOf, { columns, rows, cellWidth, cellHeight }, x = 0, y = 0) {
  /** @type {Map<string, string>} */
  const paths = new Map();
  const [across, down] = [(/** @type {number} */ count) => +(count * cellWidth).toFixed(2), +cellHeight.toFixed(2)];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; ) {
      const [first, key] = [column, keyOf(row * columns + column)];
      do column++; while (column < columns && keyOf(row * columns + column) === key);
      const width = across(column - first);
      if (key) paths.set(key, `${paths.get(key) ?? ""}M${x + across(first)} ${+(y + row * cellHeight).toFixed(2)}h${width}v${down}h${-width}z`);
    }
  }
  return paths;
}

/** @param {Shade} shade @param {Grid} grid */
export function shapes(shade, grid, x = 0, y = 0) {
  const keyOf = (/** @type {number} */ at) => {
    const [colour, alpha] = shade(at);
    const level = Math.round(alpha * LEVELS);
    return level ? `rgb(${colour}) ${(level / LEVELS).toFixed(3)}` : "";
  };
  return Array.from(runs(keyOf, grid, x, y), ([key, d]) => {
    const [fill, opacity] = key.split(" ");
    return svg("path", { d, fill, "fill-opacity": opacity, "shape-rendering": "crispEdges" });
  });
}

/** Enlarged here, since not every browser keeps the edges of an enlarged image sharp. @param {Shade} shade @param {Grid} grid */
export function canvas(shade, { columns, rows, cellWidth, cellHeight }) {
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < pixels.length; at++) {
    const [[red, green, blue], alpha] = shade(at);
    pixels[at] = red | (green << 8) | (blue << 16) | ((255 * alpha) << 24);
  }
  const small = html("canvas", { width: columns, height: rows });
  small.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  const sizes = [columns * cellWidth, rows * cellHeight];
  const [width, height] = sizes.map((size) => Math.min(LARGEST_CANVAS, Math.ceil(size * devicePixelRatio)));
  const large = html("canvas", { width, height, style: `width: ${sizes[0]}px; height: ${sizes[1]}px` });
  Object.assign(large.getContext("2d", { willReadFrequently: true }), { imageSmoothingEnabled: false }).drawImage(small, 0, 0, width, height);
  return large;
}
