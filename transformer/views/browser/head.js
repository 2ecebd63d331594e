// One opened head as lines between tokens, and the numbers behind one token's row. See heatmap.js for `map`.
import { drawing, pressable, range, svg, textWidth } from "./dom.js";
import { downloadable } from "./downloads.js";
import { weightTable } from "./heatmap.js";
import { ROLE_COLOURS, WEIGHT, floatsOf, printed, rgba } from "./numbers.js";
import { say } from "./words.js";

const MOST_LINES = 1500;

export function lines(map, token, width, height, onPick) {
  const { rows, columns, queries, keys, weight } = map;
  const top = 40;
  const tall = Math.max(height, top + 14 * Math.max(rows.length, columns.length));
  const y = (at, count) => top + ((at + 0.5) * (tall - top - 30)) / count;
  const widest = (labels, shown) => Math.max(...shown.map((at) => textWidth(labels[at], 13)));
  const [left, right] = [widest(queries, rows) + 14, width - widest(keys, columns) - 44];

  // Of a long text's lines, only those strong enough to see are drawn.
  const faintest = rows.length * columns.length > MOST_LINES ? 0.1 : 0.005;
  const strokes = rows.flatMap((query, row) => columns.map((key, column) => {
    const strength = weight(query, key);
    if (!(strength > (query === token ? 0.005 : faintest))) return null;
    const ends = { x1: left, y1: y(row, rows.length), x2: right, y2: y(column, columns.length) };
    return svg("line", { ...ends, "stroke-width": 1 + 4 * strength, opacity: query === token ? 0.15 + 0.85 * strength : 0.4 * strength });
  }));
  const queryLabel = (query, row) => {
    const middle = y(row, rows.length);
    const half = Math.min(12, (tall - top - 30) / rows.length / 2);
    return svg(
      "g", { class: "token", "aria-pressed": String(query === token), ...pressable(`token-${query}`, queries[query], () => onPick(query)) },
      svg("rect", { x: 1, y: middle - half, width: left - 4, height: 2 * half, rx: 5, fill: "transparent", stroke: query === token ? ROLE_COLOURS.q : "none", "stroke-width": 2 }),
      svg("text", { x: left - 8, y: middle + 4, "text-anchor": "end", "font-size": 13 }, queries[query]),
    );
  };
  const keyLabel = (key, column) =>
    svg("text", { x: right + 6, y: y(column, columns.length) + 4, "font-size": 13 }, keys[key], svg("tspan", { x: width - 2, "text-anchor": "end", "font-size": 11, opacity: 0.75 }, printed(weight(token, key))));
  const element = drawing(
    width, tall, say("lines"),
    svg("text", { y: 14, "font-size": 14, "font-weight": 600 }, say("lines")),
    svg("text", { y: 33, fill: ROLE_COLOURS.q }, say("query")),
    svg("text", { x: right + 6, y: 33, fill: ROLE_COLOURS.k }, say("key")),
    svg("g", { stroke: rgba(WEIGHT), "stroke-linecap": "round" }, strokes), rows.map(queryLabel), columns.map(keyLabel),
  );
  return downloadable(element, "lines", () => weightTable(map));
}

// The panels that lead from one token's query to its output.
export function tokenPanels(map, numbers, token) {
  const { keys } = map;
  const [q, k, v, scores, output] = ["q", "k", "v", "scores", "output"].map((name) => floatsOf(numbers[name]));
  const width = k.length / keys.length;
  const axis = (name, count, labels) => ({ name, indices: range(count), total: count, labels });
  const [features, tokens, single] = [axis(say("feature"), width), axis(say("key"), keys.length, keys), axis("", 1, [""])];
  const asker = axis("", 1, [map.queries[token]]);
  const rowOf = (values, length) => values.subarray(token * length, (token + 1) * length);
  const weights = Float32Array.from(keys, (_, key) => map.weight(token, key));
  const panel = (title, values, rows, columns, more) => ({ title: say(title), values, rows, columns, scale: "signed", ...more });
  return [
    panel("its_query", rowOf(q, width), asker, features, { role: "q" }), "·",
    panel("the_keys", k, tokens, features, { role: "k" }), "→",
    panel("the_scores", rowOf(scores, keys.length), tokens, single), "→",
    panel("the_weights", weights, tokens, single, { scale: "weights" }), "→",
    panel("weighted_values", v.map((value, at) => value * weights[Math.floor(at / width)]), tokens, features, { role: "v" }),
    panel("their_sum", rowOf(output, width), axis("", 1, ["Σ"]), features, { below: true }),
  ];
}
