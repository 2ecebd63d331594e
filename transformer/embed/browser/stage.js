// Draws a response. Its top and its body have an element each, because a page's script may stand between them.
// @ts-check
/** @import { App, Block, Response } from "../../ui/browser/types" */
import { blockList } from "../../ui/browser/blocks.js";
import { hideTip, html } from "../../ui/browser/dom.js";
import { markTheme } from "../../ui/browser/theme.js";

/** @param {App} app @param {() => void} onResize */
function part(app, onResize) {
  const content = html("div", { class: "group" });
  const element = html("div", { class: app.isWholePage ? "glass" : "glass embedded" }, content);
  let [look, width] = ["", 0];
  let drawBlocks = blockList(content, app);
  const lookNow = () => `${element.lang} ${getComputedStyle(element).color}`;
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== width) onResize();
  }).observe(element);

  return {
    element,
    isStale: () => element.isConnected && look !== lookNow(),
    /** @param {Block[]} blocks @param {string} language */
    draw(blocks, language) {
      const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
      if (element.lang !== language) element.lang = language; // even the same value has every style worked out again
      markTheme(element);
      width = element.clientWidth;
      // Some views hold words and colours from when they were built, so a new language or theme starts them afresh.
      if (element.isConnected && look !== (look = lookNow())) {
        content.replaceChildren();
        drawBlocks = blockList(content, app);
      }
      const drawn = drawBlocks(blocks);
      if (focused && !element.contains(document.activeElement)) {
        element.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
      }
      return drawn;
    },
  };
}

/** @param {App} app @param {() => void} redraw */
export function stage(app, redraw) {
  const [top, body] = [part(app, redraw), part(app, redraw)];
  /** @type {string | null} The page whose script gave the body its place. */
  let bodysPage = null;
  let onPlaced = () => {};
  const isBodyPlaced = (/** @type {Response} */ { page }) => !app.isWholePage || (page === bodysPage && body.element.isConnected);

  return {
    top: top.element,
    body: body.element,
    isBodyPlaced,
    /** @param {Response} response @returns {Promise<void>} */
    untilBodyPlaced: (response) => new Promise((resolve) => (isBodyPlaced(response) ? resolve() : (onPlaced = resolve))),
    isStale: () => top.isStale() || body.isStale(),
    /** @param {HTMLElement} parent @param {string} page */
    placeBody(parent, page) {
      if (body.element.parentElement === parent && page === bodysPage) return;
      bodysPage = page;
      parent.append(body.element);
      redraw();
      onPlaced();
    },
    /** @param {Response} response @param {Block[]} notes */
    draw(response, notes) {
      hideTip();
      const topDrawn = top.draw([response.top, ...notes], response.params.lang);
      body.element.dataset.below = top.element.offsetHeight + (app.isWholePage ? 60 : 0); // under Streamlit's header
      return Promise.all([topDrawn, body.draw(response.body && isBodyPlaced(response) ? [response.body] : [], response.params.lang)]);
    },
  };
}
