"""The positional encoding: what it is, how it is added, and what is lost without it."""

import pandas as pd
import streamlit as st

from transformer.labs import positions as lab
from transformer.labs import what_if
from transformer.trace.recording import Recording
from transformer.ui import canvas, figures, shell, words
from transformer.ui.page import first_stack, see_in_walkthrough
from transformer.ui.visit import Visit
from transformer.ui.words import say
from transformer.views.digits import Writer, number
from transformer.views.panel import Axis, Panel
from transformer.views.scene import step_scene
from transformer.views.sheet import WINDOW, Sheet

BASES = (10, 100, 1000, 10_000, 100_000)
CHASE = "猫追狗"


def adjustable_encoding() -> Recording:
    with st.container(horizontal=True, gap="medium"):
        return lab.encoding(
            st.slider(say("positions.length"), 4, 128, 40, key="code_length", persist_state="session"),
            st.slider(say("positions.width"), 2, 128, 32, 2, key="code_width", persist_state="session"),
            st.select_slider(say("positions.base"), BASES, 10_000, key="code_base", persist_state="session"),
        )


def clicked_cell(key: str, shape: tuple[int, ...], default: tuple[int, ...]) -> tuple[int, ...]:
    for action in canvas.actions(key):
        if len(action.get("index", ())) == len(shape):
            st.session_state[f"{key}-cell"] = action["index"]
    return tuple(
        min(entry, size - 1) for entry, size in zip(st.session_state.get(f"{key}-cell", default), shape, strict=True)
    )


def link_to_positions(visit: Visit) -> None:
    stack = first_stack(visit)
    steps = (f"{stack}.positions", f"{stack}.0.self_attention.position_bias", f"{stack}.0.self_attention.q_rotated")
    if visit.model.config.positions != "sinusoidal":
        words.notice("positions.other_scheme", model=visit.model_name)
    see_in_walkthrough(next(step for step in steps if step in visit.trace))


def code(visit: Visit) -> None:
    recording = adjustable_encoding()
    values = recording["positions"]
    _, length, width = values.shape
    cell = clicked_cell("code", values.shape, (0, 3, 4))
    left, right = st.columns(2, gap="medium")
    with left:
        axes = Axis.counting(say("positions.position"), length, 1), Axis.counting(say("browser.feature"), width, 2)
        panel = Panel("PE", values[0], *axes, name="positions", index=cell, result=True, limit=1)
        line = Writer(words.language()).line(
            f"PE[{cell[1]}, {cell[2]}]", recording.explain("positions", cell).expression
        )
        canvas.panels("code", [panel], 250, pickable=True, arithmetic=[line])
    with right:
        features = dict.fromkeys([cell[2], 0, width // 4 * 2, width - 1])
        waves = pd.DataFrame({f"{say('browser.feature')} {each}": values[0, :, each].tolist() for each in features})
        figures.curves(
            "waves",
            say("positions.waves"),
            waves.rename_axis(say("positions.position")),
            "PE",
            markers=False,
            height=350,
        )
    words.explain("positions.code_text")
    link_to_positions(visit)


def added(visit: Visit) -> None:
    stack, trace = first_stack(visit), visit.trace
    if f"{stack}.positions" in trace:
        name = f"{stack}.input"
        cell = clicked_cell("added", trace[name].shape, (0, 1, 0))
        scene = step_scene(
            Sheet(trace, visit.model.vocabulary, name, cell, words.language()), columns=False, whole=False
        )
        canvas.show(
            "panels",
            "added",
            {"panels": scene["panels"], "arithmetic": scene["arithmetic"], "height": 260, "pickable": True},
        )
        words.explain("positions.added_text")
    link_to_positions(visit)


def distance(visit: Visit) -> None:
    values = adjustable_encoding()["positions"][0]
    length, width = values.shape
    left, middle, right = st.columns([5, 5, 3], gap="medium")
    with left:
        axis = Axis.counting(say("positions.position"), length)
        canvas.panels(
            "similarity", [Panel(say("positions.similarity"), lab.similarity(values), axis, axis, limit=1)], 300
        )
    with right:
        pair = min(
            st.number_input(say("positions.pair"), 0, 63, 2, key="code_pair", persist_state="session"), width // 2 - 1
        )
        offset = min(
            st.number_input(say("positions.offset"), 1, 32, 2, key="code_offset", persist_state="session"), length - 1
        )
        turns = lab.turns(values, pair, offset)
        words.explain("positions.turn_text", pair=pair, offset=offset, low=turns.min().item(), high=turns.max().item())
    with middle:
        shown = range(0, min(length, 6 * offset + 1), offset)
        points = pd.DataFrame(
            {say("positions.position"): shown, "cos": values[shown, 2 * pair + 1], "sin": values[shown, 2 * pair]}
        )
        figure = figures.blank(
            say("positions.rotation"), f"cos: PE[pos, {2 * pair + 1}]", f"sin: PE[pos, {2 * pair}]", 370
        )
        figure.add_shape(type="circle", x0=-1, y0=-1, x1=1, y1=1, line={"color": "#888", "dash": "dot"})
        for position, x, y in points.itertuples(index=False):
            text, colour = ["", str(position)], figures.COLOURS[0]
            figure.add_scatter(
                x=[0, x],
                y=[0, y],
                text=text,
                mode="lines+markers+text",
                textposition="top center",
                line={"color": colour},
                name=text[1],
            )
        span = {"range": [-1.2, 1.2], "constrain": "domain"}
        figure.update_layout(showlegend=False, margin={"t": 30}, xaxis=span, yaxis=span | {"scaleanchor": "x"})
        canvas.chart("rotation", figure, points)
    words.explain("positions.distance_text")
    link_to_positions(visit)


def order(visit: Visit) -> None:
    trace, network = visit.trace, visit.model.network
    source = trace.transcript.source
    if not source:
        words.notice("positions.needs_encoder", model=visit.model_name)
        return
    in_words = [
        position
        for position, label in enumerate(source.labels)
        if not source.control[position] and any(map(str.isalnum, label))
    ] or [0]
    first = canvas.token_picker("swap-first", say("positions.swap"), source.labels, in_words[0])
    second = canvas.token_picker("swap-second", say("positions.swap_with"), source.labels, in_words[-1])
    swapped = [{first: second, second: first}.get(position, position) for position in range(len(source))]

    runs = {"off": what_if.without(trace, ["positions"]), "on": {}}
    changes = {name: lab.reordering(network, source.ids, swapped, edits) for name, edits in runs.items()}
    largest = {name: change.abs().max().item() for name, change in changes.items()}
    tokens = Axis.of(say("positions.new_order"), [source.labels[position] for position in swapped])
    width = changes["on"].shape[1]
    features = Axis(say("browser.feature"), list(range(min(width, WINDOW))), width)
    limit = max(0.01, *largest.values())
    panels = [
        Panel(say(f"positions.change_{name}"), change[:, :WINDOW], tokens, features, limit=limit)
        for name, change in changes.items()
    ]
    canvas.panels("reordered", panels, 220)
    if source.ids[first] == source.ids[second]:
        words.notice("positions.same_tokens")
    else:
        words.notice("positions.order_text", off=number(largest["off"]), on=number(largest["on"]))
    if st.button(say("positions.try_chase")):
        for key in ("swap-first-position", "swap-second-position"):
            st.session_state.pop(key, None)
        shell.use_sentence(CHASE)
        st.rerun()
    see_in_walkthrough("encoder.input")
