// The ways about the course: the chapters, a chapter's stops, and the contents. See navigation.py.
// @ts-check
/** @import { App, Begin, Changes, Chapter, Contents, Drawn, Stops } from "../ui/browser/types" */
import { arrowMove, html, opensBelow } from "../ui/browser/dom.js";
import { markSeen, progress } from "./progress.js";
import { pageLink, rebuilt } from "../ui/browser/prose.js";
import { say } from "../ui/browser/words.js";

/** @param {App} app @param {Changes} cleared @param {string} stop @param {object} attributes @param {...(Node | string)} label */
const stopLink = (app, cleared, stop, attributes, ...label) => pageLink(app, "course", { ...cleared, stop }, attributes, ...label);

/** Its number, or a tick once every stop has been seen. @param {Chapter} chapter @param {number} at */
function badge({ stops }, at) {
  const { seen } = progress();
  return stops.every((stop) => seen.includes(stop)) ? html("i", { class: "done", title: say("chapter_done") }, "✓") : html("i", {}, at + 1);
}

/** @param {App} app @param {Chapter[]} chapters @param {string} stop @param {Changes} cleared */
function chapterMenu(app, chapters, stop, cleared) {
  const here = chapters.findIndex((each) => each.stops.includes(stop));
  const toChapter = (/** @type {Chapter} */ chapter, /** @type {number} */ at) => stopLink(
    app, cleared, chapter.stops[0], { class: at === here && "here", "data-id": `chapter-${at + 1}` }, badge(chapter, at), chapter.title,
  );
  const menu = html("div", { class: "group menu", popover: "", onclick: () => menu.hidePopover() }, chapters.map(toChapter));
  const opener = html("button", { type: "button", class: "opener", "data-id": "chapters", title: say("chapters") }, html("i", {}, here + 1), html("span", {}, chapters[here].label));
  opensBelow(opener, menu);
  return [opener, menu];
}

const stopsRow = rebuilt((/** @type {Stops} */ { chapters, stops, stop, previous, onward, leads, cleared }, app) => {
  markSeen(stop, chapters.length === 0);
  const { seen } = progress();
  const toStop = (/** @type {string[]} */ [each, label]) => stopLink(app, cleared, each, { "aria-current": each === stop && "step", class: seen.includes(each) && "seen", "data-id": `stop-${each}` }, label);
  return html(
    "nav", { class: "stops", "aria-label": say("stops") },
    stopLink(app, cleared, previous, { class: "button", "data-id": "course-previous", "aria-label": say("previous") }, "←"),
    onward && stopLink(app, cleared, onward.stop, { class: leads ? "button primary" : "button", "data-id": "course-next" }, onward.label),
    chapters.length > 0 && chapterMenu(app, chapters, stop, cleared),
    html("div", { class: "row-of-stops" }, stops.map(toStop)),
  );
});

/** The arrow keys move through the course, unless the stop has steps of its own. @param {App} app @returns {Drawn<Stops>} */
function stops(app) {
  const { element, update } = stopsRow(app);
  let shown = "";
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!element.isConnected) return document.removeEventListener("keydown", onKey);
    const move = !element.closest(".glass")?.querySelector("[data-view]:not(.guided) .toolbar") && arrowMove(event, element);
    if (!move) return;
    event.preventDefault();
    element.querySelector(`[data-id="course-${move > 0 ? "next" : "previous"}"]`)?.dispatchEvent(new MouseEvent("click", { cancelable: true }));
  };
  document.addEventListener("keydown", onKey);
  return {
    element,
    update(block) {
      update(block);
      const current = /** @type {HTMLElement} */ (element.querySelector("[aria-current]"));
      const row = /** @type {HTMLElement} */ (current.parentElement);
      if (shown !== (shown = block.stop)) row.scrollLeft = current.offsetLeft - row.offsetLeft - (row.clientWidth - current.offsetWidth) / 2;
    },
  };
}

const begin = rebuilt((/** @type {Begin} */ { chapters, onward, short, cleared }, app) => {
  markSeen(chapters[0].stops[0], true);
  const { last } = progress();
  const chapter = chapters.find((each) => each.stops.includes(last));
  return html(
    "div", { class: "row begin" },
    stopLink(app, cleared, short.stop, { class: chapter ? "button" : "button primary", "data-id": "course-short" }, short.label),
    onward && stopLink(app, cleared, onward.stop, { class: "button", "data-id": "course-next" }, onward.label),
    chapter && stopLink(app, cleared, last, { class: "button primary", "data-id": "course-continue" }, say("go_on", { chapter: chapter.label })),
  );
});

const contents = rebuilt((/** @type {Contents} */ { chapters, cleared }, app) => html(
  "nav", { class: "contents" },
  chapters.map((chapter, at) => stopLink(app, cleared, chapter.stops[at ? 0 : 1], {}, badge(chapter, at), chapter.title)),
));

export const COURSE = { stops, begin, contents };
