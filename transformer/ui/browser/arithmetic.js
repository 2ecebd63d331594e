// One cell's arithmetic in digits. See ui/digits.py for its data.
// @ts-check
/** @import { App, Changes, PickCell, ToggleWhole, Working, WrittenLine, WrittenNumber } from "./types" */
import { button, html, typeset } from "./dom.js";
import { say } from "./words.js";

/** @typedef {(action: PickCell | ToggleWhole, leads?: Changes) => unknown} OnClick */

/** @param {string | WrittenNumber} each @param {OnClick} send @param {WrittenLine["leads"]} leads @returns {string | Node} */
function piece(each, send, leads) {
  if (typeof each === "string") return each;
  if (each.rest) return button("whole", each.text, () => send({ do: "toggle_whole" }), { class: "rest", title: say("open_sum") });
  if (each.token) return html("span", { class: "named" }, piece({ ...each, token: "" }, send, leads), html("bdi", {}, each.token));
  if (leads === null || !each.name) return each.text;
  const { name, index = [], role = "" } = each;
  const title = `${name}[${index.join(", ")}]`;
  return button(null, each.text, () => send({ do: "pick_cell", name, index }, leads), { class: `operand ${role}`, title });
}

/** Only the symbol is typeset: the rest is the visitor's tokens. @param {string} text */
const subject = (text) => text.split(/(\[.*)/s).map((part, place) => (place ? part : typeset(part)));

/** @param {WrittenLine[]} lines @param {boolean} whole @param {OnClick} send @param {unknown[]} extras */
export function arithmetic(lines, whole, send, ...extras) {
  const written = lines.map((line) =>
    html(
      "div", { class: "line" },
      html("b", {}, subject(line.subject)), " = ",
      line.pieces.length > 0 && [line.pieces.map((each) => piece(each, send, line.leads)), " = "],
      html("b", { class: "value" }, line.value),
    ),
  );
  const long = lines.some((line) => line.long);
  const toggle = long && button("toggle-whole", say(whole ? "close_sum" : "open_sum"), () => send({ do: "toggle_whole" }));
  return html("div", { class: "arithmetic", "aria-live": "polite" }, html("div", { class: "lines" }, written), html("div", { class: "row" }, toggle, extras));
}

/** The arithmetic on another page, from which an operand leads into the walkthrough. See ui/cell_explanation.py.
 * @param {Working} block @param {App} app */
export function leadingOn({ lines, whole }, app) {
  /** @type {OnClick} */
  function send(action, leads) {
    if (action.do === "toggle_whole") return app.set({ whole: whole ? null : "on" });
    return app.go(action.name.startsWith("grad.") ? "learning" : "walkthrough", { ...leads, step: action.name, cell: action.index.join(",") });
  }
  const hint = lines.length === 0 ? "click_hint" : lines.some((line) => line.leads) && "leads_hint";
  return arithmetic(lines, whole, send, hint && html("span", { class: "hint" }, say(hint)));
}
