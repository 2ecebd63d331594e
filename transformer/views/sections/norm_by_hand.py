"""BatchNorm and LayerNorm on a table that the visitor edits."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from transformer.errors import InputError
from transformer.labs import table as tables
from transformer.labs.norm_by_hand import normalize
from transformer.labs.pasting import pasted
from transformer.trace.trace import Trace
from transformer.views import blocks, controls, figures, norms
from transformer.views.blocks import Block
from transformer.views.link import Link
from transformer.views.panel import Payload
from transformer.views.table_link import read_table, table_text
from transformer.views.visit import Visit

EPSILONS = (1e-8, 1e-5, 1e-3, 0.1, 1.0)
MOST_PROBLEMS_SHOWN = 4
USUAL = tables.PRESETS["plain"]


@dataclass
class Desk:
    table: tables.Table
    before: tables.Table | None  # the last readable table before this one
    norm: str
    cell: tuple[int, ...]
    whole: bool

    def replace_table(self, table: tables.Table) -> None:
        if not tables.problems(self.table):
            self.before = self.table
        self.table = table

    def act(self, action: Payload) -> None:
        match action:
            case {"row": row, "column": column, "text": text} if tables.holds(self.table, row, column):
                self.replace_table(tables.overlaid(self.table, [[text]], row, column))
            case {"row": row, "column": column, "block": block} if tables.holds(self.table, row, column):
                self.replace_table(pasted(self.table, block, row, column))
            case {"name": name, "index": [_, row, column]} if tables.holds(self.table, row, column):
                self.norm = next((norm for norm in norms.NAMES if name in norms.steps_of(norm)), self.norm)
                if name == "input" or name == norms.steps_of(self.norm)[-1]:
                    self.cell = (row, column)
            case {"rows": rows, "columns": columns} if min(rows, columns) > 0:
                self.replace_table(tables.resized(self.table, rows, columns))
            case {"switch": "whole"}:
                self.whole = not self.whole


def by_hand(visit: Visit) -> Iterator[Block]:
    say, place = visit.say, visit.place
    presets = [
        blocks.button(say(f"norms.preset_{name}"), {"table": table_text(table), "table_before": None})
        for name, table in tables.PRESETS.items()
    ]
    settings = [
        controls.slider(place, "eps", "ε", EPSILONS, 1e-5),
        controls.slider(place, "gamma", "γ", controls.tenths(-3, 3), 1.0),
        controls.slider(place, "beta", "β", controls.tenths(-3, 3), 0.0),
    ]
    yield blocks.row(
        blocks.popover("presets", say("norms.presets"), *presets, menu=True),
        blocks.popover("settings", "ε, γ, β", *(each.block for each in settings)),
        blocks.text(say("norms.by_hand_text")),
    )

    desk, refusals = read_desk(place), []
    for action in visit.actions_to("norms"):
        try:
            desk.act(action)
        except InputError as error:
            refusals.append(error)
    write_desk(desk, place)

    wrong = tables.problems(desk.table)
    problem = "\n".join(each.message(visit.language) for each in refusals + list(wrong.values())[:MOST_PROBLEMS_SHOWN])
    shown = blocks.view("norms", "norms", texts=desk.table, most=tables.MAX_SIDE, wrong=list(wrong), problem=problem)
    if wrong:
        yield shown | {"sides": []}
        return
    now, before = (
        normalize(tables.numbers(each), *(setting.value for setting in settings)) if each else None
        for each in (desk.table, desk.before)
    )
    assert now is not None
    yield shown | norms.by_hand(now, before, desk.norm, desk.cell, desk.whole, visit.language)
    yield distributions(visit, now)


def read_desk(link: Link) -> Desk:
    table, before = read_table(link, "table", USUAL), read_table(link, "table_before", USUAL)
    return Desk(
        table,
        before if "table_before" in link and not tables.problems(before) else None,
        link.choice("norm", list(norms.NAMES)),
        link.cell("cell", tables.shape(table)),
        link.flag("whole"),
    )


def write_desk(desk: Desk, link: Link) -> None:
    link.write(
        table=table_text(desk.table),
        norm=desk.norm,
        cell=desk.cell,
        table_before=desk.before and table_text(desk.before),
        whole=desk.whole or None,
    )


def distributions(visit: Visit, trace: Trace) -> Block:
    """Each feature's values as dots: before, and after each norm."""
    say = visit.say
    stages = {say("norms.before"): "input"} | {
        say("norms.after", norm=title): norms.steps_of(norm)[-1] for norm, title in norms.NAMES.items()
    }
    _, samples, width = trace["input"].shape
    features = list(range(width)) * samples
    numbers = {title: trace[name].flatten().tolist() for title, name in stages.items()}
    traces, axes = [], dict[str, Payload]()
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
