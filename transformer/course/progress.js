// What this browser keeps for the learner: the stops seen, and the answers and tables typed at each.
// @ts-check
/** @import { Values, ViewState } from "../ui/browser/types" */

const KEY = "glass.progress";
const FORMAT = 2; // 1 had no `work`
const WORK = /^(_answer|hand_|table$)/;

/** @typedef {{ seen: string[], last: string, work: Record<string, Values> }} Progress */

/** @type {Progress} It stands in where the browser allows no storage. */
let unstored = { seen: [], last: "", work: {} };

/** @returns {Progress} */
export function progress() {
  try {
    const { format, seen, last, work = {} } = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (format <= FORMAT) return { seen: [...seen], last, work };
  } catch {
    // There is none yet.
  }
  return unstored;
}

/** @param {Partial<Progress>} changes */
function store(changes) {
  unstored = { ...progress(), ...changes };
  try {
    localStorage.setItem(KEY, JSON.stringify({ format: FORMAT, ...unstored }));
  } catch {
    // It lasts as long as the page.
  }
}

/** @param {string} stop @param {boolean} isOpening The first screen is no place to go on from. */
export function markSeen(stop, isOpening) {
  const { seen, last } = progress();
  store({ seen: [...new Set([...seen, stop])], last: isOpening ? last : stop });
}

/** @param {ViewState} state */
const screenOf = ({ page, params }) => (page === "course" ? `course/${params.stop}` : page);

/** @param {ViewState} state @param {boolean} isWork */
const paramsOf = ({ params }, isWork) => Object.fromEntries(Object.entries(params).filter(([name]) => WORK.test(name) === isWork));

/** @param {boolean} isStored A view inside somebody's page keeps its own work, for as long as it lasts. */
export function learnersWork(isStored) {
  /** @type {Progress["work"]} */
  let own = {};
  const all = () => (isStored ? progress().work : own);
  return {
    /** Call it for what the learner did, not for where they went. @param {ViewState} before @param {ViewState} after */
    keep(before, after) {
      const work = paramsOf(after, true);
      if (JSON.stringify(work) === JSON.stringify(paramsOf(before, true))) return;
      own = { ...all(), [screenOf(after)]: work };
      if (isStored) store({ work: own });
    },

    /** With the learner's own work, unless the link brings a table to look at. @param {ViewState} state @returns {ViewState} */
    restored(state) {
      const kept = all()[screenOf(state)];
      const bringsTable = Object.keys(paramsOf(state, true)).some((name) => !name.startsWith("_"));
      return kept && !bringsTable ? { ...state, params: { ...paramsOf(state, false), ...kept } } : state;
    },
  };
}
