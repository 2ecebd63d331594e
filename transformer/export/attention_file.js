// The attention view in a file or a notebook, where every head's numbers are at hand. See attention_file.py.
// @ts-check
/** @import { Attention, Credit } from "../ui/browser/types" */
import { attention, selectedBy } from "../topics/attention/attention.js";
import { credit } from "../ui/browser/downloads.js";
import { speak } from "../ui/browser/words.js";

/** @param {HTMLElement} root @param {Attention} data @param {Credit} about */
export function mount(root, data, about) {
  speak(document.documentElement.lang);
  credit(about);
  const draw = attention(root, (action) => {
    data.selection = selectedBy(data.selection, action);
    draw(data, []);
  });
  let width = 0;
  new ResizeObserver(() => {
    if (root.clientWidth && root.clientWidth !== width) draw(data, []);
    width = root.clientWidth;
  }).observe(root);
}
