// Fits the picture to the screen.
// @ts-check
/** @import { Flow } from "../../ui/browser/types" */
/** @import { Commands } from "./drawing.js" */
import { clamp } from "../../ui/browser/dom.js";
import { draw } from "./drawing.js";
import { downwards, sideways } from "./layout.js";
import { pen } from "./pen.js";

const NARROWEST_SIDEWAYS = 900;
const HEADER = 60; // Streamlit's
const ARITHMETIC = 78; // the height kept free for it under an opened box. It may cover the veiled ones.

/** The course explains the marks one by one, and on a phone shows only the part that it speaks of. @param {Flow} data */
export const isGuided = ({ page }) => page !== "flow";

/** @param {Flow} data @param {number} room @param {Commands} commands */
function drawnDownwards(data, room, commands) {
  const layout = downwards(data.picture, Math.min(room, 560));
  const drawing = draw(pen(true), isGuided(data) ? { ...layout, legend: null } : layout, data.picture, commands);
  if (!isGuided(data) || !drawing.clear) return drawing;
  const { start, end, box } = drawing.clear;
  const height = (box.kind === "output" && layout.legend ? layout.legend.y : end + 30) - (start - 30);
  drawing.element.setAttribute("viewBox", `0 ${start - 30} ${layout.width} ${height}`);
  drawing.element.style.cssText = `height: ${height}px; overflow: hidden`;
  return drawing;
}

/** It is laid out at a width that suits it, and then zoomed to fit. @param {Flow} data @param {HTMLElement} holder @param {Commands} commands */
function drawnSideways(data, holder, commands) {
  const [{ picture }, room] = [data, holder.clientWidth];
  const width = clamp(room, 1260, 1400);
  const scrolled = holder.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
  const isOpenAtFoot = picture.bands.at(-1)?.boxes.some(({ name }) => name === picture.opened);
  const below = innerHeight - Math.min(holder.getBoundingClientRect().top + scrolled, 300) - 6 - (isOpenAtFoot ? ARITHMETIC : 0);
  const layout = sideways(picture, width, (below * width) / room);
  const drawing = draw(pen(false), isGuided(data) ? { ...layout, legend: null } : layout, picture, commands);
  drawing.element.style.cssText = "width: 100%; height: auto";
  return drawing;
}

/** @param {Flow} data @param {HTMLElement} holder @param {Commands} commands */
export function drawnToFit(data, holder, commands) {
  return holder.clientWidth < NARROWEST_SIDEWAYS ? drawnDownwards(data, holder.clientWidth, commands) : drawnSideways(data, holder, commands);
}

/** @param {Element | null} shape @param {number} covered The height of what lies over the foot of the screen. */
export function bringIntoView(shape, covered) {
  const { top, bottom } = shape?.getBoundingClientRect() ?? new DOMRect();
  if (top < HEADER || bottom > innerHeight - covered) shape?.scrollIntoView({ block: "center" });
}
