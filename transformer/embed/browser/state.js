// A view's state is what its link holds: the page, the run, and the page's own parameters.
// @ts-check
/** @import { Changes, Values, ViewState } from "../../ui/browser/types" */

const ON_EVERY_PAGE = ["lang", "notation", "code", "_taught", "_followed"];

/** @param {string} name */
export const isOnEveryPage = (name) => ON_EVERY_PAGE.includes(name) || FROM_PYTHON.runFields.includes(name);

/** @param {ViewState} state @returns {Values} */
export const valuesOf = ({ run, params }) => ({ ...run, ...params });

/** @param {ViewState} state @param {Changes} changes @returns {ViewState} */
export function changed({ page, run, params }, changes) {
  const next = { page, run: { ...run }, params: { ...params } };
  for (const [name, value] of Object.entries(changes)) {
    const values = FROM_PYTHON.runFields.includes(name) ? next.run : next.params;
    if (value === null) delete values[name];
    else values[name] = value;
  }
  return next;
}

/** @param {ViewState} before @param {ViewState} after @returns {Changes} */
export function differences(before, after) {
  const [old, now] = [valuesOf(before), valuesOf(after)];
  const names = Object.keys({ ...old, ...now }).filter((name) => old[name] !== now[name]);
  return Object.fromEntries(names.map((name) => [name, now[name] ?? null]));
}

/** The same run on another page. @param {ViewState} from @param {string} page @param {Changes} changes */
export function onPage(from, page, changes) {
  const shared = Object.entries(from.params).filter(([name]) => isOnEveryPage(name));
  return changed({ page, run: from.run, params: Object.fromEntries(shared) }, changes);
}

/** Back returns to an earlier view, but takes no training steps back. @param {ViewState} now @param {ViewState} earlier */
export function withStepsOf(now, earlier) {
  const steps = now.params._taught ?? null;
  return steps === (earlier.params._taught ?? null) ? earlier : changed(earlier, { _taught: steps, taught: null });
}
