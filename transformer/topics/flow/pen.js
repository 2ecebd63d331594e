// Draws in the picture's own directions: `along` the lanes, and `across` them. On a phone the lanes run downwards.
// @ts-check
import { svg, textWidth } from "../../ui/browser/dom.js";

export const GREY = "rgb(128,132,146)";

/** @typedef {[along: number, across: number]} Point */
/** @typedef {ReturnType<typeof pen>} Pen */

/** @param {number} value */
const short = (value) => Math.round(value * 100) / 100;

/** The text made smaller, and then shorter, until it fits. @param {string} text @param {number} size @param {number} room @returns {[string, number]} */
export function fitted(text, size, room) {
  const fitting = Math.max(Math.min(size, room / textWidth(text, 1)), Math.min(size, 9));
  let letters = [...text];
  while (letters.length > 2 && textWidth(letters.join(""), fitting) > room + 5) letters = [...letters.slice(0, -2), "…"];
  return [letters.join(""), short(fitting)];
}

/** @param {boolean} downwards */
export function pen(downwards) {
  /** @param {number} along @param {number} across */
  const xy = (along, across) => (downwards ? [short(across), short(along)] : [short(along), short(across)]);

  /** A line through the points, with round corners. @param {Point[]} points */
  function route(points, radius = 8) {
    return points.map((point, at) => {
      if (at === 0 || at === points.length - 1) return `${at ? "L" : "M"}${xy(...point)}`;
      const [before, after] = [points[at - 1], points[at + 1]].map(([along, across]) => {
        const share = Math.min(radius / (Math.hypot(along - point[0], across - point[1]) || 1), 0.5);
        return xy(point[0] + share * (along - point[0]), point[1] + share * (across - point[1]));
      });
      return `L${before}Q${xy(...point)} ${after}`;
    }).join("");
  }

  /** It is centred on its point, unless the attributes say otherwise. @param {number} along @param {number} across @param {string | (string | Node)[]} words */
  function text(along, across, words, attributes = {}, turn = 0) {
    const [x, y] = xy(along, across);
    return svg("text", { x, y, dy: "0.34em", "text-anchor": "middle", transform: turn ? `rotate(${turn} ${x} ${y})` : null, ...attributes }, words);
  }

  return {
    downwards, xy, route, text,
    /** @param {number} along @param {number} across @param {number} length @param {number} breadth */
    rect(along, across, length, breadth, attributes = {}) {
      const [[x, y], [width, height]] = [xy(along, across), xy(length, breadth)];
      return svg("rect", { x, y, width: Math.max(width, 0), height: Math.max(height, 0), ...attributes });
    },
    /** The same as part of a path. @param {number} along @param {number} across @param {number} length @param {number} breadth */
    outline(along, across, length, breadth) {
      const [width, height] = xy(length, breadth);
      return `M${xy(along, across)}h${width}v${height}h${-width}z`;
    },
    /** @param {string} d @param {string} stroke @param {number} width */
    stroke: (d, stroke, width, attributes = {}) => svg("path", { d, fill: "none", stroke, "stroke-width": short(width), ...attributes }),
    /** Its tip is at `to`. @param {Point} to @param {Point} direction @param {string} fill */
    arrow([along, across], [forward, aside], fill) {
      const corners = [-1, 1].map((side) => xy(along - 7 * forward + 4 * side * aside, across - 7 * aside + 4 * side * forward));
      return svg("path", { d: `M${xy(along, across)}L${corners.join("L")}z`, fill });
    },
    /** Words that lie on a line along the lanes, and hide it behind them. @param {number} along @param {number} across @param {string} words */
    onLine(along, across, words, attributes = {}) {
      const length = textWidth(words, 10.5) + 6;
      return [this.rect(along - length / 2, across - 6, length, 12, { rx: 6, fill: "var(--page)" }), text(along, across, words, { "font-size": 10.5, ...attributes }, downwards ? 90 : 0)];
    },
    /** Where the pointer is. @param {MouseEvent} event @returns {Point} */
    pointer({ clientX, clientY, currentTarget }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(/** @type {SVGGraphicsElement} */ (currentTarget).getScreenCTM()?.inverse());
      return downwards ? [y, x] : [x, y];
    },
  };
}
