// The walkthrough's controls. They are built once and updated, so that a drag or an open list survives a rerun.
import { arrowMove, button, html, range } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

const PLAY_INTERVAL = { tour: 4000, steps: 1200 };

function chooser(label, onChoose) {
  const list = html("select", { "aria-label": label, onchange: () => onChoose(list.selectedIndex) });
  list.show = (options, chosen) => {
    if (list.shown !== options.join()) list.replaceChildren(...options.map((option) => html("option", {}, option)));
    list.shown = options.join();
    list.selectedIndex = chosen;
  };
  return list;
}

export function toolbar(send) {
  let state;
  let timer = null;
  function setPlaying(playing) {
    clearInterval(timer);
    const tick = () => (state.atEnd || !element.isConnected ? setPlaying(false) : send({ move: 1 }));
    timer = playing ? setInterval(tick, PLAY_INTERVAL[state.touring ? "tour" : "steps"]) : null;
    play.textContent = say(playing ? "pause" : "play");
    if (playing) tick();
  }
  const play = button("play", say("play"), () => setPlaying(timer === null));
  const scrubber = html("input", { type: "range", min: 0, "aria-label": say("scrubber"), oninput: () => send({ seek: scrubber.valueAsNumber }) });
  const steps = chooser(say("step"), (seek) => send({ seek }));
  const layer = chooser(say("layer"), (chosen) => send({ layer: chosen }));
  const head = chooser(say("head"), (chosen) => send({ head: chosen }));
  const notation = button("notation", "", () => send({ switch: "columns" }), { title: say("notation") });
  const code = button("code", say("code"), () => send({ switch: "code" }), { title: say("code_hint") });
  const tour = button("tour", "", () => send({ switch: "touring" }));
  const count = html("span", { class: "count" });
  steps.className = "steps";
  const element = html(
    "div", { class: "toolbar row" },
    button("previous", say("previous"), () => send({ move: -1 })),
    button("next", say("next"), () => send({ move: 1 }), { class: "primary" }),
    html("div", { class: "more row" }, play, scrubber, count, steps, code, tour),
    html("div", { class: "choices row" }, notation, layer, head),
  );

  const onKey = (event) => {
    if (!element.isConnected) return document.removeEventListener("keydown", onKey);
    const move = arrowMove(event, element);
    if (!move || state.guided) return;
    event.preventDefault(); // or a closed list would move too; an open one keeps its keys to itself
    send({ move });
  };
  document.addEventListener("keydown", onKey);

  function update(next, settled) {
    state = next;
    scrubber.max = state.route.length - 1;
    if (settled) scrubber.value = state.position;
    count.textContent = `${state.position + 1} / ${state.route.length}`;
    steps.show(state.route, state.position);
    layer.show(range(state.layers).map((number) => say("layer_number", { number })), state.layer);
    head.show(range(state.heads).map((number) => say("head_number", { number })), state.head);
    notation.textContent = say(state.columns ? "in_columns" : "in_rows");
    for (const [name, control] of Object.entries({ layer, head, notation })) control.classList.toggle("idle", !state.offers[name]);
    code.ariaPressed = String(state.code);
    tour.textContent = say(state.touring ? "all_steps" : "take_tour");
  }
  return { element, update };
}
