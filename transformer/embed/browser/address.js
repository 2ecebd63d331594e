// The address bar and the browser's history, for the app's own view. Streamlit follows the address to its page.
// @ts-check
/** @import { Navigator, Values, ViewState } from "../../ui/browser/types" */
import { changed, isOnEveryPage, onPage, valuesOf } from "./state.js";

const HOME = "course";
const OF_A_STEP = ["step", "tour", "layer", "head", "cell"]; // released links to the walkthrough are at the root
const LONGEST_VALUE = 4000; // a longer one is kept in the history entry only
// Older Safari throws after 100 writes in 30 seconds. The first 45 go at once, and any more at intervals.
// Past 80 they wait, which leaves the rest for a change of page, ours or Streamlit's.
const [PERIOD, AT_ONCE, INTERVAL, MOST] = [30_000, 45, 700, 80];

/** @param {string[]} pages @param {(state: ViewState) => void} onBack @returns {Navigator} */
export function addressBar(pages, onBack) {
  const base = new URL(".", location.href); // where the app is served, under whatever prefix
  const pathOf = (/** @type {string} */ page) => new URL(page === HOME ? "" : encodeURIComponent(page), base).pathname;
  const pageInAddress = () => pages.find((page) => pathOf(page) === location.pathname) ?? HOME;
  const query = () => Object.fromEntries(new URLSearchParams(location.search));
  /** @type {Map<string, Values>} */
  const leftAt = new Map();
  /** @type {ViewState | null} */
  let unwritten = null;
  /** @type {number[]} */
  let writtenAt = [];
  let [timer, known] = [0, location.href];

  /** @param {ViewState} state */
  function href(state) {
    const shown = Object.entries(valuesOf(state)).filter(([name, value]) => name[0] !== "_" && value.length <= LONGEST_VALUE);
    return `${location.origin}${pathOf(state.page)}?${new URLSearchParams(shown).toString().replaceAll("%2C", ",")}`;
  }

  const recentWrites = () => (writtenAt = writtenAt.filter((time) => time > Date.now() - PERIOD)).length;

  /** @param {"pushState" | "replaceState"} method @param {ViewState} state */
  function put(method, state) {
    const isOtherPage = state.page !== pageInAddress();
    writtenAt.push(Date.now());
    try {
      history[method]({ glass: state }, "", href(state));
    } catch {
      return void (isOtherPage && location.assign(href(state))); // the browser allows no more writes for now
    }
    known = location.href;
    if (isOtherPage) dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
  }

  function flush() {
    clearTimeout(timer);
    timer = 0;
    if (!unwritten) return;
    if (recentWrites() < MOST) {
      if (location.href === known) put("replaceState", unwritten); // or else Streamlit has moved on
      unwritten = null;
    }
    if (recentWrites() >= AT_ONCE) timer = window.setTimeout(flush, INTERVAL);
  }

  /** @returns {ViewState} */
  function read() {
    [unwritten, known] = [null, location.href];
    if (history.state?.glass && new URL(href(history.state.glass)).href === location.href) return history.state.glass;
    const values = query();
    const isOfAStep = pageInAddress() === HOME && !("stop" in values) && OF_A_STEP.some((name) => name in values);
    const lang = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
    return changed({ page: isOfAStep ? "walkthrough" : pageInAddress(), run: {}, params: { lang } }, values);
  }

  for (const leaving of ["pagehide", "pointerdown"]) addEventListener(leaving, flush, { capture: true });
  addEventListener("popstate", (event) => event.isTrusted && onBack(read()));
  shareTheme(pages.map(pathOf));

  return {
    first: read(),
    href,
    leftAt: (page) => leftAt.get(page) ?? {},
    write(state) {
      unwritten = state;
      leftAt.set(state.page, Object.fromEntries(Object.entries(state.params).filter(([name]) => !isOnEveryPage(name))));
      if (!timer) flush();
    },
    push(state) {
      flush();
      unwritten = recentWrites() < MOST || state.page !== pageInAddress() ? null : state;
      if (!unwritten) put("pushState", state);
      else flush();
    },
    arrival() {
      if (location.href === known) return null;
      [unwritten, known] = [null, location.href];
      const [page, values] = [pageInAddress(), query()];
      const own = Object.fromEntries(Object.entries(values).filter(([name]) => !isOnEveryPage(name)));
      // Where a script writes the address, it repeats an old copy of the run.
      return (from) => onPage(from, page, page === from.page ? own : location.search ? values : (leftAt.get(page) ?? {}));
    },
  };
}

/** Streamlit stores the theme under the path that the tab was opened at, so a reload on another page would lose it.
 * @param {string[]} paths */
function shareTheme(paths) {
  const keyOf = (/** @type {string} */ path) => `stActiveTheme-${path}-v2`;
  const opened = keyOf(new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href).pathname);
  const share = () => {
    try {
      const theme = localStorage.getItem(opened);
      if (theme) for (const path of paths) localStorage.setItem(keyOf(path), theme);
    } catch {
      // The browser allows no storage, as in some frames.
    }
  };
  for (const leaving of ["pagehide", "blur"]) addEventListener(leaving, share);
}
