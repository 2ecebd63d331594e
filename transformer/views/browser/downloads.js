import { button, html, svg } from "./dom.js";
import { say } from "./words.js";

export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

// A token's label in a table. Led by its position, it is never read as a number, a date or a formula.
export const tableLabel = (position, label) => `[${position}] ${label}`;

function csvCell(cell) {
  if (typeof cell === "number" && Number.isFinite(cell)) return String(Number(cell.toPrecision(9)));
  const text = String(cell ?? "");
  return `"${(/^[=+\-@\t\r]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function csvFile(rows) {
  const text = rows.map((row) => row.map(csvCell).join(",")).join("\r\n");
  return new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }); // the mark tells Excel that it is UTF-8
}

// Dark on white whatever the theme, for slides and paper.
function onPaper(drawing) {
  const copy = drawing.cloneNode(true);
  copy.setAttribute("color", "#1f2430");
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  return new XMLSerializer().serializeToString(copy);
}

async function pngFile(markup) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const scale = Math.min(3, 8000 / Math.max(image.width, image.height));
  const canvas = html("canvas", { width: image.width * scale, height: image.height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// Wraps a picture with its download menu. `table` gives the CSV's rows, and `markup` the SVG's text.
export function downloadable(content, name, table, markup = () => onPaper(content)) {
  const files = {
    svg: async () => new Blob([await markup()], { type: "image/svg+xml" }),
    png: async () => pngFile(await markup()),
    csv: async () => csvFile(table()),
  };
  const choices = Object.entries(files).map(([type, file]) =>
    button(null, type.toUpperCase(), async () => {
      menu.open = false;
      save(`${name}.${type}`, await file());
    }),
  );
  const label = { title: say("download"), "aria-label": say("download") };
  const menu = html("details", { class: "download" }, html("summary", label, "↓"), html("div", {}, choices));
  return html("figure", {}, content, menu);
}
