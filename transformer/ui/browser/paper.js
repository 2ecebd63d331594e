// Turns a drawing into an SVG file that slide programs can read: dark on white, plain shapes, and nothing cut off.
// @ts-check
import { html, svg, textWidth } from "./dom.js";

export const INK = "#1f2430";
const FONT = "Arial, 'Noto Sans CJK SC', 'Microsoft YaHei', 'PingFang SC', sans-serif";
const MARGIN = 14;

/** With spaces for control characters and halves of surrogate pairs, which XML and spreadsheets refuse. @param {string} text */
export const legible = (text) => text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");

/** Lines no wider than `width`; past `most` of them it ends in an ellipsis.
 * @param {string} text @param {number} size @param {number} width @param {number} most */
export function wrapped(text, size, width, most) {
  const lines = [""];
  for (const [word] of text.matchAll(/[^\s\u2e80-\uffff]{1,50}\s*|[^]/gu)) {
    if (1.08 * textWidth(lines.at(-1) + word, size) > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.length > most ? [...lines.slice(0, most - 1), `${lines[most - 1]}…`] : lines;
}

/** Writes out every colour, which the page's styles and variables gave. @param {Element} element */
function settle(element) {
  const style = getComputedStyle(element);
  for (const paint of /** @type {const} */ (["fill", "stroke"])) {
    if (!element.hasAttribute(paint)) continue;
    const [red, green, blue, alpha = "1"] = style[paint].match(/[\d.]+/g) ?? [];
    element.setAttribute(paint, red && Number(alpha) ? `rgb(${red},${green},${blue})` : "none");
    if (Number(alpha) < 1) element.setAttribute(`${paint}-opacity`, String(Number(alpha) * Number(style[`${paint}Opacity`])));
  }
  const inline = element.getAttribute("style"); // Plotly's: LibreOffice misreads its dashes, and lacks its font
  if (inline) element.setAttribute("style", inline.replace(/font-family:[^;]*;|vector-effect:[^;]*;/g, "").replace(/stroke-dasharray:[^;]*/, (dashes) => dashes.replaceAll("px", "")));
  for (const name of ["class", "role", "tabindex", "pointer-events"]) element.removeAttribute(name);
}

/** The drawing's content as a group, since not every program follows an SVG inside another. @param {Element} drawing */
export function asGroup(drawing, attributes = {}) {
  return svg("g", { "font-size": 12, ...attributes }, [...drawing.childNodes]);
}

/**
 * @param {Element} drawing @param {string[]} credits Lines to put under it.
 * @param {number[]} [page] Its width and height, if it is not to fit the drawing.
 */
export function onPaper(drawing, credits, page) {
  const content = asGroup(drawing, { fill: INK });
  const sheet = svg("svg", { "font-family": FONT }, content);
  const desk = html("div", { class: "glass paper" }, sheet);
  document.body.append(desk);
  for (const unseen of sheet.querySelectorAll('[display="none"], title')) unseen.remove();
  const drawn = content.getBBox();
  const lines = credits.flatMap((line) => wrapped(line, 11, Math.max(drawn.width, 320), 2));
  content.append(...lines.map((line, at) => svg("text", { x: drawn.x, y: drawn.y + drawn.height + 20 + 14 * at, "font-size": 11, fill: "#555b68" }, line)));
  const box = content.getBBox();
  const [x, y, width, height] = page ? [0, 0, ...page] : [box.x - MARGIN, box.y - MARGIN, box.width + 2 * MARGIN, box.height + 2 * MARGIN].map(Math.round);
  content.setAttribute("transform", `translate(${-x} ${-y})`);
  for (const element of sheet.querySelectorAll("*")) settle(element);
  desk.remove();
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) sheet.setAttribute(name, value);
  sheet.prepend(svg("rect", { width, height, fill: "white" }));
  return legible(new XMLSerializer().serializeToString(sheet));
}
