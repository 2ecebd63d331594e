// An editable table of numbers. Cells keep exactly what was typed; the server says which it cannot read.
// @ts-check
/** @import { EditCell, PasteCells, RenameToken, TokenName } from "./types" */
import { html } from "./dom.js";

/** @typedef {string | TokenName} Label Fixed, or a token's name that can be typed. */
/** @typedef {{ texts: string[][], labels: Label[][], wrong: number[][] }} Contents `labels` are the rows', then the columns'. */

const LOOKS_LIKE_A_BLOCK = /[\t\n;["&|]|\\begin|\d,? +\S|,.*,/;

/** A box that keeps what is being typed into it, whatever the server says meanwhile.
 * @param {object} attributes @param {(text: string) => void} onText @param {(block: string) => void} [onBlock] */
export function box(attributes, onText, onBlock) {
  let isEdited = false;
  /** @type {HTMLInputElement} */
  const input = html("input", {
    ...attributes, autocomplete: "off", autocapitalize: "off", spellcheck: "false",
    onfocus: () => input.select(),
    oninput: () => { isEdited = true; },
    onchange() {
      if (!isEdited) return; // a paste has replaced what was typed
      isEdited = false;
      onText(input.value);
    },
    onpaste(/** @type {ClipboardEvent} */ event) {
      const block = event.clipboardData?.getData("text") ?? "";
      if (!onBlock || !LOOKS_LIKE_A_BLOCK.test(block.trim())) return;
      event.preventDefault();
      isEdited = false;
      onBlock(block);
    },
  });
  /** @param {string} text @param {boolean} isWrong @param {boolean} settled */
  function show(text, isWrong, settled) {
    if (settled && !isEdited && input.value !== text) input.value = text;
    input.ariaInvalid = String(isWrong);
  }
  return { input, show };
}

/**
 * @param {(action: EditCell | PasteCells | RenameToken) => void} send
 * @param {{ id: string, describe(row: number, column: number): string, nameLabel?: string }} options
 */
export function editableTable(send, { id, describe, nameLabel }) {
  const [caption, body] = [html("caption"), html("tbody")];
  /** @type {ReturnType<typeof box>[][]} */
  let cells = [];
  /** @type {{ element: HTMLElement, name: ReturnType<typeof box> | null }[][]} */
  let headings = [];
  let builtFor = "";

  /** @param {number} row @param {number} column */
  const cell = (row, column) => box({ "data-id": `${id}-${row}-${column}` }, (text) => send({ do: "edit_cell", row, column, text }), (text) => send({ do: "paste_cells", row, column, text }));
  /** @param {Label} label @param {number} token */
  function heading(label, token) {
    const attributes = { "data-id": `${id}-name-${token}`, "aria-label": `${nameLabel} ${token}`, placeholder: token };
    const name = typeof label === "string" ? null : box(attributes, (text) => send({ do: "rename_token", token, text }));
    return { element: html("th", {}, name?.input), name };
  }

  /** @param {Contents} contents */
  function build({ texts, labels }) {
    cells = texts.map((row, at) => row.map((_, column) => cell(at, column)));
    headings = labels.map((axis) => axis.map(heading));
    const rows = cells.map((row, at) => html("tr", {}, headings[0][at].element, row.map(({ input }) => html("td", {}, input))));
    body.replaceChildren(html("tr", {}, html("th"), headings[1].map(({ element }) => element)), ...rows);
  }

  /** @param {Contents} contents @param {boolean} settled No action is unanswered. */
  function update(contents, settled) {
    const { texts, labels, wrong } = contents;
    const layout = JSON.stringify(labels.map((axis) => axis.map((label) => typeof label)));
    const isNew = builtFor !== layout;
    if (isNew) build(contents);
    builtFor = layout;
    labels.forEach((axis, which) => axis.forEach((label, at) => {
      if (typeof label === "string") headings[which][at].element.textContent = label;
      else headings[which][at].name?.show(label.text, label.wrong, settled || isNew);
    }));
    cells.forEach((line, row) => line.forEach(({ input, show }, column) => {
      input.ariaLabel = describe(row, column);
      show(texts[row][column], wrong.some((each) => each[0] === row && each[1] === column), settled || isNew);
    }));
  }
  return {
    element: html("table", { class: "editable" }, caption, body), caption, update,
    input: (/** @type {number} */ row, /** @type {number} */ column) => cells[row][column].input,
  };
}
