// Saving a picture as SVG or PNG, or its numbers as CSV.
// @ts-check
/** @import { Credit, Table } from "./types" */
import { button, html } from "./dom.js";
import { legible, onPaper } from "./paper.js";
import { say } from "./words.js";

let source = { model: "", sentence: "" };

/** Says whose numbers the pictures show, for their titles and file names. @param {Credit} about */
export function credit(about) {
  source = about;
}

export const creditLine = () => `${source.model} · ${source.sentence}`;

/** Says so if the file cannot be made. No content means that the page has already said why.
 * @param {string} name @param {Blob | Promise<Blob | null | undefined>} content */
export async function save(name, content) {
  try {
    const blob = await content;
    if (!blob) return;
    const href = URL.createObjectURL(blob);
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  } catch (error) {
    const text = say("not_saved", { name, reason: /** @type {Error} */ (error).message });
    const notice = html("p", { class: "not-saved", popover: "", role: "alert", ontoggle: () => notice.matches(":popover-open") || notice.remove() }, text);
    document.querySelector(".glass")?.append(notice);
    notice.showPopover();
  }
}

/** A key closes the open menu wherever it is pressed, and a pointer only outside it. @param {Event} event */
function closeMenus({ type, target }) {
  for (const menu of document.querySelectorAll(".download[open]")) {
    const isInside = menu.contains(/** @type {Node} */ (target));
    if (type === "keydown" || !isInside) menu.removeAttribute("open");
    if (type === "keydown" && isInside) menu.querySelector("summary")?.focus();
  }
}
addEventListener("pointerdown", closeMenus, true);
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(event), true);

/** A token's label in a table. Led by its position, it is never read as a number, a date or a formula.
 * @param {number} position @param {string} label */
export function tableLabel(position, label) {
  const lowered = String(position).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]); // which tells repeated tokens apart on screen
  return `[${position}] ${label.replace(new RegExp(`(?<=.)${lowered}$`), "")}`;
}

/** @param {string | number | null} cell */
function csvCell(cell) {
  if (typeof cell === "number" && Number.isFinite(cell)) return String(Number(cell.toPrecision(9)));
  const text = legible(String(cell ?? ""));
  return `"${(/^\s*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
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
  return new Promise((resolve, reject) => canvas.toBlob((/** @type {Blob | null} */ blob) => (blob ? resolve(blob) : reject(new Error(say("too_large_a_picture"))))));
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
    ...(table && { csv: async () => Promise.resolve(table()).then((rows) => rows && csvFile(rows)) }),
  };
  const choices = Object.entries(files).map(([type, file]) =>
    button(null, type.toUpperCase(), () => {
      menu.open = false;
      const stem = `${source.model} ${name()}`.replace(/[^\p{L}\p{N}._]+/gu, "-").replace(/^[-.]+|-$/g, "").slice(-120);
      save(`${stem}.${type}`, file());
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
