// The whole model in one picture. See section.py for its data. Pointing and Play ask nothing of the server.
// @ts-check
/** @import { Changes, Flow } from "../../ui/browser/types" */
/** @import { View } from "../../ui/browser/pictures.js" */
/** @import { Commands, Drawing } from "./drawing.js" */
/** @import { Lit } from "./lighting.js" */
import { arithmetic } from "../../ui/browser/arithmetic.js";
import { button, clamp, html, pressable } from "../../ui/browser/dom.js";
import { withTerms } from "../../ui/browser/terms.js";
import { say } from "../../ui/browser/words.js";
import { draw } from "./drawing.js";
import { downwards, sideways } from "./layout.js";
import { inWords, light, pinned } from "./lighting.js";
import { pen } from "./pen.js";
import { play } from "./play.js";
import { savers } from "./saving.js";
import { headChoice, layerChoices, tokenWindow } from "./toolbar.js";

const NARROWEST_SIDEWAYS = 900;
const HEADER = 60; // Streamlit's
const ARITHMETIC = 78; // the height kept free for it under an opened box. It may cover the veiled ones.

/** The course explains the marks one by one, and on a phone shows only the part that it speaks of. @param {Flow} data */
const isGuided = ({ page }) => page !== "flow";

/** @param {Flow} data @param {number} room @param {Commands} commands */
function drawnDownwards(data, room, commands) {
  const layout = downwards(data.picture, Math.min(room, 560));
  const drawing = draw(pen(true), isGuided(data) ? { ...layout, legend: null } : layout, data.picture, commands);
  if (!isGuided(data) || !drawing.clear) return drawing;
  const { start, end, box } = drawing.clear;
  const height = (box.kind === "output" && layout.legend ? layout.legend.y : end + 30) - (start - 30);
  drawing.element.setAttribute("viewBox", `0 ${start - 30} ${layout.width} ${height}`);
  drawing.element.setAttribute("height", String(height));
  return drawing;
}

/** It is laid out at a width that suits it, and then zoomed to fit. @param {Flow} data @param {HTMLElement} holder @param {Commands} commands */
function drawnSideways(data, holder, commands) {
  const [{ picture }, room] = [data, holder.clientWidth];
  const width = clamp(room, 1260, 1400);
  const scrolled = holder.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
  const isOpenAtFoot = picture.bands.at(-1)?.boxes.some(({ name }) => name === picture.opened);
  const below = innerHeight - Math.min(holder.getBoundingClientRect().top + scrolled, 300) - 6 - (isOpenAtFoot ? ARITHMETIC : 0);
  const layout = sideways(picture, width, (below * width) / room);
  const drawing = draw(pen(false), isGuided(data) ? { ...layout, legend: null } : layout, picture, commands);
  drawing.element.style.cssText = "width: 100%; height: auto";
  return drawing;
}

/** @param {Element | null} shape @param {number} covered The height of what lies over the foot of the screen. */
function bringIntoView(shape, covered) {
  const { top, bottom } = shape?.getBoundingClientRect() ?? new DOMRect();
  if (top < HEADER || bottom > innerHeight - covered) shape?.scrollIntoView({ block: "center" });
}

/** @type {View<Flow>} */
export function flow(root, _, app) {
  const [bar, caption, holder, working] = [html("div", { class: "tools" }), html("p", { class: "caption", "aria-live": "polite" }), html("div", { class: "holder" }), html("div", { class: "working" })];
  const playButton = button("flow-play", "", () => (stopPlaying ? rest() : start()), { class: "primary" });
  root.append(html("div", { class: "flow", onkeydown }, html("div", { class: "above" }, playButton, bar, caption), holder, working));
  /** @type {Flow} */
  let data;
  /** @type {Drawing} */
  let drawing;
  /** @type {(() => void) | null} */
  let stopPlaying = null;

  /** Back undoes it. @param {Changes} changes */
  const open = (changes) => app.go(data.page, { ...data.params, ...changes });
  /** @type {Commands} One cell after another is one step of history. */
  const commands = { open, set: app.set, pick: (step, index) => (data.picture.cell ? app.set : open)({ why: [step, ...index].join(",") }) };
  const closeCell = () => open({ why: "none", open: data.picture.opened });

  /** @param {KeyboardEvent} event */
  function onkeydown({ key }) {
    if (key !== "Escape" || document.querySelector(":popover-open")) return;
    if (stopPlaying) rest();
    else if (data.picture.cell) closeCell();
    else if (data.picture.opened) open({ open: "none", why: null });
  }

  /** As the link has it. */
  function rest() {
    const { picture } = data;
    stopPlaying?.();
    [stopPlaying, playButton.textContent] = [null, say("flow_play")];
    const lit = pinned(picture);
    drawing.element.classList.remove("playing");
    light(drawing, picture, lit, { dimmed: 1, only: picture.spotlight || (isGuided(data) ? "" : null) });
    caption.replaceChildren(...(picture.caption ? withTerms(picture.caption) : [lit ? inWords(picture, lit) : say("flow_hint")]));
  }

  function start() {
    playButton.textContent = say("flow_stop");
    drawing.element.classList.add("playing");
    if (drawing.pen.downwards) drawing.lanes.at(-1)?.[0].word?.scrollIntoView({ block: "center" });
    stopPlaying = play(drawing, data.picture, (words) => (caption.textContent = words), rest);
  }

  /** A token lights its lane while it is pointed at, and a click keeps it lit. @param {SVGElement} element @param {Lit} lit @param {boolean} takesKeys */
  function makePointable(element, lit, takesKeys) {
    const { picture } = data;
    const { stack, first, tokens } = picture.bands[lit.band];
    const token = `${stack},${first + lit.lane}`;
    const { onclick, onkeydown, ...attributes } = pressable(`token-${token}`, tokens[lit.lane], () => app.set({ token: `${picture.token}` === token ? "none" : token }));
    const point = () => stopPlaying || (light(drawing, picture, lit, { dimmed: picture.opened ? 1 : 0.3 }), (caption.textContent = inWords(picture, lit)));
    const leave = () => stopPlaying || rest();
    Object.assign(element, { onclick, onkeydown, onpointerenter: point, onpointerleave: leave });
    if (!takesKeys) return;
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    Object.assign(element, { onfocus: point, onblur: leave });
  }

  /** An operand that is a step opens in the picture; a learned number opens in the walkthrough.
   * @param {{ name?: string, index?: number[], leads?: Changes }} pressed */
  function follow({ name, index = [], leads }) {
    if (!name) app.set({ whole: data.working.whole ? null : "on" });
    else if (data.learned.includes(name)) app.go("walkthrough", { ...leads, step: name, cell: index.join(",") });
    else open({ why: [name, ...index].join(",") });
  }

  /** In the course, only those that suit the box in the spotlight. */
  function controls() {
    const { picture } = data;
    const lit = picture.bands.flatMap(({ boxes }) => boxes).find(({ name }) => name === picture.spotlight);
    playButton.hidden = !picture.can_play || (isGuided(data) && Boolean(lit) && lit?.kind !== "output");
    return isGuided(data) ? lit?.attention && headChoice(picture, app.set) : [layerChoices(picture, app.set), headChoice(picture, app.set), savers(picture)];
  }

  return (next) => {
    const hasMoved = data && data.params.stop === next.params.stop && `${data.picture.opened} ${data.picture.cell}` !== `${next.picture.opened} ${next.picture.cell}`;
    data = next;
    const { picture, working: { lines, whole } } = data;
    caption.classList.toggle("to-try", isGuided(data));
    playButton.textContent = say("flow_play");
    bar.replaceChildren(...[controls(), picture.bands.map((band) => tokenWindow(band, app.set))].flat(2).filter(Boolean));
    drawing = holder.clientWidth < NARROWEST_SIDEWAYS ? drawnDownwards(data, holder.clientWidth, commands) : drawnSideways(data, holder, commands);
    drawing.lanes.forEach((lanes, band) => lanes.forEach(({ label, word }, lane) => {
      makePointable(label, { band, lane }, true);
      if (word) makePointable(word, { band, lane }, false);
    }));
    rest();
    holder.replaceChildren(drawing.element);
    const extras = [html("span", { class: "hint" }, say("flow_follow")), button("close-cell", say("flow_close_cell"), closeCell)];
    working.replaceChildren(lines.length > 0 ? arithmetic(lines, whole, follow, extras) : "");
    if (hasMoved) bringIntoView(holder.querySelector(".picked") ?? holder.querySelector('[aria-expanded="true"]'), working.offsetHeight);
  };
}
