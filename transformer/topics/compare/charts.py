"""The page's Plotly figures. Each model keeps one colour, dash and marker."""

import re
from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from transformer.catalogue import phrase
from transformer.ui.figures import COLOURS, DASHES, MARKERS, layout, literal

CONFIG = {"displayModeBar": False}  # it would cover the titles
_MARGIN = {"t": 66, "r": 10}


def _line(place: int, name: str, **points: object) -> go.Scatter:
    line, marker = {"color": COLOURS[place], "dash": DASHES[place]}, {"symbol": MARKERS[place], "size": 7}
    return go.Scatter(name=literal(name), mode="lines+markers", line=line, marker=marker, **points)


def movement(names: Sequence[str], moved: Sequence[dict[int, float]], language: str) -> go.Figure:
    """`moved` has each model's shares by batch size."""
    lines = [
        _line(place, name, x=list(map(str, shares)), y=list(shares.values()), yhoverformat=".1%")
        for place, (name, shares) in enumerate(zip(names, moved, strict=True))
    ]
    top = max(0.01, *(share for shares in moved for share in shares.values()))  # rounding must look like 0
    title, x, y = (phrase(f"compare.movement_{part}", language) for part in ("title", "x", "y"))
    axes = {"xaxis": {"type": "category"}, "yaxis": {"tickformat": ".1~%", "range": [-0.06 * top, 1.1 * top]}}
    return go.Figure(lines, layout(title, x, y, 240, margin=_MARGIN, hovermode="x unified", **axes))


def statistics(names: Sequence[str], tables: Sequence[pd.DataFrame], language: str) -> list[go.Figure]:
    """One for each statistic that either model's norms compute."""
    return [_statistic(names, tables, each, language) for each in pd.concat(tables)["statistic"].unique()]


def _statistic(names: Sequence[str], tables: Sequence[pd.DataFrame], statistic: str, language: str) -> go.Figure:
    """The medians of one statistic, norm by norm, with a bar over the middle 90% of its values."""
    lines, norms = [], list[str]()
    for place, (name, table) in enumerate(zip(names, tables, strict=True)):
        rows = table[table["statistic"] == statistic]
        norms += rows["norm"].tolist()
        bars = {"array": rows["high"] - rows["median"], "arrayminus": rows["median"] - rows["low"], "thickness": 1}
        lines.append(_line(place, name, x=rows["norm"], y=rows["median"], error_y=bars, yhoverformat=".3g"))
    norms = sorted(dict.fromkeys(norms), key=_depth)
    firsts = {_layer(norm, language): norm for norm in reversed(norms)}  # a tick at the first norm of each layer
    ticks = {"tickvals": list(firsts.values()), "ticktext": list(firsts), "categoryarray": norms, "showgrid": True}
    scale = {"type": "linear" if statistic == "mean" else "log", "minorloglabels": "complete"}
    title, x = phrase(f"compare.{statistic}_title", language), phrase("compare.norms_x", language)
    usual = layout(title, x, "", margin=_MARGIN, showlegend=True, xaxis=ticks | {"type": "category"}, yaxis=scale)
    apart = {"scattermode": "group", "scattergap": 0.5}  # or one model's bars would hide the other's
    return go.Figure(lines, usual | apart)


def _depth(norm: str) -> tuple[bool, float]:
    """Two models may have different numbers of layers. A stack's final norm belongs to no layer."""
    layer = re.search(r"\d+", norm)
    return norm.startswith("decoder"), int(layer[0]) if layer else float("inf")


def _layer(norm: str, language: str) -> str:
    is_decoder, layer = _depth(norm)
    stack = phrase("compare.decoder" if is_decoder else "compare.encoder", language)
    return f"{stack}<br>{layer if layer < float('inf') else phrase('compare.final_norm', language)}"
