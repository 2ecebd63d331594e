// One step of the walkthrough as a 16:9 slide: its title, formula, matrices and arithmetic.
// @ts-check
/** @import { Walkthrough } from "../../ui/browser/types" */
import { barsDrawing } from "../../ui/browser/bars.js";
import { svg, textWidth, typeset } from "../../ui/browser/dom.js";
import { creditLine } from "../../ui/browser/downloads.js";
import { arranged, linkedMatrices } from "../../ui/browser/panels.js";
import { asGroup, onPaper, wrapped } from "../../ui/browser/paper.js";

const [WIDTH, HEIGHT, MARGIN, GAP] = [1280, 720, 44, 14];
const ROOM = WIDTH - 2 * MARGIN;

/** @param {string[]} lines @param {number} y @param {number} size */
const paragraph = (lines, y, size, more = {}) => lines.map((line, at) => svg("text", { x: MARGIN, y: y + 1.35 * size * at, "font-size": size, ...more }, line));

/** The matrices side by side, shrunk or enlarged to fill their room. @param {Walkthrough} data @param {number} top @param {number} height */
function working({ scene, pencil }, top, height) {
  const stacks = linkedMatrices(arranged(scene.panels, { width: 1100 - (scene.candidates ? 300 : 0), height: 260, keepDigits: pencil }));
  const columns = stacks.map((stack) => (typeof stack === "string" ? stack : stack.map((each) => each.forPaper())));
  if (scene.candidates) columns.push([barsDrawing(scene.candidates, 280)]);
  let [x, tallest] = [0, 0];
  const parts = columns.map((column) => {
    const left = x;
    if (typeof column === "string") {
      x += textWidth(column, 17) + 2 * GAP;
      return svg("text", { x: left, y: 80, "font-size": 17 }, column);
    }
    let y = 0;
    x += Math.max(...column.map((each) => Number(each.getAttribute("width")))) + GAP;
    return column.map((each) => {
      const placed = asGroup(each, { transform: `translate(${left} ${y})` });
      tallest = Math.max(tallest, (y += Number(each.getAttribute("height"))));
      return placed;
    });
  });
  const scale = Math.min(ROOM / x, height / tallest, 1.6);
  return svg("g", { transform: `translate(${(WIDTH - scale * x) / 2} ${top}) scale(${scale})` }, parts);
}

/** @param {Walkthrough} data */
export function slide(data) {
  const { title, text, formula, arithmetic } = data.scene;
  const lesson = wrapped(text, 18, ROOM, 2);
  const sums = arithmetic.flatMap(({ subject, pieces, value }) => {
    const digits = pieces.map((each) => (typeof each === "string" ? each : each.token ? `${each.text}〔${each.token}〕` : each.text)).join("");
    const lines = wrapped([subject, digits].filter(Boolean).join(" = "), 18, ROOM - 110, 3);
    return [...lines.slice(0, -1), `${lines.at(-1)} = ${value}`];
  });
  const formulaAt = 104 + 24 * lesson.length + 14;
  const [top, sumsAt] = [formulaAt + (formula.length ? 22 : -10), HEIGHT - 34 - 24 * sums.length];
  const symbols = formula.map(([part, role]) => svg("tspan", { fill: role && `var(--${role})` || null }, typeset(part.replaceAll(" ", "\u00a0"), true)));
  const content = svg(
    "svg", {},
    paragraph([title], 64, 30, { "font-weight": 700 }), paragraph(lesson, 100, 18),
    svg("text", { x: MARGIN, y: formulaAt, "font-size": 26, "font-family": "Georgia, serif" }, symbols),
    working(data, top, sumsAt - top - 30), paragraph(sums, sumsAt, 18),
    paragraph(wrapped(`${data.whereabouts} · ${creditLine()}`, 12, ROOM, 1), HEIGHT - 20, 12, { fill: "#555b68" }),
  );
  return onPaper(content, [], [WIDTH, HEIGHT]);
}
