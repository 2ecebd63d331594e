// An animation of when each output can be computed: one row for each kind of layer, one tick for each wait.
// @ts-check
/** @import { Schedule } from "../../ui/browser/types" */
import { button, html } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

const TICK = 600;

/** @type {import("../../ui/browser/pictures.js").View<Schedule>} */
export function schedule(root) {
  let timer = 0;
  return ({ labels, rows }) => {
    const last = Math.max(...rows.flatMap((row) => row.ticks));
    const clock = html("b");
    const lanes = rows.map((row) => labels.map((label, at) => html("span", { "data-tick": row.ticks[at] }, label, html("small", {}, String(row.ticks[at])))));
    const show = (/** @type {number} */ tick) => {
      clock.textContent = say("tick", { tick, last });
      for (const token of lanes.flat()) token.className = token.dataset.tick <= tick ? "done" : "";
    };
    const play = () => {
      clearInterval(timer);
      let tick = 0;
      show(tick);
      timer = setInterval(() => (tick >= last || !root.isConnected ? clearInterval(timer) : show(++tick)), Math.min(TICK, 9000 / last));
    };
    root.replaceChildren(html(
      "div", { class: "schedule" },
      html("div", { class: "row" }, button("replay", say("replay"), play), clock),
      rows.map((row, at) => html("div", { class: "row lane" }, html("b", {}, row.name), lanes[at])),
    ));
    clearInterval(timer);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) show(last);
    else play();
  };
}
