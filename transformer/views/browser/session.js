// The visitor's spot, and the queue of what they did to it. One request is out at a time, so answers come in order.
// @ts-check
/** @import { Action, Answer, Changes, Spot } from "./types" */
/** @import { Refusal } from "./server.js" */
import { changed } from "./address.js";
import { keepWork, withWork } from "./progress.js";
import { askOnce, patiently } from "./server.js";

const MOST_ACTIONS = 64;

/** @typedef {{ changes?: Changes, action?: Action, move?: (from: Spot) => Spot, done?: (taken: boolean) => void }} Job */

/** @param {Spot} spot @param {Action[]} actions */
export const requestFor = ({ page, run, place }, actions) => JSON.stringify({ page, run, place, actions });

/** @param {string} request @returns {Promise<Answer>} */
const screenFor = async (request) => (await askOnce("screen", request)).json();

/**
 * @param {Spot} spot
 * @param {{ show(answer: Answer): Promise<unknown>, tell(state: string, refusal?: Refusal): void }} listener
 */
export function session(spot, listener) {
  /** @type {Job[]} Unanswered, oldest first. */
  let jobs = [];
  /** @type {Map<string, Promise<Answer | null>>} Answers fetched ahead, by request. */
  let ahead = new Map();
  let asking = false;
  let timer = 0;

  /** The server sets values before it applies actions, so a request ends where that would change their order. */
  function nextBatch() {
    const end = jobs.findIndex((job, at) => at > 0 && (job.move || (job.changes && jobs[at - 1].action)));
    return jobs.slice(0, Math.min(end < 0 ? jobs.length : end, MOST_ACTIONS));
  }

  /** @param {Job[]} batch */
  async function answerTo(batch) {
    if (batch[0].move) spot = withWork(batch[0].move(spot));
    const wanted = batch.reduce((each, job) => changed(each, job.changes ?? {}), spot);
    const request = requestFor(wanted, batch.flatMap((job) => (job.action ? [job.action] : [])));
    try {
      return await patiently(async () => (await ahead.get(request)) ?? screenFor(request), listener.tell);
    } catch (error) {
      listener.tell("refused", /** @type {Refusal} */ (error));
      return null;
    }
  }

  async function work() {
    asking = true;
    const batch = nextBatch();
    const answer = await answerTo(batch);
    asking = false;
    const isWanted = jobs[0] === batch[0];
    if (isWanted) jobs = jobs.slice(batch.length);
    if (isWanted && answer && batch.some((job) => !job.move)) keepWork(spot, answer);
    if (isWanted && answer) spot = { page: answer.page, run: answer.run, place: answer.place };
    ahead = new Map();
    for (const job of batch) job.done?.(Boolean(answer));
    if (jobs.length > 0) work();
    if (!isWanted || !answer) return;
    const shown = spot;
    await listener.show(answer);
    if (jobs.length === 0 && spot === shown) whileIdle(answer);
  }

  /** @param {Answer} answer */
  function whileIdle({ ahead: likely, later }) {
    const requests = likely.map((action) => requestFor(spot, [action]));
    ahead = new Map(requests.map((request) => [request, screenFor(request).catch(() => null)]));
    if (later) timer = window.setTimeout(() => add({ action: later.action }), later.after);
  }

  /** @param {Job} job */
  function add(job) {
    clearTimeout(timer);
    jobs.push(job);
    if (!asking) work();
  }

  return {
    add,
    spot: () => spot,
    jobs: () => jobs,
    /** Drops whatever is unanswered, as Back should. @param {Spot} other */
    restartAt(other) {
      jobs = [];
      add({ move: () => other });
    },
  };
}
