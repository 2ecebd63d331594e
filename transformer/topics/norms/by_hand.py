"""BatchNorm and LayerNorm on a table that the visitor edits."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from transformer.analysis import table as tables
from transformer.analysis.norms import normalize
from transformer.analysis.pasting import pasted
from transformer.errors import InputError
from transformer.topics.norms import matrices
from transformer.topics.norms.protocol import Norms, Resize
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.protocol import Action, EditCell, PasteCells, PickCell, Plotly, ToggleWhole
from transformer.ui.table_params import read_table, table_text
from transformer.ui.url_state import UrlState

EPSILONS = (1e-8, 1e-5, 1e-3, 0.1, 1.0)
MOST_PROBLEMS_SHOWN = 4
USUAL = tables.PRESETS["plain"]


@dataclass
class NormInputs:
    table: tables.Table
    before: tables.Table | None  # the last readable table before this one
    norm: str
    cell: tuple[int, ...]
    whole: bool

    def replace_table(self, table: tables.Table) -> None:
        if not tables.problems(self.table):
            self.before = self.table
        self.table = table

    def act(self, action: Action) -> None:
        match action:
            case EditCell(row, column, text) if tables.holds(self.table, row, column):
                self.replace_table(tables.overlaid(self.table, [[text]], row, column))
            case PasteCells(row, column, block) if tables.holds(self.table, row, column):
                self.replace_table(pasted(self.table, block, row, column))
            case PickCell(name, [_, row, column]) if tables.holds(self.table, row, column):
                self.norm = next((norm for norm in matrices.NAMES if name in matrices.steps_of(norm)), self.norm)
                if name == "input" or name == matrices.steps_of(self.norm)[-1]:
                    self.cell = (row, column)
            case Resize(rows, columns) if min(rows, columns) > 0:
                self.replace_table(tables.resized(self.table, rows, columns))
            case ToggleWhole():
                self.whole = not self.whole


def by_hand(context: PageContext) -> Iterator[Block]:
    say, params = context.say, context.params
    presets = [
        blocks.button(say(f"norms.preset_{name}"), {"table": table_text(table), "table_before": None})
        for name, table in tables.PRESETS.items()
    ]
    settings = [
        controls.slider(params, "eps", "ε", EPSILONS, 1e-5),
        controls.slider(params, "gamma", "γ", controls.tenths(-3, 3), 1.0),
        controls.slider(params, "beta", "β", controls.tenths(-3, 3), 0.0),
    ]
    yield blocks.row(
        blocks.popover("presets", say("norms.presets"), *presets, menu=True),
        blocks.popover("settings", "ε, γ, β", *(each.block for each in settings)),
        blocks.text(say("norms.by_hand_text")),
    )

    inputs, refusals = read_inputs(params), []
    for action in context.actions_to("norms"):
        try:
            inputs.act(action)
        except InputError as error:
            refusals.append(error)
    write_inputs(inputs, params)

    wrong = tables.problems(inputs.table)
    problem = "\n".join(
        each.message(context.language) for each in refusals + list(wrong.values())[:MOST_PROBLEMS_SHOWN]
    )
    shown = Norms("norms", inputs.table, tables.MAX_SIDE, list(wrong), problem, inputs.whole)
    if wrong:
        yield shown
        return
    now, before = (
        normalize(tables.numbers(each), *(setting.value for setting in settings)) if each else None
        for each in (inputs.table, inputs.before)
    )
    assert now is not None
    shown.sides, shown.arithmetic, shown.notes = matrices.by_hand(
        now, before, inputs.norm, inputs.cell, inputs.whole, context.language
    )
    yield shown
    yield distributions(context, now)


def read_inputs(params: UrlState) -> NormInputs:
    table, before = read_table(params, "table", USUAL), read_table(params, "table_before", USUAL)
    return NormInputs(
        table,
        before if "table_before" in params and not tables.problems(before) else None,
        params.choice("norm", list(matrices.NAMES)),
        params.cell("cell", tables.shape(table)),
        params.flag("whole"),
    )


def write_inputs(inputs: NormInputs, params: UrlState) -> None:
    params.write(
        table=table_text(inputs.table),
        norm=inputs.norm,
        cell=inputs.cell,
        table_before=inputs.before and table_text(inputs.before),
        whole=inputs.whole or None,
    )


def distributions(context: PageContext, trace: Trace) -> Block:
    """Each feature's values as dots: before, and after each norm."""
    say = context.say
    stages = {say("norms.before"): "input"} | {
        say("norms.after", norm=title): matrices.steps_of(norm)[-1] for norm, title in matrices.NAMES.items()
    }
    _, samples, width = trace["input"].shape
    features = list(range(width)) * samples
    numbers = {title: trace[name].flatten().tolist() for title, name in stages.items()}
    traces, axes = [], dict[str, Plotly]()
    for place, (title, values) in enumerate(numbers.items()):
        number = str(place + 1) if place else ""
        marker = {
            "color": figures.COLOURS[(3, 1, 0)[place]],
            "symbol": figures.MARKERS[place],
            "size": 8,
            "opacity": 0.75,
        }
        own_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces.append({"x": features, "y": values, "mode": "markers", "name": title, "marker": marker} | own_axes)
        x_axis = {"domain": [place * 0.35, place * 0.35 + 0.3], "anchor": f"y{number}", "dtick": 1, "zeroline": False}
        axes[f"xaxis{number}"] = x_axis | {"title": {"text": f"{say('browser.feature')} · {title}"}}
        axes[f"yaxis{number}"] = {"anchor": f"x{number}"}
    look = figures.layout(
        say("norms.distributions"), "", say("norms.value"), 280, showlegend=False, margin={"t": 34}, **axes
    )
    return figures.chart("distributions", traces, look, pd.DataFrame({say("browser.feature"): features} | numbers))
