// The whole model in one picture. See section.py for its data. Pointing and Play ask nothing of the server.
// @ts-check
/** @import { Changes, Flow } from "../../ui/browser/types" */
/** @import { OnClick } from "../../ui/browser/arithmetic.js" */
/** @import { View } from "../../ui/browser/pictures.js" */
/** @import { Commands, Drawing } from "./drawing.js" */
/** @import { Lit } from "./lighting.js" */
import { arithmetic } from "../../ui/browser/arithmetic.js";
import { button, html, pressable } from "../../ui/browser/dom.js";
import { withTerms } from "../../ui/browser/terms.js";
import { say } from "../../ui/browser/words.js";
import { bringIntoView, drawnToFit, isGuided } from "./fitting.js";
import { inWords, light, pinned } from "./lighting.js";
import { play } from "./play.js";
import { savers } from "./saving.js";
import { headChoice, layerChoices, tokenWindow } from "./toolbar.js";

/** @type {View<Flow>} */
export function flow(root, _, app) {
  const [bar, holder, working] = ["tools", "holder", "working"].map((name) => html("div", { class: name }));
  const caption = html("p", { class: "caption", "aria-live": "polite" });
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
   * @type {OnClick} */
  function follow(action, leads) {
    if (action.do === "toggle_whole") return app.set({ whole: data.working.whole ? null : "on" });
    const { name, index } = action;
    return data.learned.includes(name) ? app.go("walkthrough", { ...leads, step: name, cell: index.join(",") }) : open({ why: [name, ...index].join(",") });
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
    drawing = drawnToFit(data, holder, commands);
    drawing.lanes.forEach((lanes, band) => lanes.forEach(({ label, name, word }, lane) => {
      makePointable(label, { band, lane }, true);
      for (const each of [name, word]) if (each) makePointable(each, { band, lane }, false);
    }));
    rest();
    holder.replaceChildren(drawing.element);
    const extras = [html("span", { class: "hint" }, say("flow_follow")), button("close-cell", say("flow_close_cell"), closeCell)];
    working.replaceChildren(lines.length > 0 ? arithmetic(lines, whole, follow, extras) : "");
    if (hasMoved) bringIntoView(holder.querySelector(".picked") ?? holder.querySelector('[aria-expanded="true"]'), working.offsetHeight);
  };
}
