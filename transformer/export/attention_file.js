// The attention view in a file or a notebook, where every head's numbers are at hand. See attention_file.py.
// @ts-check
/** @import { Action } from "../ui/browser/types" */
import { attention } from "../topics/attention/attention.js";
import { credit } from "../ui/browser/downloads.js";
import { speak } from "../ui/browser/words.js";

/** @param {HTMLElement} root @param {any} data */
export function mount(root, data) {
  speak(document.documentElement.lang);
  credit(data.credit);
  const draw = attention(root, (/** @type {Action} */ action) => {
    Object.assign(data.selection, action);
    draw(data, []);
  });
  let width = 0;
  new ResizeObserver(() => {
    if (root.clientWidth && root.clientWidth !== width) draw(data, []);
    width = root.clientWidth;
  }).observe(root);
}
