"""BatchNorm and LayerNorm on a table that the visitor edits."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from transformer.catalogue import phrase
from transformer.errors import InputError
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
            case {"rows": int(rows), "columns": int(columns)} if min(rows, columns) > 0:
                self.replace_table(tables.resized(self.table, rows, columns))
            case {"switch": "whole"}:
                self.whole = not self.whole


def by_hand(visit: Visit) -> None:
    desk: Desk = st.session_state.setdefault("desk", Desk())

    def use_preset() -> None:
        desk.table, desk.before = tables.PRESETS[st.session_state["preset"]], None

    with st.container(horizontal=True, vertical_alignment="center"):
        presets = words.sayer("norms.preset_")
        st.menu_button(
            say("norms.presets"), list(tables.PRESETS), key="preset", format_func=presets, on_click=use_preset
        )
        with st.popover("ε, γ, β"):
            eps = st.select_slider("ε", EPSILONS, 1e-5, key="eps", format_func="{:g}".format, persist_state="session")
            gamma = st.slider("γ", -3.0, 3.0, 1.0, 0.1, key="gamma", persist_state="session")
            beta = st.slider("β", -3.0, 3.0, 0.0, 0.1, key="beta", persist_state="session")
        words.explain("norms.by_hand_text")
    canvas.live("norms", partial(respond, desk, (eps, gamma, beta), words.language()))


def respond(desk: Desk, settings: tuple[float, float, float], language: str, actions: list[Payload]) -> Payload:
    refusals = []
    for action in actions:
        try:
            desk.act(action)
        except InputError as error:
            refusals.append(error.message(language))
    wrong = tables.problems(desk.table)
    messages = [problem.message(language) for problem in list(wrong.values())[:MOST_PROBLEMS_SHOWN]]
    data: Payload = {"texts": desk.table, "most": tables.MAX_SIDE, "wrong": list(wrong), "link": {}}
    data["problem"] = "\n".join(refusals + messages)
    if wrong:
        return data | {"sides": []}
    now = normalize(tables.numbers(desk.table), *settings)
    before = None if desk.before is None else normalize(tables.numbers(desk.before), *settings)
    data["distributions"] = distributions(now, language)
    return data | norms.by_hand(now, before, desk.norm, desk.cell, desk.whole, language)


def distributions(recording: Recording, language: str) -> Payload:
    """Each feature's values as dots: before, and after each norm."""

    def say(key: str, **values: object) -> str:
        return phrase(key, language, **values)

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
    return canvas.chart_data(figure, pd.concat([pd.Series(features, name=say("browser.feature")), *frames], axis=1))
