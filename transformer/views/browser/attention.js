// Every head at a glance, and one of them opened. See views/attention.py for its data.
// @ts-check
/** @import { Action, App, HeadMap } from "./types" */
import { leadingOn } from "./arithmetic.js";
import { afterPaint, clamp, html, range } from "./dom.js";
import { lines, tokenPanels, weightsPanel } from "./head.js";
import { tableOf } from "./matrix.js";
import { floatsOf, printed } from "./numbers.js";
import { MEAN, headName, overview } from "./overview.js";
import { panels } from "./panels.js";
import { withTerms } from "./terms.js";
import { isolated, say } from "./words.js";

const LINES_WIDTH = 330;

/** @param {any} kind @param {{ weights: string }} numbers @param {boolean} hide @returns {HeadMap} */
function mapOf(kind, numbers, hide) {
  const weights = floatsOf(numbers.weights);
  const shown = (/** @type {boolean[]} */ words) => range(words.length).filter((at) => !hide || words[at] || !words.includes(true));
  const withNext = (/** @type {string} */ label, /** @type {number} */ at) => `${hide ? "" : `${isolated(label)} `}→ ${isolated(kind.following[at])}`;
  return {
    queries: kind.following ? kind.queries.map(withNext) : kind.queries, keys: kind.keys,
    rows: shown(kind.wordQueries), columns: shown(kind.wordKeys), weight: (query, key) => weights[query * kind.keys.length + key],
  };
}

/** @param {HeadMap} map @param {boolean} isGiven Somebody else's numbers, which may sum to anything. @param {boolean} hasArithmetic */
function sumsNote(map, isGiven, hasArithmetic) {
  if (map.columns.length === map.keys.length && !isGiven) return say(hasArithmetic ? "rows_sum_to_one" : "saved_rows_sum_to_one");
  const sums = map.rows.map((query) => map.columns.reduce((sum, key) => sum + map.weight(query, key), 0));
  return say(isGiven ? "given_sums" : "rows_sum_to_less", { low: printed(Math.min(...sums)), high: printed(Math.max(...sums)) });
}

/** Scrolls a box no further than it must to show one of its elements. @param {Element} box @param {Element | null} inside */
function keepInSight(box, inside) {
  if (!inside) return;
  const [outer, own] = [box, inside].map((each) => each.getBoundingClientRect());
  box.scrollBy(clamp(0, own.right + 4 - outer.right, own.left - 4 - outer.left), clamp(0, own.bottom + 4 - outer.bottom, own.top - 4 - outer.top));
}

/** @param {HTMLElement} root @param {(action: Action) => void} send @param {App} [app] A saved page has none, and no arithmetic. */
export function attention(root, send, app) {
  const [grid, heat, threads, detail, working] = ["overview", "heat", "threads", "detail", "working"].map((name) => html("div", { class: name }));
  const hider = html("input", { type: "checkbox", onchange: () => send({ hide: hider.checked }) });
  const [meaning, note] = [html("p", {}), html("span", { class: "hint sums" })];
  const options = html("div", { class: "row" }, html("label", {}, hider, say("hide_ends")), note);
  const opened = html("div", { class: "opened" }, meaning, html("div", { class: "row top" }, heat, threads), options);
  root.append(html("div", { class: "attention" }, grid, opened), detail, working);
  let latest = 0;

  /** @type {Record<string, string>} */
  const drawn = {};
  /** Draws a part only if what it depends on has changed. @param {string} part @param {unknown[]} dependencies @param {() => void} draw */
  const refresh = (part, dependencies, draw) => drawn[part] !== (drawn[part] = dependencies.join("|")) && draw();
  const onPick = (/** @type {string} */ name, /** @type {number[]} */ index) => send({ name, index, ...(name === "weights" && { token: index[0] }) });

  return async (/** @type {any} */ data, /** @type {Action[]} */ pending) => {
    const { kind, layer, head, hide, token: wanted, name = "weights", index } = Object.assign({}, data.selection, ...pending);
    const [turn, id] = [++latest, `${kind}.${layer}.${head}`];
    const isAnotherHead = root.dataset.head && root.dataset.head !== id && root.dataset.overview === data.run;
    const everyHead = async () => (app ? (await app.fetch("weights.json"))?.json() : data.heads);
    hider.checked = hide;
    refresh("grid", [data.run, hide], () =>
      grid.replaceChildren(...data.kinds.map((/** @type {any} */ each) => overview(each, hide, send, everyHead)), html("p", { class: "hint" }, say("overview_hint"))),
    );
    grid.querySelector("[aria-current]")?.removeAttribute("aria-current");
    grid.querySelector(`[data-id="${id}"]`)?.setAttribute("aria-current", "true");
    root.dataset.overview = data.run;
    const numbers = data.heads[id];
    if (!numbers) return; // the server is on its way with them

    const map = mapOf(data.kinds.find((/** @type {any} */ each) => each.kind === kind), numbers, hide);
    const token = map.rows.find((row) => row >= wanted) ?? map.rows[map.rows.length - 1];
    const picked = index && { part: name, cell: index };
    const room = opened.clientWidth;
    const [width, height] = [room > 2 * LINES_WIDTH + 60 ? room - LINES_WIDTH - 24 : room, clamp(innerHeight - 400, 300, 560)];
    const view = [data.run, id, hide, room, token];
    const title = `${say(kind)} · ${say("layer_number", { number: layer })} · ${headName(head)}`;
    const weights = weightsPanel(map, kind, title, [token, name === "weights" && index?.[0] === token ? index[1] : -1]);
    meaning.replaceChildren(...withTerms(say(`${kind}_meaning`)));
    note.textContent = sumsNote(map, kind === "given", Boolean(app));
    refresh("heat", [...view, weights.index], () => heat.replaceChildren(panels([weights], { width, height, onPick, fill: true })));
    heat.style.maxWidth = `${width}px`;
    threads.style.maxHeight = `${height + 66}px`;
    refresh("lines", view, () => threads.replaceChildren(lines(map, token, [Math.min(LINES_WIDTH, room) - 16, height + 60], (at) => send({ token: at }), title, () => tableOf(weights))));
    if (app && pending.length === 0) working.replaceChildren(leadingOn(data.working, app));
    root.dataset.head = id;

    await afterPaint(); // the rest is out of sight
    if (turn !== latest) return;
    keepInSight(threads, threads.querySelector('[aria-pressed="true"]'));
    keepInSight(grid, grid.querySelector("[aria-current]"));
    if (isAnotherHead || data.reveal) heat.scrollIntoView({ block: "nearest" });
    if (kind !== "given" && (head === MEAN || numbers.q)) {
      refresh("detail", [...view, name, index], () => detail.replaceChildren(
        html("h4", {}, say("behind_row", { token: map.queries[token] })),
        html("p", { class: "hint" }, say(head === MEAN ? "mean_has_no_vectors" : "behind_row_text")),
        head === MEAN ? "" : panels(tokenPanels(map, numbers, token, `${say("layer_number", { number: layer })} · ${headName(head)}`, picked), { width: root.clientWidth, height: 300, onPick }),
      ));
    }
  };
}
