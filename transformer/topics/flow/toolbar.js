// The choices over the picture: layers, head, and which tokens of a long text are in sight.
// @ts-check
/** @import { Band, Changes, Picture } from "../../ui/browser/types" */
import { button, html, range } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

/** @typedef {(changes: Changes) => void} Set */

/** A picked cell would hold the picture where it is, so a choice lets go of it.
 * @param {string} name @param {string} label @param {string[][]} options @param {string} value @param {Set} set */
function select(name, label, options, value, set) {
  const menu = html("select", { "data-id": name, onchange: () => set({ [name]: menu.value || null, why: "none" }) }, options.map(([id, words]) => html("option", { value: id }, words)));
  menu.value = value;
  return html("label", {}, label, menu);
}

const counted = (/** @type {number} */ count) => range(count).map((number) => [String(number), String(number)]);

/** @param {Picture} picture @param {Set} set */
export function layerChoices({ bands }, set) {
  return bands.map(({ stack, layer, layers }) => layers > 1 && select(`${stack}_layer`, say(`flow_${stack}_layer`), counted(layers), String(layer), set));
}

/** @param {Picture} picture @param {Set} set */
export function headChoice({ head, heads }, set) {
  return heads > 1 && select("head", say("flow_head"), [["", say("flow_clearest")], ...counted(heads)], String(head ?? ""), set);
}

/** @param {Band} band @param {Set} set */
export function tokenWindow({ stack, first, tokens: { length }, total }, set) {
  /** @param {string} key @param {string} sign @param {number} start */
  const move = (key, sign, start) => button(`${stack}-${key}`, sign, () => set({ [`${stack}_from`]: String(start), why: "none" }), { "aria-label": say(`flow_${key}`), disabled: start === first && "" });
  return length < total && html(
    "span", { class: "window" },
    move("earlier", "‹", Math.max(first - length, 0)),
    say("flow_window", { stack: say(`flow_${stack}`), first, last: first + length - 1, total }),
    move("later", "›", Math.min(first + length, total - length)),
  );
}
