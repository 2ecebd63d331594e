// The attention view in a file or a notebook, where every head's numbers are at hand. See views/standalone.py.
// @ts-check
/** @import { Action } from "./types" */
import { attention } from "./attention.js";
import { credit } from "./downloads.js";
import { speak } from "./words.js";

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
