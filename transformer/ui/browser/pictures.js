// Blocks that draw. A view is `(root, send) => (data, pending) => {…}`: built once, then drawn for each new `data`.
// @ts-check
/** @import { Action, App, Block, Drawn } from "./types" */
import { leadingOn } from "./arithmetic.js";
import { bars } from "./bars.js";
import { chart } from "./chart.js";
import { chips } from "./chips.js";
import { afterPaint, html } from "./dom.js";
import { panels } from "./panels.js";

/** @typedef {(root: HTMLElement, send: (action: Action) => void, app: App) => (data: any, pending: Action[]) => unknown} View */

/**
 * It is drawn again only when its data, its room or its unanswered actions change.
 * @param {View} view @param {boolean} [drawsAhead] It shows an action's effect without waiting for the server.
 * @returns {(app: App, first: Block) => Drawn}
 */
export const picture = (view, drawsAhead) => (app, { kind, key = "" }) => {
  const element = html("div", { "data-view": kind });
  /** @type {Block} */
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

/** @param {(data: any, width: number, app: App) => any} build @returns {View} */
export const redrawn = (build) => (root, _, app) => (data) => root.replaceChildren(html("div", {}, build(data, root.clientWidth, app)));

/** @type {View} */
function plot(root, _, app) {
  const figure = chart(app.plotly, (/** @type {any} */ point) => point.customdata && app.set(point.customdata));
  root.append(figure.element);
  return async ({ figure: { data, layout }, table, narrowest }) => {
    root.style.height = `${layout.height + (narrowest > root.clientWidth ? 16 : 0)}px`;
    await afterPaint(); // Plotly is slow, so the lighter views go first
    await figure.draw({ data, layout, table }, Math.max(root.clientWidth, narrowest));
  };
}

export const PICTURES = {
  chart: picture(plot),
  bars: picture(redrawn((data, width, app) => bars(data, Math.min(width, 640), data.pickable && app.set))),
  chips: picture(redrawn((data, _, app) => chips(data, (/** @type {number} */ at) => app.set({ [data.key]: String(at) })))),
  panels: picture(redrawn((data, width, app) => panels(data.panels, { width, height: data.height, onPick: (name, index) => app.set({ why: [name, ...index].join(",") }) }))),
  working: picture(redrawn((data, _, app) => leadingOn(data, app))),
};
