// The walkthrough's controls. They are built once and updated, so that a drag or an open list survives a rerun.
// @ts-check
/** @import { Send, Walkthrough } from "../../ui/browser/types" */
import { arrowMove, button, html, range } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

const PLAY_INTERVAL = { tour: 4000, steps: 1200 };

/** @param {string} label @param {(place: number) => void} onChoose */
function chooser(label, onChoose) {
  const list = html("select", { "aria-label": label, onchange: () => onChoose(list.selectedIndex) });
  list.show = (/** @type {string[]} */ options, /** @type {number} */ chosen) => {
    if (list.shown !== options.join()) list.replaceChildren(...options.map((option) => html("option", {}, option)));
    list.shown = options.join();
    list.selectedIndex = chosen;
  };
  return list;
}

/** @param {Send} send */
export function toolbar(send) {
  /** @type {Walkthrough} */
  let state;
  let timer = 0;
  /** @param {boolean} playing */
  function setPlaying(playing) {
    clearInterval(timer);
    const tick = () => (state.at_end || !element.isConnected ? setPlaying(false) : send({ do: "move", by: 1 }));
    timer = playing ? setInterval(tick, PLAY_INTERVAL[state.touring ? "tour" : "steps"]) : 0;
    play.textContent = say(playing ? "pause" : "play");
    if (playing) tick();
  }
  const play = button("play", say("play"), () => setPlaying(!timer));
  const scrubber = html("input", { type: "range", min: 0, "aria-label": say("scrubber"), oninput: () => send({ do: "seek", position: scrubber.valueAsNumber }) });
  const steps = chooser(say("step"), (position) => send({ do: "seek", position }));
  const layer = chooser(say("layer"), (chosen) => send({ do: "choose_head", layer: chosen }));
  const head = chooser(say("head"), (chosen) => send({ do: "choose_head", head: chosen }));
  const notation = button("notation", "", () => send({ do: "toggle", setting: "columns" }), { title: say("notation") });
  const code = button("code", say("code"), () => send({ do: "toggle", setting: "code" }), { title: say("code_hint") });
  const tour = button("tour", "", () => send({ do: "toggle", setting: "touring" }));
  const count = html("span", { class: "count" });
  steps.className = "steps";
  const element = html(
    "div", { class: "toolbar row" },
    button("previous", say("previous"), () => send({ do: "move", by: -1 })),
    button("next", say("next"), () => send({ do: "move", by: 1 }), { class: "primary" }),
    html("div", { class: "more row" }, play, scrubber, count, steps, code, tour),
    html("div", { class: "choices row" }, notation, layer, head),
  );

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!element.isConnected) return document.removeEventListener("keydown", onKey);
    const move = arrowMove(event, element);
    if (!move || state.guided) return;
    event.preventDefault(); // or a closed list would move too; an open one keeps its keys to itself
    send({ do: "move", by: move });
  };
  document.addEventListener("keydown", onKey);

  /** @param {Walkthrough} next @param {boolean} settled */
  function update(next, settled) {
    state = next;
    scrubber.max = state.route.length - 1;
    if (settled) scrubber.value = state.position;
    count.textContent = `${state.position + 1} / ${state.route.length}`;
    steps.show(state.route, state.position);
    layer.show(range(state.layers).map((number) => say("layer_number", { number })), state.layer);
    head.show(range(state.heads).map((number) => say("head_number", { number })), state.head);
    notation.textContent = say(state.columns ? "in_columns" : "in_rows");
    const { offers } = state;
    for (const [control, isOffered] of [[layer, offers.layer], [head, offers.head], [notation, offers.notation]]) control.classList.toggle("idle", !isOffered);
    code.ariaPressed = String(state.code);
    tour.textContent = say(state.touring ? "all_steps" : "take_tour");
  }
  return { element, update };
}
