// The architecture, bottom to top as in the paper. It is the walkthrough's table of contents.
// @ts-check
/** @import { DiagramBox, DiagramColumn, Send, Walkthrough } from "../../ui/browser/types" */
import { button, html, svg } from "../../ui/browser/dom.js";

/** @param {DiagramColumn} column @param {Send} send */
function column({ title, layer, boxes }, send) {
  const box = (/** @type {DiagramBox} */ { kind, label, steps }) => button(steps[0], label, () => send({ do: "jump", step: steps[0] }), { class: `box ${kind}` });
  const first = boxes.findIndex((each) => each.layered);
  const inside = boxes.filter((each) => each.layered);
  return html(
    "div", { class: "stack" },
    html("b", {}, title),
    boxes.slice(0, first).map(box),
    html("div", { class: "layer" }, inside.map(box), html("small", {}, layer)),
    boxes.slice(first + inside.length).map(box),
  );
}

/** From the top of the encoder into the decoder's cross-attention, or back. @param {HTMLElement} element @param {boolean} backward */
function drawMemoryArrow(element, backward) {
  const [from, to] = [".output", ".cross_attention"].map((box) => element.querySelector(box)?.getBoundingClientRect());
  if (!from || !to) return;
  const origin = element.getBoundingClientRect();
  const [x, y] = [to.left - origin.left, to.top + to.height / 2 - origin.top];
  const start = `M${from.right - origin.left} ${from.top + from.height / 2 - origin.top}`;
  const d = `${start}H${x - 12}V${y}H${x}${backward ? `${start}m5 -4l-5 4l5 4` : "m-5 -4l5 4l-5 4"}`;
  element.append(svg("svg", { class: "memory", "aria-hidden": true }, svg("path", { d })));
}

/** @param {HTMLElement} element @param {Walkthrough} data @param {Send} send */
export function drawDiagram(element, { diagram: columns, backward }, send) {
  const shape = columns.map(({ layer, boxes }) => [layer, boxes.map((box) => [box.label, box.steps[0]])]).join();
  if (element.dataset.shape !== shape) {
    element.dataset.shape = shape;
    element.replaceChildren(...columns.map((each) => column(each, send)));
    element.classList.toggle("backward", backward);
    drawMemoryArrow(element, backward);
  }
  const current = columns.flatMap((each) => each.boxes).find((box) => box.on);
  element.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element.querySelector(`[data-id="${current?.steps[0]}"]`)?.setAttribute("aria-current", "step");
}
