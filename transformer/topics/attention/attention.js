// Every head at a glance, and one of them opened. See maps.py for its data.
// @ts-check
/** @import { Action, App, Attention, AttentionKind, HeadMap, Selection, Send } from "../../ui/browser/types" */
import { leadingOn } from "../../ui/browser/arithmetic.js";
import { afterPaint, clamp, html } from "../../ui/browser/dom.js";
import { lines, mapOf, tokenPanels, weightsPanel } from "../../ui/browser/head.js";
import { tableOf } from "../../ui/browser/matrix.js";
import { floatsOf, printed } from "../../ui/browser/numbers.js";
import { MEAN, headName, kindName, overview } from "./overview.js";
import { panels } from "../../ui/browser/panels.js";
import { patches } from "./patches.js";
import { withTerms } from "../../ui/browser/terms.js";
import { say } from "../../ui/browser/words.js";

const LINES_WIDTH = 330;
const MASKED_SCORE = -1e4; // some modules fill with a finite number

/** @param {string} kind @param {HeadMap} map */
function meaningOf(kind, { rows, columns, weight }) {
  if (kind === "given") return say("given_meaning");
  const seesLater = kind === "decoder" && rows.some((query) => columns.some((key) => key > query && weight(query, key) > 0));
  return say(seesLater ? "unmasked_map" : `${kind}_map`) + say("weight_is_no_proof");
}

/** @param {HeadMap} map */
function sumsOf({ rows, columns, weight }) {
  const sums = rows.map((query) => columns.reduce((sum, key) => sum + weight(query, key), 0));
  const [low, high] = [Math.min(...sums), Math.max(...sums)].map((sum) => printed(sum));
  return low === high ? say("rows_sum_to", { sum: low === "1.00" ? "1" : low }) : say("rows_sum_between", { low, high });
}

/** Scrolls a box no further than it must to show one of its elements. @param {Element} box @param {Element | null} inside */
function keepInSight(box, inside) {
  if (!inside) return;
  const [outer, own] = [box, inside].map((each) => each.getBoundingClientRect());
  box.scrollBy(clamp(0, own.right + 4 - outer.right, own.left - 4 - outer.left), clamp(0, own.bottom + 4 - outer.bottom, own.top - 4 - outer.top));
}

/** What an action will make of the selection, so that it can be shown at once. @param {Selection} selection @param {Action} action @returns {Selection} */
export function selectedBy(selection, action) {
  if (action.do === "open_head") return { ...selection, kind: action.kind, layer: action.layer, head: action.head };
  if (action.do === "hide_ends") return { ...selection, hide: action.hide };
  if (action.do === "merge_words") return { ...selection, by_words: action.by_words };
  if (action.do === "pick_row") return { ...selection, token: action.token };
  if (action.do !== "pick_cell") return selection;
  return { ...selection, name: action.name, index: action.index, token: action.name === "weights" ? action.index[0] : selection.token };
}

/** @param {HTMLElement} root @param {Send} send @param {App} [app] A saved page has none, and no arithmetic. */
export function attention(root, send, app) {
  const [grid, overlay, heat, threads, detail, working] = ["overview", "overlay", "heat", "threads", "detail", "working"].map((name) => html("div", { class: name }));
  const hider = html("input", { type: "checkbox", onchange: () => send({ do: "hide_ends", hide: hider.checked }) });
  const mergeWords = () => (app ? app.set({ by_words: merger.checked ? "on" : null, why: null }) : send({ do: "merge_words", by_words: merger.checked }));
  const merger = html("input", { type: "checkbox", onchange: mergeWords });
  const [meaning, note, doubts] = [html("p", {}), html("span", { class: "hint sums" }), html("div", {})];
  const wordsOption = html("label", {}, merger, say("by_words"));
  const options = html("div", { class: "row" }, html("label", {}, hider, say("hide_ends")), wordsOption, note);
  const opened = html("div", { class: "opened" }, meaning, overlay, html("div", { class: "row top" }, heat, threads), options);
  root.append(doubts, html("div", { class: "attention" }, grid, opened), detail, working);
  let latest = 0;

  /** @type {Record<string, string>} */
  const drawn = {};
  /** Draws a part only if what it depends on has changed. @param {string} part @param {unknown[]} dependencies @param {() => void} draw */
  const refresh = (part, dependencies, draw) => drawn[part] !== (drawn[part] = dependencies.join("|")) && draw();
  const onPick = (/** @type {string} */ name, /** @type {number[]} */ index) => send({ do: "pick_cell", name, index });

  return async (/** @type {Attention} */ data, /** @type {Action[]} */ pending) => {
    const { kind, layer, head, hide, by_words: wantsWords, token: wanted, name, index } = pending.reduce(selectedBy, data.selection);
    const [turn, id] = [++latest, `${kind}.${layer}.${head}`];
    const isAnotherHead = root.dataset.head && root.dataset.head !== id && root.dataset.overview === data.run;
    const everyHead = async () => (app ? JSON.parse((await (await app.fetch("weights.json"))?.text()) ?? "null") : data.heads);
    hider.checked = hide;
    if (!app?.changing("by_words")) merger.checked = wantsWords;
    wordsOption.style.display = data.kinds.some((each) => each.has_pieces) ? "" : "none";
    doubts.replaceChildren(...data.doubts.map((doubt) => html("p", { role: "alert" }, `⚠ ${doubt}`)));
    const layoutOf = (/** @type {AttentionKind} */ each) => ((wantsWords && each.words) || each.tokens)[Number(hide)];
    refresh("grid", [data.run, hide, wantsWords], () =>
      grid.replaceChildren(...data.kinds.map((each) => overview(each, layoutOf(each), send, everyHead)), html("p", { class: "hint" }, say("overview_hint"))),
    );
    grid.querySelector("[aria-current]")?.removeAttribute("aria-current");
    grid.querySelector(`[data-id="${id}"]`)?.setAttribute("aria-current", "true");
    root.dataset.overview = data.run;
    const numbers = data.heads[id];
    if (!numbers) return; // the server is on its way with them

    const [ofKind] = data.kinds.filter((each) => each.kind === kind);
    const [layout, byWords] = [layoutOf(ofKind), Boolean(wantsWords && ofKind.words)];
    const map = mapOf(layout, ofKind, numbers);
    const token = (layout.rows.find((row) => row.tokens.some((each) => each >= wanted)) ?? layout.rows[layout.rows.length - 1]).tokens[0];
    const hasVectors = kind !== "given" && head !== MEAN && !byWords;
    const picked = index && { part: name, cell: index };
    const room = opened.clientWidth;
    const [width, height] = [room > 2 * LINES_WIDTH + 60 && !data.image ? room - LINES_WIDTH - 24 : room, clamp(innerHeight - 400, 300, 560)];
    const view = [data.run, id, hide, byWords, room, token];
    const title = [kindName(ofKind), say("layer_number", { number: layer }), headName(head), ...(byWords ? [say("words_title")] : [])].join(" · ");
    const weights = weightsPanel(map, kind, title, [token, name === "weights" && index?.[0] === token ? index[1] : -1]);
    const scores = ofKind.watched && hasVectors && numbers.scores && floatsOf(numbers.scores);
    if (scores) weights.flags = { masked: Uint8Array.from(map.rows.flatMap((query) => map.columns.map((key) => Number(scores[query * ofKind.keys.length + key] <= MASKED_SCORE)))) };
    meaning.replaceChildren(...withTerms(data.image ? say("patches_meaning") : meaningOf(ofKind.watched ? "given" : kind, map)));
    refresh("overlay", [...view, weights.index], () => overlay.replaceChildren(data.image ? patches(data.image, map, ofKind, weights, room, send) : ""));
    const hidesKeys = ofKind.tokens[Number(hide)].columns.length < ofKind.keys.length;
    note.textContent = [
      byWords && say("how_words_merge"), hidesKeys && say("hidden_keep_weight"), sumsOf(map), app && say("cell_has_arithmetic"), hasVectors && say("row_has_vectors"),
    ].filter(Boolean).join("");
    refresh("heat", [...view, weights.index, Boolean(scores)], () => heat.replaceChildren(panels([weights], { width, height, onPick, fill: true })));
    heat.style.maxWidth = `${width}px`;
    threads.style.maxHeight = `${height + 66}px`;
    refresh("lines", view, () => threads.replaceChildren(data.image ? "" : lines(map, token, [Math.min(LINES_WIDTH, room) - 16, height + 60], (at) => send({ do: "pick_row", token: at }), title, () => tableOf(weights))));
    if (app && data.working && pending.length === 0) working.replaceChildren(leadingOn(data.working, app));
    root.dataset.head = id;

    await afterPaint(); // the rest is out of sight
    if (turn !== latest) return;
    keepInSight(threads, threads.querySelector('[aria-pressed="true"]'));
    keepInSight(grid, grid.querySelector("[aria-current]"));
    if (isAnotherHead || data.reveal) (data.image ? overlay : heat).scrollIntoView({ block: "nearest" });
    if (kind !== "given" && (!hasVectors || numbers.q)) {
      const isOff = hasVectors && !ofKind.watched && floatsOf(numbers.output).every((/** @type {number} */ value) => value === 0);
      refresh("detail", [...view, name, index], () => detail.replaceChildren(
        html("h4", {}, say("behind_row", { token: map.queries[token] })),
        html("p", { class: "hint" }, say(byWords ? "words_have_no_vectors" : !hasVectors ? "mean_has_no_vectors" : isOff ? "head_is_off" : "behind_row_text")),
        hasVectors ? panels(tokenPanels({ queries: map.queries, keys: ofKind.keys }, numbers, token, `${say("layer_number", { number: layer })} · ${headName(head)}`, picked), { width: root.clientWidth, height: 300, onPick }) : "",
      ));
    }
  };
}
