// The address bar and the history. Nothing else writes to them.
// @ts-check
/** @import { Changes, Spot, Values } from "./types" */

export const RUN_FIELDS = ["model", "text", "target", "picks", "temperature", "top_k", "top_p", "seed", "beams", "off", "donor", "patch", "snapshot", "taught", "controls", "chat", "pair"];
const ON_EVERY_PAGE = ["lang", "notation", "code", "_taught"];
const OF_A_STEP = ["step", "tour", "layer", "head", "cell"]; // released links to the walkthrough are at the root
const LONGEST_VALUE = 4000; // a longer one is kept in the history entry only
const BETWEEN_WRITES = 150; // Safari allows 100 in ten seconds

/** Where the app is served, under whatever prefix. */
export const BASE = new URL(".", location.href);

/** @param {Spot} spot @param {Changes} changes @returns {Spot} */
export function changed({ page, run, place }, changes) {
  const next = { page, run: { ...run }, place: { ...place } };
  for (const [name, value] of Object.entries(changes)) {
    const values = RUN_FIELDS.includes(name) ? next.run : next.place;
    if (value === null) delete values[name];
    else values[name] = value;
  }
  return next;
}

/** Back returns to an earlier view, but takes no training steps back. @param {Spot} now @param {Spot} earlier */
export function withStepsOf(now, earlier) {
  const steps = now.place._taught ?? null;
  return steps === (earlier.place._taught ?? null) ? earlier : changed(earlier, { _taught: steps, taught: null });
}

/**
 * @param {string[]} pages The first is at the root.
 * @param {{ push: History["pushState"], replace: History["replaceState"] }} realHistory
 */
export function addressBar(pages, realHistory) {
  /** @type {Map<string, Values>} */
  const leftAt = new Map();
  /** @type {Spot | null} */
  let unwritten = null;
  let timer = 0;

  /** @param {Spot} spot */
  function href({ page, run, place }) {
    const shown = Object.entries({ ...run, ...place }).filter(([name, value]) => name[0] !== "_" && value.length <= LONGEST_VALUE);
    const query = new URLSearchParams(shown).toString().replaceAll("%2C", ",");
    return `${BASE}${page === pages[0] ? "" : page}?${query}`;
  }

  function flush() {
    clearTimeout(timer);
    timer = 0;
    if (!unwritten) return;
    realHistory.replace({ spot: unwritten }, "", href(unwritten));
    unwritten = null;
    timer = window.setTimeout(flush, BETWEEN_WRITES);
  }
  addEventListener("pagehide", flush);

  return {
    href,

    /** @returns {Spot} */
    read() {
      unwritten = null;
      if (history.state?.spot && new URL(href(history.state.spot)).href === location.href) return history.state.spot;
      const query = new URLSearchParams(location.search);
      const atRoot = !query.has("stop") && OF_A_STEP.some((name) => query.has(name)) ? "walkthrough" : pages[0];
      const page = location.pathname.slice(BASE.pathname.length) || atRoot;
      const lang = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
      return changed({ page, run: {}, place: { lang } }, Object.fromEntries(query));
    },

    /** @param {Spot} spot */
    write(spot) {
      unwritten = spot;
      leftAt.set(spot.page, spot.place);
      if (!timer) flush();
    },

    /** @param {Spot} spot */
    push(spot) {
      flush();
      realHistory.push({ spot }, "", href(spot));
    },

    /**
     * The same run on another page: at the place given, or else as that page was left.
     * @param {Spot} from @param {string} page @param {Changes} [changes]
     */
    onPage(from, page, changes) {
      const shared = Object.fromEntries(ON_EVERY_PAGE.map((name) => [name, from.place[name] ?? null]));
      return changed({ page, run: from.run, place: changes ? {} : (leftAt.get(page) ?? {}) }, { ...shared, ...changes });
    },
  };
}
