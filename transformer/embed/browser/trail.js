// The history of a view that is only part of a page. It leaves the address alone, and has a Back button of its own.
// @ts-check
/** @import { Navigator, ViewState } from "../../ui/browser/types" */
import { button } from "../../ui/browser/dom.js";
import { changed } from "./state.js";
import { say } from "../../ui/browser/words.js";

const LONGEST = 100;

/** @param {ViewState} start @param {(state: ViewState) => void} onBack @returns {Navigator} */
export function ownHistory(start, onBack) {
  const first = start.params.lang ? start : changed(start, { lang: navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en" });
  let entries = [first];
  const back = button("view-back", "", () => onBack(/** @type {ViewState} */ ((entries = entries.slice(0, -1)).at(-1))), { hidden: "" });
  return {
    first,
    element: back,
    href: () => "#",
    leftAt: () => ({}),
    write(state) {
      entries[entries.length - 1] = state;
      Object.assign(back, { textContent: say("view_back"), hidden: entries.length === 1 });
    },
    push: (state) => void (entries = [...entries.slice(-LONGEST), state]),
    arrival: () => null,
  };
}
