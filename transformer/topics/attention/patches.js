// One query's weights, laid over the picture that a vision Transformer read.
// @ts-check
/** @import { AttentionKind, HeadMap, Panel, PatchedImage, Send } from "../../ui/browser/types" */
import { legend } from "../../ui/browser/cells.js";
import { button, clamp, drawing, hideTip, html, range, showTip, svg } from "../../ui/browser/dom.js";
import { downloadable } from "../../ui/browser/downloads.js";
import { WEIGHT, precise, printed, rgba } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";

const [TITLE, LEGEND, GAP] = [22, 20, 22];

/**
 * The matrix below has the same cells, and takes the keyboard.
 * @param {PatchedImage} image @param {HeadMap} map @param {AttentionKind} kind
 * @param {Panel} matrix Its `index` is the chosen query and key. @param {number} room @param {Send} send
 */
export function patches({ url, rows, columns, has_queries: hasQueries }, map, kind, matrix, room, send) {
  const [query, key] = matrix.index;
  const count = rows * columns;
  const first = kind.keys.length - count;
  const side = clamp(room < 440 ? room : (room - GAP) / 2, 200, 336) / Math.max(rows, columns);
  const [width, height] = [columns * side, rows * side];
  const weights = range(count).map((at) => map.weight(query, first + at));
  const limit = Math.max(...weights.filter(Number.isFinite), 0) || 1;
  const box = (/** @type {number} */ at) => ({ x: (at % columns) * side, y: TITLE + Math.floor(at / columns) * side, width: side, height: side });

  /** @param {number} token @param {string} stroke */
  const outline = (token, stroke) => token >= first && [["white", 5], [stroke, 3]].map(([colour, thickness]) =>
    svg("rect", { ...box(token - first), fill: "none", stroke: colour, "stroke-width": thickness, "pointer-events": "none" }));
  /** @param {number} at @param {string} fill @param {string} tip @param {() => void} onclick */
  const patch = (at, fill, tip, onclick) =>
    svg("rect", { ...box(at), class: "patch", fill, cursor: "pointer", onclick, onmousemove: (/** @type {MouseEvent} */ event) => showTip(event, tip), onmouseleave: hideTip });
  /** @param {string} title @param {...any} marks */
  const framed = (title, ...marks) => drawing(
    width, TITLE + height + LEGEND, title,
    svg("text", { y: 14, "font-size": 13, "font-weight": 600 }, title),
    svg("image", { href: url, y: TITLE, width, height, preserveAspectRatio: "none" }), marks,
  );

  const pickRow = (/** @type {number} */ token) => () => send({ do: "pick_row", token });
  const picker = hasQueries && framed(
    say("pick_a_patch"), range(count).map((at) => patch(at, "transparent", kind.keys[first + at], pickRow(first + at))), outline(query, "var(--q)"),
  );
  const title = say("weights_of", { query: map.queries[query] });
  const shaded = framed(
    title,
    svg("rect", { y: TITLE, width, height, fill: "white", "fill-opacity": 0.55 }),
    weights.map((weight, at) => patch(
      at, rgba(WEIGHT, weight / limit || 0), say("attends", { query: map.queries[query], key: kind.keys[first + at], weight: precise(weight) }),
      () => send({ do: "pick_cell", name: "weights", index: [query, first + at] }),
    )),
    hasQueries && outline(query, "var(--q)"), outline(key, "var(--k)"),
    legend(matrix, limit, false, width - 100, TITLE + height + 6),
  );
  shaded.classList.add("shaded");
  const table = () => [[title, ...range(columns)], ...range(rows).map((row) => [row, ...weights.slice(row * columns, (row + 1) * columns)])];
  const others = map.rows.filter((token) => !hasQueries || token < first);
  return html(
    "div", {},
    others.length > 0 && html("div", { class: "row chips" }, say("query"), others.map((token) =>
      button(`query-${token}`, map.queries[token], pickRow(token), { "aria-pressed": String(token === query) }))),
    html("div", { class: "row top" }, picker, downloadable(shaded, `${matrix.title} · ${title}`, table)),
    html("p", { class: "hint" }, say("on_patches", { share: printed(weights.reduce((sum, each) => sum + each, 0)) })),
  );
}
