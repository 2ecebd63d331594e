// What this browser keeps for the learner: the stops seen, the answers and tables typed at each, and what they hand in.
// @ts-check
/** @import { Values, ViewState } from "../ui/browser/types" */

const KEY = "glass.progress";
const FORMAT = 2; // 1 had only `seen` and `last`
const WORK = /^(_answer|hand_|table$)/;
const MARKED = /^(_answer-(\w+)-(\w+))-marked$/; // its field, question and digest; see questions/cards.py

/** @typedef {{ run: Values, digest: string, answer: string, wasShown: boolean, time: number }} Attempt */
/** @typedef {Record<string, { first: Attempt, last?: Attempt }>} Answers By question, on whichever sentence or stop. */
/** @typedef {{ name: string, browser: string }} Student */
/** @typedef {{ seen: string[], last: string, work: Record<string, Values>, answers: Answers, student: Student }} Progress */

/** @type {Progress} It stands in where the browser allows no storage. */
let unstored = { seen: [], last: "", work: {}, answers: {}, student: { name: "", browser: "" } };
/** @type {Answers} Of the views inside somebody's page. */
let embeddedAnswers = {};

/** @returns {Progress} */
export function progress() {
  try {
    const { format, seen, last, work = {}, answers = {}, student = unstored.student } = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (format <= FORMAT) return { seen: [...seen], last, work, answers, student };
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

/** @param {string} stop @param {boolean} isAside The full course does not go on from the first screen, or from the short route. */
export function markSeen(stop, isAside) {
  const { seen, last } = progress();
  store({ seen: [...new Set([...seen, stop])], last: isAside ? last : stop });
}

/** @param {string} name @returns {Student} */
export function keepStudent(name) {
  const student = { name, browser: progress().student.browser || Math.random().toString(36).slice(2, 8) };
  store({ student });
  return student;
}

/** @param {boolean} isStored */
export const givenAnswers = (isStored) => (isStored ? progress().answers : embeddedAnswers);

/** With those that were marked on the way from one screen to the next, or without those that were reset.
 * @param {Answers} earlier @param {ViewState} before @param {ViewState} after */
function withNewAnswers(earlier, before, { run, params }) {
  const answers = { ...earlier };
  const marked = (/** @type {Values} */ values) => Object.keys(values).map((name) => MARKED.exec(name)).filter((found) => found !== null);
  if (marked(params).length === 0) for (const [, , question] of marked(before.params)) delete answers[question];
  for (const [name, field, question, digest] of marked(params)) {
    if (params[name] === before.params[name]) continue;
    const attempt = { run, digest, answer: params[name], wasShown: `${field}-shown` in params, time: Date.now() };
    answers[question] = question in answers ? { first: answers[question].first, last: attempt } : { first: attempt };
  }
  return answers;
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
      const answers = withNewAnswers(givenAnswers(isStored), before, after);
      if (isStored) store({ work: own, answers });
      else embeddedAnswers = answers;
    },

    /** With the learner's own work, unless the link brings a table to look at. @param {ViewState} state @returns {ViewState} */
    restored(state) {
      const kept = all()[screenOf(state)];
      const bringsTable = Object.keys(paramsOf(state, true)).some((name) => !name.startsWith("_"));
      return kept && !bringsTable ? { ...state, params: { ...paramsOf(state, false), ...kept } } : state;
    },
  };
}
