// One opened head, three ways: a heatmap, lines between tokens, and the numbers behind one token's row.
// `map` holds its labels, the rows and columns that are shown, and `weight(row, column)`.
import { literal } from "./chart.js";
import { clamp, drawing, pressable, range, svg, textWidth } from "./dom.js";
import { downloadable, tableLabel } from "./downloads.js";
import { ROLE_COLOURS, WEIGHT, floatsOf, printed, rgba } from "./numbers.js";
import { say } from "./words.js";

const MOST_DIGIT_CELLS = 16;
const MOST_LINES = 1500;

function weightTable({ rows, columns, queries, keys, weight }) {
  const heading = [`${say("query")} \\ ${say("key")}`, ...columns.map((key) => tableLabel(key, keys[key]))];
  return [heading, ...rows.map((query) => [tableLabel(query, queries[query]), ...columns.map((key) => weight(query, key))])];
}

export function heatmap(map, title, width, height) {
  const { rows, columns, weight, isMasked } = map;
  const axis = (shown, labels, name, role, room) => {
    const every = Math.ceil((13 * shown.length) / room);
    const tickvals = range(shown.length).filter((at) => at % every === 0);
    const ticktext = tickvals.map((at) => literal(labels[shown[at]]));
    return { tickvals, ticktext, title: { text: name, font: { color: ROLE_COLOURS[role] } }, showgrid: false, zeroline: false, ticks: "" };
  };
  const cellsOf = (cell) => rows.map((query) => columns.map((key) => cell(query, key)));
  const [queries, keys] = [map.queries, map.keys].map((labels) => labels.map(literal));
  const withDigits = Math.max(rows.length, columns.length) <= MOST_DIGIT_CELLS;
  const data = [{
    type: "heatmap", z: cellsOf((query, key) => (isMasked(query, key) ? null : weight(query, key))), zmin: 0, zmax: 1,
    colorscale: [[0, rgba(WEIGHT, 0.04)], [1, rgba(WEIGHT)]], hoverongaps: false, xgap: withDigits ? 1 : 0, ygap: withDigits ? 1 : 0,
    colorbar: { thickness: 10, outlinewidth: 0, title: { text: say("weight") } },
    customdata: cellsOf((query, key) => [queries[query], keys[key]]),
    hovertemplate: `${say("attends", { query: "%{customdata[0]}", key: "%{customdata[1]}", weight: "%{z:.4f}" })}<extra></extra>`,
  }];
  if (map.causal) {
    const z = cellsOf((query, key) => (isMasked(query, key) ? 1 : null));
    const colorscale = [[0, "rgba(136,136,136,0.3)"], [1, "rgba(136,136,136,0.3)"]];
    data.push({ type: "heatmap", z, colorscale, showscale: false, hoverongaps: false, hovertemplate: `${say("masked")}<extra></extra>` });
  }
  if (withDigits) {
    // Plotly cannot tell how dark a translucent cell is, so the digits are a trace of their own, one for each colour.
    for (const strong of [false, true]) {
      const spots = rows.flatMap((query, y) => columns.map((key, x) => ({ x, y, value: weight(query, key), masked: isMasked(query, key) })));
      const own = spots.filter(({ value }) => value > 0.6 === strong);
      data.push({
        type: "scatter", mode: "text", x: own.map(({ x }) => x), y: own.map(({ y }) => y), hoverinfo: "skip",
        text: own.map(({ value, masked }) => (masked ? "×" : printed(value))),
        textfont: { size: clamp((width - 170) / columns.length / 2.6, 8, 13), ...(strong && { color: "white" }) },
      });
    }
  }
  const layout = {
    height, showlegend: false, margin: { l: 10, r: 10, t: 34, b: 10 }, dragmode: withDigits ? false : "zoom",
    title: { text: `<b>${title}</b>`, x: 0, xref: "container", y: 1, yanchor: "top", pad: { t: 4 }, font: { size: 14 } },
    xaxis: { ...axis(columns, map.keys, say("key"), "k", width - 170), range: [-0.5, columns.length - 0.5] },
    yaxis: { ...axis(rows, map.queries, say(map.predicts ? "query_and_next" : "query"), "q", height - 90), range: [rows.length - 0.5, -0.5] },
  };
  return { data, layout, table: () => weightTable(map) };
}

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
