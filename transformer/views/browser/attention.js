// Every head at a glance, and one of them opened. See views/attention.py for its data.
import { chart } from "./chart.js";
import { afterPaint, clamp, html, range } from "./dom.js";
import { lines, tokenPanels } from "./head.js";
import { heatmap } from "./heatmap.js";
import { floatsOf, printed } from "./numbers.js";
import { MEAN, headName, overview } from "./overview.js";
import { panels } from "./panels.js";
import { isolated, say } from "./words.js";

const LINES_WIDTH = 330;

function mapOf(kind, numbers, hide) {
  const weights = floatsOf(numbers.weights);
  const weight = (query, key) => weights[query * kind.keys.length + key];
  const shown = (words) => range(words.length).filter((at) => !hide || words[at] || !words.includes(true));
  const causal = kind.kind === "decoder";
  const withNext = (label, at) => `${hide ? "" : `${isolated(label)} `}→ ${isolated(kind.following[at])}`;
  return {
    queries: kind.following ? kind.queries.map(withNext) : kind.queries, keys: kind.keys,
    rows: shown(kind.wordQueries), columns: shown(kind.wordKeys), predicts: Boolean(kind.following),
    weight, causal, isMasked: (query, key) => causal && key > query && weight(query, key) === 0,
  };
}

function sumsNote(map, hide) {
  if (!hide || map.columns.length === map.keys.length) return say("rows_sum_to_one");
  const sums = map.rows.map((query) => map.columns.reduce((sum, key) => sum + map.weight(query, key), 0));
  return say("rows_sum_to_less", { low: printed(Math.min(...sums)), high: printed(Math.max(...sums)) });
}

export function attention(root, send) {
  const grid = html("div", { class: "overview" });
  const hider = html("input", { type: "checkbox", onchange: () => send({ hide: hider.checked }) });
  const [meaning, note] = [html("p", {}), html("span", { class: "hint sums" })];
  const [threads, detail] = [html("div", { class: "threads" }), html("div", { class: "detail" })];
  let map;
  let plotted;
  let latest = 0;
  const plot = chart("attention", ({ y }) => send({ token: map.rows[y] }));
  const options = html("div", { class: "row" }, html("label", {}, hider, say("hide_ends")), note);
  const opened = html("div", { class: "opened" }, meaning, html("div", { class: "row top" }, plot.element, threads), options);
  root.append(html("div", { class: "attention" }, grid, opened), detail);

  // Runs `draw` only if what it depends on has changed.
  const drawn = {};
  const refresh = (part, dependencies, draw) => {
    const isStale = drawn[part] !== dependencies.join("|");
    drawn[part] = dependencies.join("|");
    return isStale && draw();
  };

  return async (data, pending) => {
    const { kind: kindName, layer, head, hide, token: wanted } = Object.assign({}, data.selection, ...pending);
    const turn = ++latest;
    const id = `${kindName}.${layer}.${head}`;
    hider.checked = hide;
    refresh("grid", [data.run, hide], () =>
      grid.replaceChildren(...data.kinds.map((kind) => overview(kind, hide, send)), html("p", { class: "hint" }, say("overview_hint"))),
    );
    grid.querySelector("[aria-current]")?.removeAttribute("aria-current");
    grid.querySelector(`[data-id="${id}"]`)?.setAttribute("aria-current", "true");
    root.dataset.overview = data.run;
    const numbers = data.heads[id];
    if (!numbers) return; // the server is on its way with them

    map = mapOf(data.kinds.find((each) => each.kind === kindName), numbers, hide);
    const token = map.rows.find((row) => row >= wanted) ?? map.rows.at(-1);
    const room = opened.clientWidth;
    const colour = getComputedStyle(root).color;
    const [width, height] = [room > 2 * LINES_WIDTH + 60 ? room - LINES_WIDTH - 24 : room, clamp(innerHeight - 300, 380, 620)];
    const view = [data.run, id, hide, room];
    meaning.textContent = say(`${kindName}_meaning`);
    note.textContent = sumsNote(map, hide);
    threads.style.maxHeight = `${height + 6}px`;
    refresh("lines", [...view, token], () => threads.replaceChildren(lines(map, token, LINES_WIDTH - 16, height, (picked) => send({ token: picked }))));
    const title = `${say(kindName)} · ${say("layer_number", { number: layer })} · ${headName(head)}`;
    plotted = refresh("plot", [...view, colour], () => plot.draw(heatmap(map, title, width, height), width)) || plotted;
    await plotted;
    root.dataset.head = id;

    await afterPaint(); // the rest is below the fold
    if (turn !== latest) return;
    if (head === MEAN || numbers.q) {
      refresh("detail", [...view, token], () => detail.replaceChildren(
        html("h4", {}, say("behind_row", { token: map.queries[token] })),
        html("p", { class: "hint" }, say(head === MEAN ? "mean_has_no_vectors" : "behind_row_text")),
        head === MEAN ? "" : panels(tokenPanels(map, numbers, token), { width: root.clientWidth, height: 300 }),
      ));
    }
  };
}
