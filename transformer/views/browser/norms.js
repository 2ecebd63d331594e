// BatchNorm and LayerNorm side by side on an editable table. See views/norms.py for its data.
import { arithmetic } from "./arithmetic.js";
import { html } from "./dom.js";
import { panels } from "./panels.js";
import { editableTable } from "./table.js";
import { say } from "./words.js";

export function norms(root, send) {
  const table = editableTable(send);
  const [results, working] = [html("div", { class: "results row top" }), html("div", { class: "working" })];
  const input = html("div", { class: "input" }, html("h4", {}, say("your_numbers")), table.element, table.size, html("p", { class: "hint" }, say("table_hint")));
  root.append(html("div", { class: "norms" }, input, results), working);

  return (data, pending) => {
    table.update(data, pending.length === 0);
    const width = Math.max(results.clientWidth / 2 - 30, Math.min(results.clientWidth, 360));
    const side = (each) => html(
      "div", { class: "side", "data-norm": each.norm },
      html("h4", {}, each.title), html("p", { class: "hint" }, each.text),
      panels(each.panels, { width, height: 280, keepDigits: true, onPick: (name, index) => send({ name, index }) }),
    );
    results.replaceChildren(data.problem && html("p", { class: "problem", role: "alert" }, data.problem), ...data.sides.map(side));
    working.hidden = data.sides.length === 0;
    if (working.hidden) return;
    working.replaceChildren(...data.notes.map((note) => html("p", { class: "attempt" }, note)), arithmetic(data.arithmetic, data.whole, send));
  };
}
