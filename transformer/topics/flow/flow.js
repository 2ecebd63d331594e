// The whole model in one picture. See section.py for its data. Pointing and Play ask nothing of the server.
// @ts-check
/** @import { Changes } from "../../ui/browser/types" */
/** @import { View } from "../../ui/browser/pictures.js" */
/** @import { Flow } from "./types" */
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
import { choices, tokenWindow } from "./toolbar.js";

const NARROWEST_SIDEWAYS = 900;
const ARITHMETIC = 78; // the height kept free for it while a box is open

/** Sideways it is laid out at a width that suits it, and then zoomed to fit.
 * @param {Flow} data @param {HTMLElement} holder @param {Commands} commands */
function fittedTo({ picture }, holder, commands) {
  const room = holder.clientWidth;
  if (room < NARROWEST_SIDEWAYS) return draw(pen(true), downwards(picture, Math.min(room, 560)), picture, commands);
  const width = clamp(room, 1260, 1400);
  const scrolled = holder.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
  const below = innerHeight - Math.min(holder.getBoundingClientRect().top + scrolled, 300) - 6 - (picture.opened ? ARITHMETIC : 0);
  const drawing = draw(pen(false), sideways(picture, width, (below * width) / room), picture, commands);
  drawing.element.style.cssText = "width: 100%; height: auto";
  return drawing;
}

/** @type {View<any>} */
export function flow(root, _, app) {
  const [bar, caption, holder, working] = [html("div", { class: "row tools" }), html("p", { class: "caption", "aria-live": "polite" }), html("div", { class: "holder" }), html("div", { class: "working" })];
  const playButton = button("flow-play", "", () => (stopPlaying ? rest() : start()), { class: "primary" });
  root.append(html("div", { class: "flow", onkeydown }, html("div", { class: "above" }, bar, caption), holder, working));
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
    light(drawing, picture, lit, { dimmed: 0.75 });
    caption.replaceChildren(...(picture.caption ? withTerms(picture.caption) : [lit && data.page === "flow" ? inWords(picture, lit) : say("flow_hint")]));
  }

  function start() {
    playButton.textContent = say("flow_stop");
    if (drawing.pen.downwards) drawing.lanes.at(-1)?.[0].label.scrollIntoView({ block: "center" });
    stopPlaying = play(drawing, data.picture, (words) => (caption.textContent = words), rest);
  }

  /** A token lights its lane while it is pointed at, and a click keeps it lit. @param {SVGElement} element @param {Lit} lit @param {boolean} takesKeys */
  function makePointable(element, lit, takesKeys) {
    const { picture } = data;
    const { stack, first, tokens } = picture.bands[lit.band];
    const token = `${stack},${first + lit.lane}`;
    const { onclick, onkeydown, ...attributes } = pressable(`token-${token}`, tokens[lit.lane], () => app.set({ token: `${picture.token}` === token ? "none" : token }));
    const point = () => stopPlaying || (light(drawing, picture, lit), (caption.textContent = inWords(picture, lit)));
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

  return (next) => {
    data = next;
    const { picture, working: { lines, whole } } = data;
    playButton.hidden = !picture.can_play;
    playButton.textContent = say("flow_play");
    bar.replaceChildren(html("div", { class: "row" }, playButton, choices(picture, app.set), savers(picture), picture.bands.map((band) => tokenWindow(band, app.set))));
    drawing = fittedTo(data, holder, commands);
    drawing.lanes.forEach((lanes, band) => lanes.forEach(({ label, word }, lane) => {
      makePointable(label, { band, lane }, true);
      if (word) makePointable(word, { band, lane }, false);
    }));
    rest();
    holder.replaceChildren(drawing.element);
    const extras = [html("span", { class: "hint" }, say("flow_follow")), button("close-cell", say("flow_close_cell"), closeCell)];
    working.replaceChildren(lines.length > 0 ? arithmetic(lines, whole, follow, extras) : "");
  };
}
