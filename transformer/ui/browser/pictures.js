// Blocks that draw. A view is `(root, send) => (data, pending) => {…}`: built once, then drawn for each new `data`.
// @ts-check
/** @import { Action, App, Bars, Chart, Chips, Drawer, Panels, Send, Working } from "./types" */
import { leadingOn } from "./arithmetic.js";
import { bars } from "./bars.js";
import { chart } from "./chart.js";
import { chips } from "./chips.js";
import { afterPaint, html } from "./dom.js";
import { panels } from "./panels.js";

/** @template B @typedef {(root: HTMLElement, send: Send, app: App) => (data: B, pending: Action[]) => unknown} View */

/**
 * It is drawn again only when its data, its room or its unanswered actions change.
 * @template {{ kind: string, key: string }} B
 * @param {View<B>} view @param {boolean} [drawsAhead] It shows an action's effect without waiting for the server.
 * @returns {Drawer<B>}
 */
export const picture = (view, drawsAhead) => (app, { kind, key }) => {
  const element = html("div", { "data-view": kind });
  /** @type {B} */
  let data;
  let [shown, acted] = ["", false];
  /** @type {unknown} */
  let drawn;
  const draw = view(element, (action) => {
    app.act({ ...action, to: key });
    acted = true;
    if (drawsAhead) drawn = inPlace(data, app.pending(key));
  }, app);
  /** While it is empty the page would shrink, and lose how far it is scrolled. @type {typeof draw} */
  const inPlace = (block, pending) => {
    element.style.minHeight = `${element.offsetHeight}px`;
    const result = draw(block, pending);
    element.style.minHeight = "";
    return result;
  };
  return {
    element,
    update(block) {
      const pending = app.pending(key);
      const wanted = `${element.clientWidth} ${JSON.stringify(block)}`;
      if (element.clientWidth && (wanted !== shown || acted)) {
        [data, shown, acted] = [block, wanted, pending.length > 0];
        drawn = inPlace(block, pending);
      }
      return drawn;
    },
  };
};

/** @template B @param {(data: B, width: number, app: App) => unknown} build @returns {View<B>} */
export const redrawn = (build) => (root, _, app) => (data) => root.replaceChildren(html("div", {}, build(data, root.clientWidth, app)));

/** @type {View<Chart>} */
function plot(root, _, app) {
  const figure = chart(app.plotly, (point) => point.customdata && app.set(point.customdata));
  root.append(figure.element);
  return async ({ figure: { data, layout }, table, narrowest }) => {
    root.style.height = `${layout.height + (narrowest > root.clientWidth ? 16 : 0)}px`;
    await afterPaint(); // Plotly is slow, so the lighter views go first
    await figure.draw({ data, layout, table }, Math.max(root.clientWidth, narrowest));
  };
}

export const PICTURES = {
  chart: picture(plot),
  bars: picture(redrawn((/** @type {Bars} */ data, width, app) => bars(data, Math.min(width, 640), data.bars.some((bar) => bar.sets) ? (bar) => app.set(bar.sets ?? {}) : undefined))),
  chips: picture(redrawn((/** @type {Chips} */ data, _, app) => chips(data, (at) => app.set({ [data.key]: String(at) })))),
  panels: picture(redrawn((/** @type {Panels} */ data, width, app) => panels(data.panels, { width, height: data.height, onPick: (name, index) => app.set({ why: [name, ...index].join(",") }) }))),
  working: picture(redrawn((/** @type {Working} */ data, _, app) => leadingOn(data, app))),
};
