"""The table and each norm's result, as stacks of sheets. norms.js draws them."""

from transformer.topics.norms.by_hand_math import Result
from transformer.topics.norms.matrices import NAMES
from transformer.topics.norms.protocol import Norms, NormSide
from transformer.topics.norms.sheets_math import Sentences
from transformer.ui import figures

TITLES = NAMES | {"rms": "RMSNorm"}
COLOURS = {"batch": figures.COLOURS[1], "layer": figures.COLOURS[0], "rms": figures.COLOURS[2]}
MOVED = 1e-9

Cell = tuple[int, int]


def sheets(
    table: Sentences, found: dict[str, Result], before: dict[str, Result], cell: Cell, problems: list[str]
) -> Norms:
    sides = [side(result, before.get(kind)) for kind, result in found.items()]
    return Norms("norms", table.rows, table.lengths, list(table.problems()), "\n".join(problems), cell, sides)


def side(result: Result, before: Result | None) -> NormSide:
    return NormSide(
        norm=result.kind,
        title=TITLES[result.kind],
        colour=COLOURS[result.kind],
        span=result.span,
        counts_padding=result.counts_padding,
        is_running=bool(result.running),
        symbols=["mean(x²)"] if result.kind == "rms" else ["μ", "σ²"],
        statistics=result.statistics.tolist(),
        outputs=result.outputs.tolist(),
        moved=None if before is None else ((result.outputs - before.outputs).abs() > MOVED).nonzero().tolist(),
    )
