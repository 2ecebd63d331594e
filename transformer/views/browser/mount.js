// Puts a view into an element, and keeps it up to date.
//
// A view is `(root, send) => (data, pending) => {…}`: built once, then drawn for each new `data`.
// Each action is numbered and resent until the server's `answered` covers it, so none is lost when reruns merge.
import { arithmetic } from "./arithmetic.js";
import { attention } from "./attention.js";
import { bars } from "./bars.js";
import { chart } from "./chart.js";
import { chips } from "./chips.js";
import { afterPaint, hideTip, html } from "./dom.js";
import { askServer } from "./live.js";
import { norms } from "./norms.js";
import { panels } from "./panels.js";
import { schedule } from "./schedule.js";
import { walkthrough } from "./walkthrough.js";
import { speak } from "./words.js";

const redrawn = (draw) => (root, send) => (data) => root.replaceChildren(html("div", {}, draw(data, root.clientWidth, send)));

const VIEWS = {
  walkthrough, attention, norms, schedule,
  bars: redrawn((data, width, send) => bars(data, Math.min(width, 640), data.pickable && ((picked) => send({ picked })))),
  chips: redrawn((data, _, send) => chips(data, (picked) => send({ picked }))),
  panels: redrawn((data, width, send) => [
    panels(data.panels, { width, height: data.height, onPick: data.pickable && ((name, index) => send({ name, index })) }),
    data.arithmetic && arithmetic(data.arithmetic, data.whole, send),
  ]),
  chart(root) {
    const plot = chart("chart");
    root.append(plot.element);
    return async ({ figure, table }) => {
      await afterPaint(); // Plotly is slow, so the lighter views go first
      await plot.draw({ ...figure, table: () => table }, root.clientWidth);
    };
  },
};
const DRAWS_AHEAD = new Set(["attention"]); // these show an action's effect without waiting for the server

const mounted = new WeakMap();
let lastAction = 0;

function create(parent, { view, language }) {
  const root = html("div", { class: "glass", "data-view": view, lang: language });
  const state = { root, language, pending: [], width: null };
  const draw = VIEWS[view](root, (action) => {
    lastAction = Math.max(lastAction + 1, Date.now());
    state.pending.push({ ...action, id: lastAction });
    root.setAttribute("aria-busy", "true");
    if (state.data.token) askServer(state, (data) => receive(state, data));
    else state.deliver([...state.pending]);
    if (DRAWS_AHEAD.has(view)) state.draw();
  });
  state.draw = async () => {
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.id;
    state.width = root.clientWidth;
    if (!state.width) return; // hidden for now
    root.setAttribute("aria-busy", "true");
    const drawing = draw(state.data, state.pending);
    state.latest = drawing;
    if (focused) root.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    await drawing;
    if (state.latest === drawing) root.setAttribute("aria-busy", state.pending.length > 0);
  };
  new ResizeObserver(() => root.isConnected && root.clientWidth !== state.width && state.draw()).observe(root);
  mounted.get(parent)?.root.remove();
  parent.append(root);
  mounted.set(parent, state);
  return state;
}

function receive(state, data) {
  const overtaken = data.token && data.token === state.data?.token && data.revision < state.data.revision;
  if (!overtaken) state.data = data;
  state.pending = state.pending.filter((action) => !(action.id <= state.data.answered));
  hideTip();
  state.draw();
}

export function mount(parent, data, deliver) {
  speak(data.language);
  const known = mounted.get(parent);
  const state = known?.language === data.language && known.root.isConnected ? known : create(parent, data);
  const colour = getComputedStyle(state.root).color;
  const isNews = state.given !== data || state.colour !== colour; // or else our own action came back round
  Object.assign(state, { deliver, given: data, colour });
  if (isNews) receive(state, data);
}
