// An editable table of numbers. Cells keep exactly what was typed; the server says which it cannot read.
import { html } from "./dom.js";
import { say } from "./words.js";

export function editableTable(send) {
  const element = html("table", { class: "editable" });
  let inputs = [];
  const cell = (row, column) => {
    const input = html("input", {
      "aria-label": `${say("sample")} ${row}, ${say("feature")} ${column}`, "data-id": `input-${row}-${column}`, inputmode: "decimal",
      onfocus: () => input.select(),
      oninput: () => { input.isEdited = true; },
      onchange() {
        if (!input.isEdited) return; // a paste has replaced what was typed
        input.isEdited = false;
        send({ row, column, text: input.value });
      },
      onpaste(event) {
        const block = event.clipboardData.getData("text");
        if (!/[\t\n;["]|\d,? +\S|,.*,/.test(block.trim())) return;
        event.preventDefault();
        input.isEdited = false;
        send({ row, column, block });
      },
    });
    return input;
  };
  const resize = () => rowCount.reportValidity() && columnCount.reportValidity() && send({ rows: rowCount.valueAsNumber, columns: columnCount.valueAsNumber });
  const [rowCount, columnCount] = [0, 1].map(() => html("input", { type: "number", min: 1, required: "", onchange: resize }));
  const size = html("div", { class: "row hint" }, html("label", {}, say("samples"), rowCount), html("label", {}, say("features"), columnCount));

  function update({ texts, wrong, most }, settled) {
    rowCount.max = columnCount.max = most;
    if (settled) [rowCount.value, columnCount.value] = [texts.length, texts[0].length];
    if (inputs.length !== texts.length || inputs[0].length !== texts[0].length) {
      inputs = texts.map((row, at) => row.map((_, column) => cell(at, column)));
      const heading = html("tr", {}, html("th"), texts[0].map((_, column) => html("th", {}, String(column))));
      const rows = inputs.map((row, at) => html("tr", {}, html("th", {}, `${say("sample")} ${at}`), row.map((input) => html("td", {}, input))));
      element.replaceChildren(html("caption", {}, say("feature")), heading, ...rows);
    }
    inputs.forEach((row, at) => row.forEach((input, column) => {
      if (settled && !input.isEdited && input.value !== texts[at][column]) input.value = texts[at][column];
      input.setAttribute("aria-invalid", wrong.some((each) => each[0] === at && each[1] === column));
    }));
  }
  return { element, size, update };
}
