"""Plotly figures, as the plain data that plotly.js takes. Series differ in dash and marker as well as in colour."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd

from transformer.ui.blocks import Block
from transformer.ui.protocol import Chart, Figure, Plotly

COLOURS = ("#704ce6", "#d95f02", "#2676cd", "#888888")
DASHES = ("solid", "dash", "dot", "dashdot")
MARKERS = ("circle", "square", "diamond", "triangle-up")


def literal(text: str) -> str:
    """Plotly reads its own subset of HTML in every label."""
    return escape(text, quote=False)


def layout(title: str, x: str, y: str, height: int = 320, **more: Any) -> Plotly:
    """What `more` gives for an axis or the margin is added to the usual."""
    heading = {"x": 0, "y": 1, "yanchor": "top", "pad": {"t": 4}, "font": {"size": 15}}
    usual = {
        "title": heading | {"text": f"<b>{literal(title)}</b>"},
        "margin": {"l": 10, "r": 20, "t": 70, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x}},
        "yaxis": {"title": {"text": y}},
    }
    return {"height": height} | more | {name: part | more.get(name, {}) for name, part in usual.items()}


def chart(key: str, traces: Sequence[Plotly], look: Plotly, numbers: pd.DataFrame, narrowest: int = 0) -> Block:
    """`numbers` is what its CSV download holds. With less room than `narrowest` pixels, it scrolls."""
    table = [list(map(str, numbers.columns)), *json.loads(numbers.to_json(orient="values"))]
    return Chart(key, Figure(traces, look), table, narrowest)


def curves(
    key: str,
    title: str,
    numbers: pd.DataFrame,
    y: str,
    colours: Sequence[int] = (0, 1, 2, 3),
    markers: bool = True,
    tag: str = "",
    **more: Any,
) -> Block:
    """A line for each column, against the index, whose name titles the x axis. With a `tag`, a point can be picked."""
    traces = [
        {
            "x": numbers.index.tolist(),
            "y": json.loads(numbers[name].to_json(orient="records")),  # NaN becomes null: a gap
            "name": name,
            "mode": "lines+markers" if markers else "lines",
            "line": {"color": COLOURS[colours[place]], "dash": DASHES[place]},
            "marker": {"symbol": MARKERS[place], "size": 6},
            "customdata": [{"why": f"{tag},{row},{place}"} for row in range(len(numbers))] if tag else None,
        }
        for place, name in enumerate(numbers.columns)
    ]
    return chart(
        key, traces, layout(title, str(numbers.index.name), y, **{"showlegend": True} | more), numbers.reset_index()
    )
