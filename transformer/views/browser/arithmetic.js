// One cell's arithmetic in digits. See views/digits.py for its data.
import { button, html, typeset } from "./dom.js";
import { say } from "./words.js";

function piece(each, send) {
  if (typeof each === "string") return each;
  if (each.rest) return button("whole", each.text, () => send({ switch: "whole" }), { class: "rest", title: say("open_sum") });
  const { name, index } = each;
  const title = `${name}[${index.join(", ")}]`;
  return button(null, each.text, () => send({ name, index }), { class: `operand ${each.role}`, title });
}

// Only the symbol is typeset: the rest is the visitor's tokens.
const subject = (text) => text.split(/(\[.*)/s).map((part, place) => (place ? part : typeset(part)));

export function arithmetic(lines, whole, send, ...extras) {
  const written = lines.map((line) =>
    html(
      "div", { class: "line" },
      html("b", {}, subject(line.subject)), " = ",
      line.pieces.length > 0 && [line.pieces.map((each) => piece(each, send)), " = "],
      html("b", { class: "value" }, line.value),
    ),
  );
  const long = lines.some((line) => line.long);
  const toggle = long && button("toggle-whole", say(whole ? "close_sum" : "open_sum"), () => send({ switch: "whole" }));
  return html("div", { class: "arithmetic", "aria-live": "polite" }, html("div", { class: "lines" }, written), html("div", { class: "row" }, toggle, extras));
}
