// A view's state, and the queue of what the visitor did to it. One request is out at a time, so screens come in order.
// @ts-check
/** @import { Action, Ask, Changes, Response, ViewState } from "../../ui/browser/types" */
import { changed } from "./state.js";

const MOST_ACTIONS = 64;

/** @typedef {{ changes?: Changes, action?: Action, move?: (from: ViewState) => ViewState, done?: (taken: boolean) => void }} Job */

/** @param {ViewState} state @returns {ViewState} */
const stateOf = ({ page, run, params }) => ({ page, run, params });

/** @param {ViewState} state @param {Action[]} actions */
const keyOf = (state, actions) => JSON.stringify([stateOf(state), actions]);

/**
 * @param {ViewState} state @param {Ask} ask @param {ReturnType<typeof import("../../course/progress.js").learnersWork>} work
 * @param {(response: Response | null) => Promise<unknown>} show With null, the request was refused.
 */
export function session(state, ask, work, show) {
  /** @type {Job[]} Unanswered, oldest first. */
  let jobs = [];
  /** @type {{ key: string, reply: ReturnType<Ask> } | null} */
  let prefetched = null;
  let [asking, timer] = [false, 0];

  /** The server sets values before it applies actions, so a request ends where that would change their order. */
  function nextBatch() {
    const end = jobs.findIndex((job, at) => at > 0 && (job.move || (job.changes && jobs[at - 1].action)));
    return jobs.slice(0, Math.min(end < 0 ? jobs.length : end, MOST_ACTIONS));
  }

  /** @param {Job[]} batch */
  async function responseTo(batch) {
    if (batch[0].move) state = work.restored(batch[0].move(state));
    const wanted = batch.reduce((each, job) => changed(each, job.changes ?? {}), state);
    const actions = batch.flatMap((job) => (job.action ? [job.action] : []));
    const reply = prefetched?.key === keyOf(wanted, actions) ? prefetched.reply : ask({ kind: "screen", ...stateOf(wanted), actions });
    return (await reply).response;
  }

  async function next() {
    asking = true;
    const batch = nextBatch();
    const response = await responseTo(batch);
    asking = false;
    const isWanted = jobs[0] === batch[0];
    if (isWanted) jobs = jobs.slice(batch.length);
    if (isWanted && response) {
      if (batch.some((job) => job.action || Object.keys(job.changes ?? {}).length > 0)) work.keep(state, response);
      state = stateOf(response);
    }
    prefetched = null;
    for (const job of batch) job.done?.(Boolean(response));
    if (jobs.length > 0) next();
    if (!isWanted) return;
    const shown = state;
    await show(response);
    if (response && jobs.length === 0 && state === shown) whileIdle(response);
  }

  /** @param {Response} response */
  function whileIdle({ prefetch, poll }) {
    if (prefetch) prefetched = { key: keyOf(state, [prefetch]), reply: ask({ kind: "screen", ...state, actions: [prefetch] }) };
    if (poll) timer = window.setTimeout(() => add({ action: poll.action }), poll.after);
  }

  /** @param {Job} job */
  function add(job) {
    clearTimeout(timer);
    jobs.push(job);
    if (!asking) next();
  }

  return {
    add,
    state: () => state,
    jobs: () => jobs,
    /** Drops whatever is unanswered, as Back should. @param {ViewState} other */
    restartAt(other) {
      jobs = [];
      add({ move: () => other });
    },
  };
}
