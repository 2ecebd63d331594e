// The walkthrough: the diagram, the controls, and one step. See screen.py for its data.
// @ts-check
/** @import { App, Axis, PackedPanel, Pick, Scene, Send, Sibling, Walkthrough } from "../../ui/browser/types" */
import { arithmetic } from "../../ui/browser/arithmetic.js";
import { bars } from "../../ui/browser/bars.js";
import { chips } from "../../ui/browser/chips.js";
import { drawDiagram } from "./diagram.js";
import { button, clamp, html, typeset } from "../../ui/browser/dom.js";
import { downloadMenu } from "../../ui/browser/downloads.js";
import { uncover } from "../../ui/browser/matrix.js";
import { panels } from "../../ui/browser/panels.js";
import { pageLink } from "../../ui/browser/prose.js";
import { reading } from "./reading.js";
import { slide } from "./slide.js";
import { withTerms } from "../../ui/browser/terms.js";
import { toolbar } from "./toolbar.js";
import { say } from "../../ui/browser/words.js";

const BARS_WIDTH = 280;
const PHONE = 520;
const LONGEST_TRAIL = 200;

const resultOf = (/** @type {Scene} */ { panels }) => /** @type {PackedPanel} */ (panels.at(-1));

/** A caption is a tensor's name and shape, and then its head. @param {Scene} scene */
function withoutCode(scene) {
  const unnamed = (/** @type {PackedPanel | string} */ item) => (typeof item !== "string" ? { ...item, caption: item.caption.split(" · ")[1] ?? "" } : item);
  return { ...scene, source: null, panels: scene.panels.map(unnamed) };
}

/** @param {Walkthrough} data @param {Send} send @param {App} app */
function introduction(data, send, app) {
  const { scene, siblings, step, attempt, experiment } = data;
  const saving = downloadMenu(say("slide"), () => data.whereabouts, () => slide(data));
  const sibling = (/** @type {Sibling} */ each) =>
    button(`sibling-${each.step}`, each.label, () => send({ do: "jump", step: each.step }), { class: each.role, "aria-pressed": String(each.step === step) });
  return [
    html("div", { class: "row heading" }, html("h3", {}, scene.title), siblings.length > 1 && html("div", { class: "chips row" }, siblings.map(sibling)), saving),
    html("p", {}, withTerms(scene.text)),
    attempt && html("p", { class: "attempt" }, html("b", {}, say("try")), withTerms(attempt), " ", experiment && pageLink(app, experiment.page, experiment.values, {}, experiment.label)),
    (scene.formula.length > 0 || scene.source) && html(
      "div", { class: "row definition" },
      scene.formula.length > 0 && html("span", { class: "formula" }, scene.formula.map(([text, role]) => html("span", { class: role }, typeset(text)))),
      scene.source && html("code", {}, html("small", {}, `${scene.source.file}:${scene.source.line}`), scene.source.code),
    ),
    scene.reading && reading(scene.reading, send),
  ];
}

/** Number boxes that reach any cell, also those outside the part of a large matrix that is shown. @param {PackedPanel} panel @param {Send} send */
function cellPicker(panel, send) {
  const box = (/** @type {Axis} */ axis) => {
    const dimension = axis.dimension ?? 0;
    const input = html("input", {
      type: "number", min: 0, max: axis.total - 1, value: panel.index[dimension], "data-id": `cell-${dimension}`,
      onchange() {
        const entry = clamp(Math.round(input.valueAsNumber) || 0, 0, axis.total - 1);
        send({ do: "pick_cell", name: panel.name, index: panel.index.with(dimension, entry) });
      },
    });
    return html("label", {}, axis.name, input);
  };
  return [panel.rows, panel.columns].filter((axis) => axis.name).map(box);
}

/** @param {Walkthrough} data @param {number} width @param {number} height @param {Send} send @param {App} app */
function working(data, width, height, send, app) {
  const { scene, onward: link } = data;
  /** @type {Pick} */
  const onPick = (name, index) => send({ do: "pick_cell", name, index, history: name !== data.step });
  const options = { width, height, keepDigits: data.pencil, onPick };
  if (scene.fed && scene.candidates) {
    const { labels, position, next } = scene.fed;
    const outcome = html("span", { class: "outcome" }, say("comes_next"), html("b", {}, next));
    const candidates = bars(scene.candidates, BARS_WIDTH, ({ token }) => onPick("probabilities", [0, position, token]));
    return [
      chips({ title: say("fed_so_far"), labels, position, dimAfter: position }, (written) => send({ do: "choose_written", position: written }), outcome),
      html("div", { class: "row top" }, panels(scene.panels, { ...options, width: width < PHONE ? width : width - BARS_WIDTH - 24 }), candidates),
    ];
  }
  /** @type {Send} */
  const follow = (action) => send(action.do === "pick_cell" ? { ...action, history: true } : action);
  const back = data.back && button("back", say("back", { step: data.back }), () => send({ do: "go_back" }), { class: "primary" });
  const onward = link && button("onward", link.label, () => app.go(link.page, link.values), { class: "primary" });
  const hint = html("span", { class: scene.note ? "note" : "hint" }, scene.note || say("follow_hint"));
  return [
    scene.quote && html("p", { class: "quote" }, scene.quote),
    panels(scene.panels, options),
    arithmetic(scene.arithmetic, data.whole, follow, back, onward, cellPicker(resultOf(scene), send), hint),
  ];
}

const cellOf = (/** @type {Walkthrough} */ { step, scene }) => `${step} ${scene.fed?.position ?? resultOf(scene).index}`;

/** @type {import("../../ui/browser/pictures.js").View<Walkthrough>} */
export function walkthrough(root, act, app) {
  /** @type {Walkthrough} */
  let shown;
  /** @type {string[]} Cells. */
  let followedFrom = [];
  /** @type {Send} */
  function send(action) {
    const stop = action.do === "jump" && shown.taught_at[action.step];
    if (stop) return app.go(stop.page, stop.values);
    if (action.do === "pick_cell" && action.history) followedFrom = [...followedFrom.slice(-LONGEST_TRAIL), cellOf(shown)];
    else if (["move", "seek", "jump"].includes(action.do)) followedFrom = [];
    act(action);
  }
  const controls = toolbar(send);
  const map = html("nav", { class: "diagram", "aria-label": say("architecture") });
  const stage = html("div", { class: "stage" });
  root.append(html("div", { class: "walkthrough" }, map, html("div", { class: "main" }, controls.element, stage)));

  /** A new step is read from its title. One that the visitor comes back to shows the cell that they left. @param {Walkthrough} data */
  function bringIntoSight(data) {
    const outline = stage.querySelector("svg.result .selected");
    if (outline && followedFrom.includes(cellOf(data))) return uncover(outline);
    const coveredTo = data.guided ? 0 : controls.element.getBoundingClientRect().bottom;
    if (stage.querySelector("h3").getBoundingClientRect().top < coveredTo - 1) root.scrollIntoView();
  }

  return (sent, pending) => {
    const data = sent.code ? sent : { ...sent, scene: withoutCode(sent.scene) };
    root.classList.toggle("guided", data.guided);
    controls.update(data, pending.length === 0);
    drawDiagram(map, data, send);
    stage.replaceChildren(html("div", {}, introduction(data, send, app)));
    const { width, bottom: onScreen } = stage.getBoundingClientRect();
    const frame = /** @type {HTMLElement} */ (root.closest(".glass"));
    const bottom = onScreen - frame.getBoundingClientRect().top + Number(frame.dataset.below ?? 0); // however far the page is scrolled
    const labelsAndArithmetic = 169 + 26 * clamp(data.scene.arithmetic.length, 1, 5);
    stage.append(html("div", {}, working(data, width, clamp(innerHeight - bottom - labelsAndArithmetic, width < PHONE ? 210 : 170, 420), send, app)));
    root.dataset.step = data.step;
    if (shown && shown.step !== data.step) queueMicrotask(() => queueMicrotask(() => bringIntoSight(data))); // after the matrices have scrolled
    shown = data;
  };
}
