// Makes one box stand out, by laying a veil over the rest of the picture.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Pen } from "./pen.js" */
/** @import { Layout } from "./layout.js" */
import { svg } from "../../ui/browser/dom.js";

/** What stays clear, along and across the lanes. An Add takes in the path that leads to it. @param {Layout} layout @param {Picture} picture */
export function clearing({ bands }, { spotlight }) {
  for (const { boxes, boxTop, boxBottom } of bands) {
    const found = boxes.find(({ box }) => box.name === spotlight);
    if (!found) continue;
    const bypassed = found.box.kind === "residual" && boxes.find(({ box }) => box.sublayer === found.box.sublayer);
    return { box: found.box, start: bypassed ? bypassed.start - 13 : found.start - 1, end: found.end + 1, top: boxTop - 1, bottom: boxBottom + (bypassed ? 18 : 1) };
  }
  return null;
}

/** @param {Pen} pen @param {Layout} layout @param {NonNullable<ReturnType<typeof clearing>>} clear */
export function veil(pen, { width, height }, { start, end, top, bottom }) {
  const d = `M0 0H${width}V${height}H0z${pen.outline(start, top, end - start, bottom - top)}`;
  return svg("path", { class: "veil", d, fill: "var(--page)", "fill-rule": "evenodd", "fill-opacity": 0.58, "pointer-events": "none" });
}
