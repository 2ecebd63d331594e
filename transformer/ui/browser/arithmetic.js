// One cell's arithmetic in digits. See ui/digits.py for its data.
import { button, html, typeset } from "./dom.js";
import { say } from "./words.js";

function piece(each, send, leads) {
  if (typeof each === "string") return each;
  if (each.rest) return button("whole", each.text, () => send({ switch: "whole" }), { class: "rest", title: say("open_sum") });
  if (each.token) return html("span", { class: "named" }, piece({ ...each, token: "" }, send, leads), html("bdi", {}, each.token));
  if (leads === null || !each.name) return each.text;
  const { name, index } = each;
  const title = `${name}[${index.join(", ")}]`;
  return button(null, each.text, () => send({ name, index, ...(leads && { leads }) }), { class: `operand ${each.role}`, title });
}

// Only the symbol is typeset: the rest is the visitor's tokens.
const subject = (text) => text.split(/(\[.*)/s).map((part, place) => (place ? part : typeset(part)));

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
  const toggle = long && button("toggle-whole", say(whole ? "close_sum" : "open_sum"), () => send({ switch: "whole" }));
  return html("div", { class: "arithmetic", "aria-live": "polite" }, html("div", { class: "lines" }, written), html("div", { class: "row" }, toggle, extras));
}

// The arithmetic on another page, from which an operand leads into the walkthrough. See ui/cell_explanation.py.
export function leadingOn({ lines, whole }, app) {
  const send = ({ name, index, leads }) => (leads ? app.go(name.startsWith("grad.") ? "learning" : "walkthrough", { ...leads, step: name, cell: index.join(",") }) : app.set({ whole: whole ? null : "on" }));
  const hint = lines.length === 0 ? "click_hint" : lines.some((line) => line.leads) && "leads_hint";
  return arithmetic(lines, whole, send, hint && html("span", { class: "hint" }, say(hint)));
}
