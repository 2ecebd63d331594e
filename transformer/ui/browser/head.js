// One opened head: as a matrix, as lines between tokens, and the numbers behind one token's row.
// @ts-check
/** @import { AttentionKind, Axis, HeadMap, MapLayout, Panel, Table } from "./types" */
import { drawing, pressable, range, svg, textWidth } from "./dom.js";
import { downloadable } from "./downloads.js";
import { WEIGHT, floatsOf, printed, rgba } from "./numbers.js";
import { say } from "./words.js";

const MOST_LINES = 1500;

/** @param {string} name @param {number[]} indices @param {string[] | null} labels @param {number | null} dimension @returns {Axis} */
const axisOf = (name, indices, labels, dimension) => ({ name, indices, total: indices.length, labels: labels && indices.map((at) => labels[at]), dimension });

/**
 * One head's weights in a layout; see topics/attention/layout.py. A row or a column goes by its first token's position.
 * @param {MapLayout} layout @param {AttentionKind} kind @param {Record<string, string>} numbers
 * @returns {HeadMap & { queryAxis: string }}
 */
export function mapOf(layout, kind, numbers) {
  const weights = floatsOf(numbers.weights);
  const [rows, columns] = [layout.rows, layout.columns].map((entries) => {
    /** @type {{ firsts: number[], labels: string[], tokens: number[][] }} */
    const axis = { firsts: entries.map(({ tokens }) => tokens[0]), labels: [], tokens: [] };
    for (const { label, tokens } of entries) [axis.labels[tokens[0]], axis.tokens[tokens[0]]] = [label, tokens];
    return axis;
  });
  /** Summed over the key's pieces, and averaged over the query's. @param {number} row @param {number} column */
  function weight(row, column) {
    let sum = 0;
    for (const query of rows.tokens[row]) for (const key of columns.tokens[column]) sum += weights[query * kind.keys.length + key];
    return sum / rows.tokens[row].length;
  }
  const queryAxis = say(kind.kind !== "cross" || kind.watched ? "query" : kind.words?.includes(layout) ? "next_word_axis" : "query_and_next");
  return { queries: rows.labels, keys: columns.labels, rows: rows.firsts, columns: columns.firsts, weight, queryAxis };
}

/** @param {ReturnType<typeof mapOf>} map @param {string} kind @param {string} title @param {number[]} cell The query and the key. @returns {Panel} */
export function weightsPanel({ rows, columns, queries, keys, weight, queryAxis }, kind, title, cell) {
  const each = (/** @type {(query: number, key: number) => number} */ value) => rows.flatMap((query) => columns.map((key) => value(query, key)));
  /** @type {Panel["flags"]} */
  const flags = kind === "decoder" ? { masked: Uint8Array.from(each((query, key) => Number(key > query && weight(query, key) === 0))) } : {};
  return {
    title, values: Float32Array.from(each(weight)), scale: "weights", name: "weights", index: cell, result: true, attention: true, flags,
    rows: axisOf(queryAxis, rows, queries, 0), columns: axisOf(say("key"), columns, keys, 1),
  };
}

/** @param {HeadMap} map @param {number} token @param {number[]} size @param {(token: number) => void} onPick @param {string} name @param {() => Table} table */
export function lines(map, token, [width, height], onPick, name, table) {
  const { rows, columns, queries, keys, weight } = map;
  const top = 40;
  const tall = Math.max(height, top + 30 + 15 * Math.max(rows.length, columns.length));
  const y = (/** @type {number} */ at, /** @type {number} */ count) => top + ((at + 0.5) * (tall - top - 30)) / count;
  const widest = (/** @type {string[]} */ labels, /** @type {number[]} */ shown) => Math.max(...shown.map((at) => textWidth(labels[at], 13)));
  const [left, right] = [widest(queries, rows) + 14, width - widest(keys, columns) - 48];

  // Of a long text's lines, only those strong enough to see are drawn.
  const faintest = rows.length * columns.length > MOST_LINES ? 0.1 : 0.005;
  const strokes = rows.flatMap((query, row) => columns.map((key, column) => {
    const strength = weight(query, key);
    if (!(strength > (query === token ? 0.005 : faintest))) return null;
    const ends = { x1: left, y1: y(row, rows.length), x2: right, y2: y(column, columns.length) };
    return svg("line", { ...ends, "stroke-width": 1 + 4 * strength, opacity: query === token ? 0.15 + 0.85 * strength : 0.4 * strength });
  }));
  const queryLabels = rows.map((query, row) => {
    const [middle, half] = [y(row, rows.length), Math.min(12, (tall - top - 30) / rows.length / 2)];
    return svg(
      "g", { class: "token", "aria-pressed": String(query === token), ...pressable(`token-${query}`, queries[query], () => onPick(query)) },
      svg("rect", { x: 1, y: middle - half, width: left - 4, height: 2 * half, rx: 5, fill: "transparent", stroke: query === token ? "var(--q)" : "none", "stroke-width": 2 }),
      svg("text", { x: left - 8, y: middle + 4, "text-anchor": "end", "font-size": 13 }, queries[query]),
    );
  });
  const keyLabels = columns.map((key, column) => [
    svg("text", { x: right + 6, y: y(column, columns.length) + 4, "font-size": 13 }, keys[key]),
    svg("text", { x: width - 2, y: y(column, columns.length) + 4, "text-anchor": "end", "font-size": 11, opacity: 0.75 }, printed(weight(token, key))),
  ]);
  const element = drawing(
    width, tall, say("lines"),
    svg("text", { y: 14, "font-size": 14, "font-weight": 600 }, say("lines")),
    svg("text", { y: 33, fill: "var(--q)" }, say("query")),
    svg("text", { x: right + 6, y: 33, fill: "var(--k)" }, say("key")),
    svg("g", { stroke: rgba(WEIGHT), "stroke-linecap": "round" }, strokes), queryLabels, keyLabels,
  );
  return downloadable(element, `${name} · ${say("lines")}`, table);
}

/**
 * The recorded numbers that lead from one token's query to its output. A click reports the part, and a row and column of it.
 * @param {{ queries: string[], keys: string[] }} labels @param {Record<string, string>} numbers @param {number} token @param {string} caption
 * @param {{ part: string, cell: number[] } | null} picked
 */
export function tokenPanels({ queries, keys }, numbers, token, caption, picked) {
  const width = floatsOf(numbers.k).length / keys.length;
  const [features, asker, single] = [axisOf(say("feature"), range(width), null, 1), axisOf("", [token], queries, 0), axisOf("", [0], [""], null)];
  const tokens = (/** @type {number} */ dimension) => axisOf(say("key"), range(keys.length), keys, dimension);
  /** @param {string} title @param {string} part @param {Axis} rows @param {Axis} columns @param {Partial<Panel>} [more] @returns {Panel} */
  const panel = (title, part, rows, columns, more) => {
    const all = floatsOf(numbers[part]);
    const length = rows.indices.length * columns.indices.length;
    const values = part === "k" || part === "v" ? all : all.subarray(token * length, (token + 1) * length);
    const result = part === picked?.part && (values === all || picked.cell[0] === token);
    return { title: say(title), values, rows, columns, scale: "signed", name: part, index: result ? picked.cell : [token, 0], result, caption, ...more };
  };
  return [
    panel("its_query", "q", asker, features, { role: "q" }), "·",
    panel("the_keys", "k", tokens(0), features, { role: "k" }), "→",
    panel("the_scores", "scores", tokens(1), single), "→",
    panel("the_weights", "weights", tokens(1), single, { scale: "weights" }), "×",
    panel("the_values", "v", tokens(0), features, { role: "v" }),
    panel("their_sum", "output", asker, features, { below: true }),
  ];
}
