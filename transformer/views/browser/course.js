// The ways about the course: the navigation, a chapter's stops, and the contents. See views/course/navigation.py.
// @ts-check
/** @import { App, Block, Changes, Drawn } from "./types" */
import { html, opensBelow } from "./dom.js";
import { markSeen, progress } from "./progress.js";
import { pageLink, rebuilt } from "./prose.js";
import { arrowMove } from "./toolbar.js";
import { say } from "./words.js";

/** @typedef {{ label: string, title: string, stops: string[] }} Chapter */

/** @param {App} app @param {Changes} cleared @param {string} stop @param {object} attributes @param {...(Node | string)} label */
const stopLink = (app, cleared, stop, attributes, ...label) => pageLink(app, "course", { ...cleared, stop }, attributes, ...label);

/** Its number, or a tick once every stop has been seen. @param {Chapter} chapter @param {number} at */
function badge({ stops }, at) {
  const { seen } = progress();
  return stops.every((stop) => seen.includes(stop)) ? html("i", { class: "done", title: say("chapter_done") }, "✓") : html("i", {}, at + 1);
}

const navigation = rebuilt(({ chapters, pages, more, current, stop, cleared }, app) => {
  if (stop) markSeen(stop, stop === chapters[0].stops[0]);
  const toPage = (/** @type {string[]} */ [page, label]) => pageLink(app, page, undefined, { "aria-current": page === current && "page", "data-id": `page-${page}` }, label);
  const toChapter = (/** @type {Chapter} */ chapter, /** @type {number} */ at) => stopLink(
    app, cleared, chapter.stops[0], { class: chapter.stops.includes(stop) && "here", title: chapter.title, "data-id": `chapter-${at + 1}` }, badge(chapter, at), chapter.label,
  );
  const menu = html("div", { class: "group menu", popover: "", onclick: () => menu.hidePopover() }, more.map(toPage));
  const isInMenu = more.some((/** @type {string[]} */ [page]) => page === current);
  const opener = html("button", { type: "button", class: `opener ${isInMenu ? "here" : ""}`, "data-id": "more" }, say("more"));
  opensBelow(opener, menu);
  return html(
    "nav", { class: "pages" },
    html("img", { src: new URL("logo.svg", import.meta.url), alt: "" }),
    html("div", { class: "chapters" }, chapters.map(toChapter)), html("div", {}, pages.map(toPage), opener), menu,
  );
});

const stopsRow = rebuilt(({ stops, stop, previous, onward, leads, cleared }, app) => {
  const { seen } = progress();
  const toStop = (/** @type {string[]} */ [each, label]) => stopLink(app, cleared, each, { "aria-current": each === stop && "step", class: seen.includes(each) && "seen", "data-id": `stop-${each}` }, label);
  return html(
    "nav", { class: "stops", "aria-label": say("stops") },
    stopLink(app, cleared, previous, { class: "button", "data-id": "course-previous", "aria-label": say("previous") }, "←"),
    onward && stopLink(app, cleared, onward.stop, { class: leads ? "button primary" : "button", "data-id": "course-next" }, onward.label),
    html("div", {}, stops.map(toStop)),
  );
});

/** The arrow keys move through the course, unless the stop has steps of its own. @param {App} app @returns {Drawn} */
function stops(app) {
  const { element, update } = stopsRow(app);
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!element.isConnected) return document.removeEventListener("keydown", onKey);
    const move = !document.querySelector("[data-view]:not(.guided) .toolbar") && arrowMove(event);
    if (!move) return;
    event.preventDefault();
    element.querySelector(`[data-id="course-${move > 0 ? "next" : "previous"}"]`)?.dispatchEvent(new MouseEvent("click", { cancelable: true }));
  };
  document.addEventListener("keydown", onKey);
  return { element, update };
}

const begin = rebuilt(({ chapters, onward, cleared }, app) => {
  const { last } = progress();
  const chapter = chapters.find((/** @type {Chapter} */ each) => each.stops.includes(last));
  return html(
    "div", { class: "row begin" },
    stopLink(app, cleared, onward.stop, { class: chapter ? "button" : "button primary", "data-id": "course-next" }, onward.label),
    chapter && stopLink(app, cleared, last, { class: "button primary", "data-id": "course-continue" }, say("go_on", { chapter: chapter.label })),
  );
});

const contents = rebuilt(({ chapters, cleared }, app) => html(
  "nav", { class: "contents" },
  chapters.map((/** @type {Chapter} */ chapter, /** @type {number} */ at) => stopLink(app, cleared, chapter.stops[at ? 0 : 1], {}, badge(chapter, at), chapter.title)),
));

/** @type {Record<string, (app: App, first: Block) => Drawn>} */
export const COURSE = { navigation, stops, begin, contents };
