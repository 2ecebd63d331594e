// BatchNorm and LayerNorm side by side on an editable table. See matrices.py for its data.
import { arithmetic } from "../../ui/browser/arithmetic.js";
import { html } from "../../ui/browser/dom.js";
import { panels } from "../../ui/browser/panels.js";
import { editableTable } from "../../ui/browser/table.js";
import { say } from "../../ui/browser/words.js";

function sizeBoxes(send) {
  const resize = () => rows.reportValidity() && columns.reportValidity() && send({ do: "resize", rows: rows.valueAsNumber, columns: columns.valueAsNumber });
  const [rows, columns] = [0, 1].map(() => html("input", { type: "number", min: 1, required: "", onchange: resize }));
  return {
    element: html("div", { class: "row hint" }, html("label", {}, say("samples"), rows), html("label", {}, say("features"), columns)),
    update({ texts, most }, settled) {
      rows.max = columns.max = most;
      if (settled) [rows.value, columns.value] = [texts.length, texts[0].length];
    },
  };
}

export function norms(root, send) {
  const table = editableTable(send, { id: "input", describe: (row, column) => `${say("sample")} ${row}, ${say("feature")} ${column}` });
  const size = sizeBoxes(send);
  table.caption.append(say("feature"));
  const [results, working] = [html("div", { class: "results row top" }), html("div", { class: "working" })];
  const input = html("div", { class: "input" }, html("h4", {}, say("your_numbers")), table.element, size.element, html("p", { class: "hint" }, say("table_hint")));
  root.append(html("div", { class: "norms" }, input, results), working);

  return (data, pending) => {
    const labels = [data.texts.map((_, row) => `${say("sample")} ${row}`), data.texts[0].map((_, column) => String(column))];
    for (const each of [table, size]) each.update({ ...data, labels }, pending.length === 0);
    const width = Math.max(results.clientWidth / 2 - 30, Math.min(results.clientWidth, 360));
    const side = (each) => html(
      "div", { class: "side", "data-norm": each.norm },
      html("h4", {}, each.title), html("p", { class: "hint" }, each.text),
      panels(each.panels, { width, height: 280, keepDigits: true, onPick: (name, index) => send({ do: "pick_cell", name, index }) }),
    );
    results.replaceChildren(data.problem && html("p", { class: "problem", role: "alert" }, data.problem), ...data.sides.map(side));
    working.hidden = data.sides.length === 0;
    if (working.hidden) return;
    working.replaceChildren(...data.notes.map((note) => html("p", { class: "attempt" }, note)), arithmetic(data.arithmetic, data.whole, send));
  };
}
