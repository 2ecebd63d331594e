// What this browser keeps for the learner: the stops seen, and the answers and tables typed at each.
// @ts-check
/** @import { Spot, Values } from "./types" */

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

/** @param {Spot} spot */
const screenOf = ({ page, place }) => (page === "course" ? `course/${place.stop}` : page);

/** @param {Spot} spot @param {boolean} isWork */
const valuesOf = ({ place }, isWork) => Object.fromEntries(Object.entries(place).filter(([name]) => WORK.test(name) === isWork));

/** Call it for what the learner did, not for where they went. @param {Spot} before @param {Spot} after */
export function keepWork(before, after) {
  const work = valuesOf(after, true);
  if (JSON.stringify(work) !== JSON.stringify(valuesOf(before, true))) store({ work: { ...progress().work, [screenOf(after)]: work } });
}

/** The spot with the learner's own work there, unless its link brings a table to look at. @param {Spot} spot @returns {Spot} */
export function withWork(spot) {
  const kept = progress().work[screenOf(spot)];
  const bringsTable = Object.keys(valuesOf(spot, true)).some((name) => !name.startsWith("_"));
  return kept && !bringsTable ? { ...spot, place: { ...valuesOf(spot, false), ...kept } } : spot;
}
