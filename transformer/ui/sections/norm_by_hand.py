"""BatchNorm and LayerNorm on a table that the visitor edits."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from transformer.labs import table as tables
from transformer.labs.norm_by_hand import normalize
from transformer.trace.recording import Recording
from transformer.ui import canvas, figures, words
from transformer.ui.visit import Visit
from transformer.ui.words import say
from transformer.views import norms
from transformer.views.panel import Payload

EPSILONS = (1e-8, 1e-5, 1e-3, 0.1, 1.0)
MOST_PROBLEMS_SHOWN = 4


@dataclass
class Desk:
    table: tables.Table = field(default_factory=lambda: tables.PRESETS["plain"])
    before: tables.Table | None = None  # the last readable table before this one
    norm: str = "batch"
    cell: tuple[int, int] = (0, 0)
    whole: bool = False

    def replace_table(self, table: tables.Table) -> None:
        if not tables.problems(self.table):
            self.before = self.table
        self.table = table

    def act(self, action: Payload) -> None:
        match action:
            case {"row": int(row), "column": int(column), "text": str(text)} if row < len(self.table) and column < len(
                self.table[0]
            ):
                edited = [list(cells) for cells in self.table]
                edited[row][column] = text
                self.replace_table(edited)
            case {"row": int(row), "column": int(column), "block": str(block)}:
                self.replace_table(tables.pasted(self.table, block, row, column))
            case {"name": str(name), "index": [_, int(row), int(column)]}:
                self.norm = name.split(".")[0] if name != "input" else self.norm
                if name.endswith(("input", "output")):
                    self.cell = (row, column)
            case {"switch": "whole"}:
                self.whole = not self.whole


def by_hand(visit: Visit) -> None:
    state = st.session_state
    desk: Desk = state.setdefault("desk", Desk())
    with st.container(gap=None), words.problems_shown():
        for action in canvas.actions("by-hand"):
            desk.act(action)
    settings = controls(desk)

    data: Payload = {"texts": desk.table, "wrong": []}
    if wrong := tables.problems(desk.table):
        messages = [problem.message(words.language()) for problem in list(wrong.values())[:MOST_PROBLEMS_SHOWN]]
        canvas.show("norms", "by-hand", data | {"wrong": list(wrong), "problem": "\n".join(messages)})
        return
    now = normalize(tables.numbers(desk.table), *settings)
    before = desk.before and normalize(tables.numbers(desk.before), *settings)
    canvas.show(
        "norms",
        "by-hand",
        data | norms.by_hand(now, before or None, desk.norm, desk.cell, desk.whole, words.language()),
    )
    distributions(now)


def controls(desk: Desk) -> tuple[float, float, float]:
    """Returns ε, γ and β."""
    state = st.session_state

    def use_preset() -> None:
        desk.table, desk.before = tables.PRESETS[state["preset"]], None

    def resize() -> None:
        desk.replace_table(tables.resized(desk.table, state["samples"], state["features"]))

    state["samples"], state["features"] = len(desk.table), len(desk.table[0])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.menu_button(
            say("norms.presets"),
            list(tables.PRESETS),
            key="preset",
            format_func=words.sayer("norms.preset_"),
            on_click=use_preset,
        )
        with st.popover(say("norms.settings")):
            for name in ("samples", "features"):
                st.number_input(say(f"norms.{name}"), 1, tables.MAX_SIDE, key=name, on_change=resize)
            eps = st.select_slider("ε", EPSILONS, 1e-5, key="eps", format_func="{:g}".format, persist_state="session")
            gamma = st.slider("γ", -3.0, 3.0, 1.0, 0.1, key="gamma", persist_state="session")
            beta = st.slider("β", -3.0, 3.0, 0.0, 0.1, key="beta", persist_state="session")
        words.explain("norms.by_hand_text")
    return eps, gamma, beta


def distributions(recording: Recording) -> None:
    """Each feature's values as dots: before, and after each norm."""
    stages = {say("norms.before"): "input"} | {
        say("norms.after", norm=title): f"{norm}.output" for norm, title in norms.NAMES.items()
    }
    figure = figures.blank(say("norms.distributions"), "", say("norms.value"), height=280)
    frames = []
    for place, (title, name) in enumerate(stages.items()):
        values = recording[name][0]
        features = list(range(values.shape[1])) * values.shape[0]
        number = str(place + 1) if place else ""
        marker = {
            "color": figures.COLOURS[(3, 1, 0)[place]],
            "symbol": figures.MARKERS[place],
            "size": 8,
            "opacity": 0.75,
        }
        figure.add_scatter(
            x=features,
            y=values.flatten().tolist(),
            mode="markers",
            name=title,
            marker=marker,
            xaxis=f"x{number}",
            yaxis=f"y{number}",
        )
        x_axis = {"domain": [place * 0.35, place * 0.35 + 0.3], "anchor": f"y{number}", "dtick": 1, "zeroline": False}
        figure.layout[f"xaxis{number}"] = x_axis | {"title": {"text": f"{say('browser.feature')} · {title}"}}
        figure.layout[f"yaxis{number}"] = {
            "anchor": f"x{number}",
            "title": {"text": "" if place else say("norms.value")},
        }
        frames.append(pd.Series(values.flatten().tolist(), name=title))
    figure.update_layout(showlegend=False, margin={"t": 34})
    canvas.chart(
        "distributions", figure, pd.concat([pd.Series(features, name=say("browser.feature")), *frames], axis=1)
    )
