"""The live race. It trains in a background thread, and this section looks in on it once a second."""

import pandas as pd
import streamlit as st

from transformer.labs import race as lab
from transformer.ui import figures, words
from transformer.ui.words import say
from transformer.views.norms import NAMES

BATCH_SIZES = (1, 2, 4, 8, 16, 32, lab.MAX_BATCH)
LEARNING_RATES = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)
SECONDS_BETWEEN_LOOKS = 1


def race_section() -> None:
    race: lab.Race | None = st.session_state.get("race")
    watching = race is not None and race.running
    st.fragment(watch, run_every=SECONDS_BETWEEN_LOOKS if watching else None)(watching)


def watch(watching: bool) -> None:
    race: lab.Race | None = st.session_state.get("race")
    running = race is not None and race.running
    if running != watching:
        st.rerun()  # only a full run starts or stops the looking
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        settings = lab.Settings(
            st.select_slider(
                say("norms.batch_size"), BATCH_SIZES, 32, key="race_batch", disabled=running, persist_state="session"
            ),
            st.select_slider(
                say("norms.learning_rate"),
                LEARNING_RATES,
                0.003,
                key="race_rate",
                disabled=running,
                persist_state="session",
            ),
            st.number_input(
                say("shell.seed"), 0, 9999, key="race_seed", disabled=running, width=140, persist_state="session"
            ),
        )
        starting = st.button(say("norms.start"), type="primary", disabled=running)
        if st.button(say("norms.stop"), disabled=not running) and race is not None:
            race.stopping.set()
    if starting:
        with words.problems_shown():
            fresh = lab.Race(settings)
            fresh.start()
            st.session_state["race"] = fresh
            st.rerun()
    if race is None or not race.points:
        words.aside("norms.race_hint")
    else:
        standings(race, running)


def standings(race: lab.Race, running: bool) -> None:
    points = pd.DataFrame(list(race.points)).set_index("step").rename_axis(say("norms.step"))
    by_norm = {NAMES[norm]: points[points["norm"] == norm] for norm in ("layer", "batch")}
    steps = {"range": [0, race.steps + lab.STEPS_PER_POINT]}
    left, right = st.columns(2)
    with left:
        losses = pd.DataFrame({name: own["loss"] for name, own in by_norm.items()})
        figures.curves("race-loss", say("norms.training_loss"), losses, say("norms.loss"), xaxis=steps)
    with right:
        accuracies = {
            say(f"norms.{mode}_mode", norm=name): 100 * own[f"{mode}_accuracy"]
            for name, own in by_norm.items()
            for mode in ("inference", "training")
        }
        figures.curves(
            "race-accuracy",
            say("norms.accuracy"),
            pd.DataFrame(accuracies),
            "%",
            (0, 0, 1, 1),
            xaxis=steps,
            yaxis={"range": [0, 103]},
        )
    if not running:
        layer, batch = race.points[-2:]
        result = say(
            "norms.race_result",
            steps=layer.step,
            size=race.settings.batch_size,
            layer=layer.inference_accuracy,
            batch=batch.inference_accuracy,
        )
        words.text(f"{result} {say(f'norms.verdict_{race.verdict()}')}", "notice")
