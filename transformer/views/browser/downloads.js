// Saving a picture as SVG or PNG, or its numbers as CSV.
// @ts-check
/** @import { Table } from "./types" */
import { button, html } from "./dom.js";
import { onPaper } from "./paper.js";
import { say } from "./words.js";

let source = { model: "", sentence: "" };

/** Says whose numbers the pictures show, for their titles and file names. @param {typeof source} about */
export function credit(about) {
  source = about;
}

export const creditLine = () => `${source.model} · ${source.sentence}`;

/** @param {string} name @param {Blob} blob */
export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** A token's label in a table. Led by its position, it is never read as a number, a date or a formula.
 * @param {number} position @param {string} label */
export function tableLabel(position, label) {
  const lowered = String(position).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]); // which tells repeated tokens apart on screen
  return `[${position}] ${label.replace(new RegExp(`(?<=.)${lowered}$`), "")}`;
}

/** @param {string | number | null} cell */
function csvCell(cell) {
  if (typeof cell === "number" && Number.isFinite(cell)) return String(Number(cell.toPrecision(9)));
  const text = String(cell ?? "");
  return `"${(/^[=+\-@\t\r]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/** @param {Table} rows */
function csvFile(rows) {
  const text = rows.map((row) => row.map(csvCell).join(",")).join("\r\n");
  return new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }); // the mark tells Excel that it is UTF-8
}

/** @param {string} markup @returns {Promise<Blob>} */
async function pngFile(markup) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const scale = Math.min(3, 8000 / Math.max(image.width, image.height));
  const canvas = html("canvas", { width: image.width * scale, height: image.height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * @param {string} opener @param {() => string} name
 * @param {() => string | Promise<string>} markup The SVG file's text.
 * @param {() => Table | Promise<Table | null>} [table] The CSV file's rows.
 */
export function downloadMenu(opener, name, markup, table) {
  const files = {
    svg: async () => new Blob([await markup()], { type: "image/svg+xml" }),
    png: async () => pngFile(await markup()),
    ...(table && { csv: () => Promise.resolve(table()).then((rows) => rows && csvFile(rows)) }),
  };
  const choices = Object.entries(files).map(([type, file]) =>
    button(null, type.toUpperCase(), async () => {
      menu.open = false;
      const stem = `${source.model} ${name()}`.replace(/[^\p{L}\p{N}._]+/gu, "-").replace(/^[-.]+|-$/g, "").slice(-120);
      const content = await file();
      if (content) save(`${stem}.${type}`, content);
    }),
  );
  const label = { title: say("download"), "aria-label": table && say("download") };
  const menu = html("details", { class: "download" }, html("summary", label, opener), html("div", {}, choices));
  return menu;
}

/**
 * Wraps a picture with its menu.
 * @param {Element} content @param {string | (() => string)} name @param {() => Table | Promise<Table | null>} table
 * @param {() => Element | Promise<Element>} [drawing] The picture as plain SVG shapes, if the content is not that.
 */
export function downloadable(content, name, table, drawing = () => /** @type {Element} */ (content.cloneNode(true))) {
  const nameNow = () => (typeof name === "string" ? name : name());
  const markup = async () => onPaper(await drawing(), [nameNow(), creditLine()]);
  return html("figure", {}, content, downloadMenu("↓", nameNow, markup, table));
}
