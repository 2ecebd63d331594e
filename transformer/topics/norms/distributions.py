"""Each feature's values as dots: before, and after each norm."""

import pandas as pd

from transformer.analysis.table import numbers
from transformer.topics.norms.by_hand_math import Result
from transformer.topics.norms.sheets import COLOURS, TITLES
from transformer.topics.norms.sheets_math import Sentences
from transformer.ui import figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.protocol import Plotly


def distributions(context: PageContext, table: Sentences, found: dict[str, Result]) -> Block:
    say = context.say
    stages = {say("norms.before"): [each for row in numbers(table.rows) for each in row]} | {
        TITLES[kind]: result.outputs.flatten().tolist() for kind, result in found.items()
    }
    colours = [figures.COLOURS[3], *(COLOURS[kind] for kind in found)]
    features, step = list(range(table.shape[2])) * len(table.rows), 1.05 / len(stages)
    traces, axes = [], dict[str, Plotly]()
    for place, (title, values) in enumerate(stages.items()):
        number = str(place + 1) if place else ""
        marker = {"color": colours[place], "symbol": figures.MARKERS[place], "size": 8, "opacity": 0.75}
        own_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces.append({"x": features, "y": values, "mode": "markers", "name": title, "marker": marker} | own_axes)
        domain = [place * step, min((place + 1) * step - 0.05, 1)]
        x_axis = {"domain": domain, "anchor": f"y{number}", "dtick": 1, "zeroline": False}
        axes[f"xaxis{number}"] = x_axis | {"title": {"text": f"{say('browser.feature')}<br>{title}"}}
        axes[f"yaxis{number}"] = {"anchor": f"x{number}"}
    look = figures.layout(
        say("norms.distributions"), "", say("norms.value"), 280, showlegend=False, margin={"t": 34}, **axes
    )
    return figures.chart("distributions", traces, look, pd.DataFrame({say("browser.feature"): features} | stages))
