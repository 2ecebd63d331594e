"""Plotly figures. Series differ in dash and marker as well as in colour."""

from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from transformer.ui import canvas

COLOURS = ("#704ce6", "#d95f02", "#2676cd", "#888888")
DASHES = ("solid", "dash", "dot", "dashdot")
MARKERS = ("circle", "square", "diamond", "triangle-up")


def literal(text: str) -> str:
    """Plotly reads its own subset of HTML in every label."""
    return escape(text, quote=False)


def blank(title: str, x: str, y: str, height: int = 320) -> go.Figure:
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "title": {
                "text": f"<b>{literal(title)}</b>",
                "x": 0,
                "y": 1,
                "yanchor": "top",
                "pad": {"t": 4},
                "font": {"size": 15},
            },
            "margin": {"l": 10, "r": 20, "t": 70, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x}},
            "yaxis": {"title": {"text": y}},
        }
    )


def curves(
    key: str,
    title: str,
    numbers: pd.DataFrame,
    y: str,
    colours: Sequence[int] = (0, 1, 2, 3),
    markers: bool = True,
    **layout: Any,
) -> None:
    """A line for each column, against the index, whose name titles the x axis."""
    figure = blank(title, str(numbers.index.name), y)
    for place, name in enumerate(numbers.columns):
        figure.add_scatter(
            x=numbers.index.tolist(),
            y=numbers[name].tolist(),
            name=name,
            mode="lines+markers" if markers else "lines",
            line={"color": COLOURS[colours[place]], "dash": DASHES[place]},
            marker={"symbol": MARKERS[place], "size": 6},
        )
    canvas.chart(key, figure.update_layout(showlegend=True, **layout), numbers.reset_index())
