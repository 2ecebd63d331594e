// One opened head as a Plotly heatmap. `map` holds its labels, the rows and columns shown, and `weight(query, key)`.
import { legend } from "./cells.js";
import { literal } from "./chart.js";
import { drawing, range, svg, textWidth } from "./dom.js";
import { tableLabel } from "./downloads.js";
import { ROLE_COLOURS, WEIGHT, printed, rgba } from "./numbers.js";
import { isolated, say } from "./words.js";

const MOST_DIGIT_CELLS = 16;
const MASKED = "rgba(136,136,136,0.3)";

export function weightTable({ rows, columns, queries, keys, weight }) {
  const heading = [`${say("query")} \\ ${say("key")}`, ...columns.map((key) => tableLabel(key, keys[key]))];
  return [heading, ...rows.map((query) => [tableLabel(query, queries[query]), ...columns.map((key) => weight(query, key))])];
}

const widestOf = (labels, shown) => Math.max(...shown.map((at) => textWidth(labels[at])));

function tokenAxis(labels, shown, room) {
  const every = Math.ceil((13 * shown.length) / room);
  const tickvals = range(shown.length).filter((at) => at % every === 0);
  const ticktext = tickvals.map((at) => literal(labels[shown[at]]));
  return { tickvals, ticktext, showgrid: false, zeroline: false, ticks: "", automargin: false, tickangle: 0 };
}

function cellDigits({ rows, columns, weight, isMasked }, margin, cellWidth, cellHeight) {
  const size = Math.min(13, cellWidth / 2.5);
  const texts = rows.flatMap((query, row) => columns.map((key, column) => {
    const place = { x: margin.l + (column + 0.5) * cellWidth, y: margin.t + (row + 0.5) * cellHeight + size / 3 };
    return svg("text", { ...place, fill: weight(query, key) > 0.6 ? "white" : null }, isMasked(query, key) ? "×" : printed(weight(query, key)));
  }));
  return svg("g", { "font-size": size, "text-anchor": "middle" }, texts);
}

export function heatmap(map, title, width, height) {
  const { rows, columns, queries, keys, weight, isMasked } = map;
  const withDigits = Math.max(rows.length, columns.length) <= MOST_DIGIT_CELLS;
  const left = widestOf(queries, rows) + 34;
  const across = width - left - 12;
  const upright = widestOf(keys, columns) > across / columns.length;
  const margin = { l: left, r: 12, t: 28, b: (upright ? widestOf(keys, columns) : 14) + 30 };
  const down = height - margin.t - margin.b;

  const cellsOf = (cell) => rows.map((query) => columns.map((key) => cell(query, key)));
  const [plainQueries, plainKeys] = [queries, keys].map((labels) => labels.map((label) => literal(isolated(label))));
  const shared = { type: "heatmap", showscale: false, hoverongaps: false, zmin: 0, zmax: 1 };
  const data = [{
    ...shared, z: cellsOf((query, key) => (isMasked(query, key) ? null : weight(query, key))),
    colorscale: [[0, rgba(WEIGHT, 0.04)], [1, rgba(WEIGHT)]],
    customdata: cellsOf((query, key) => [plainQueries[query], plainKeys[key]]),
    hovertemplate: `${say("attends", { query: "%{customdata[0]}", key: "%{customdata[1]}", weight: "%{z:.4f}" })}<extra></extra>`,
  }];
  if (map.causal) {
    const z = cellsOf((query, key) => (isMasked(query, key) ? 1 : null));
    data.push({ ...shared, z, colorscale: [[0, MASKED], [1, MASKED]], hovertemplate: `${say("masked")}<extra></extra>` });
  }
  const layout = {
    height, margin, showlegend: false, dragmode: withDigits ? false : "zoom",
    xaxis: { ...tokenAxis(keys, columns, across), range: [-0.5, columns.length - 0.5], tickangle: upright ? -90 : 0 },
    yaxis: { ...tokenAxis(queries, rows, down), range: [rows.length - 0.5, -0.5] },
  };
  const axisTitle = (text, role, transform) => svg("text", { transform, fill: ROLE_COLOURS[role], "text-anchor": "middle", "font-size": 14 }, text);
  const overlay = drawing(
    width, height, title,
    svg("text", { y: 14, "font-size": 14, "font-weight": 600 }, title),
    axisTitle(say("key"), "k", `translate(${left + across / 2} ${height - 6})`),
    axisTitle(say(map.predicts ? "query_and_next" : "query"), "q", `translate(12 ${margin.t + down / 2}) rotate(-90)`),
    svg("text", { x: width - 84, y: height - 6, "text-anchor": "end", "font-size": 11 }, say("weight")),
    legend("weights", 1, width - 98, height - 14),
    withDigits && cellDigits(map, margin, across / columns.length, down / rows.length),
  );
  return { data, layout, overlay, table: () => weightTable(map) };
}
