"""A watched norm: its input, its statistics and the result, with the arithmetic of a clicked number."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np
import torch
from torch import Tensor

from transformer.export.watched import notes
from transformer.export.watched.labels import Labels, sides_of
from transformer.own_code.records import Norm
from transformer.trace.arithmetic import Constant, Expression, apply, total
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Blocks
from transformer.ui.cell_explanation import Line, pickable
from transformer.ui.context import PageContext
from transformer.ui.panel import Panel
from transformer.ui.protocol import Axis

MOST_ROWS = 256  # at a time
MOST_COLUMNS = 4096
MOST_TERMS = 50_000  # of a sum that is worked out


def chosen_norm(context: PageContext, records: Sequence[Norm]) -> tuple[Norm, range, Blocks]:
    """The norm, the rows of it that are shown, and the controls that choose them."""
    say, params = context.say, context.params
    names = {
        at: f"{at} · {each.name or say('watched.whole_module')} · {say(f'watched.{each.kind}')}"
        for at, each in enumerate(records)
    }
    at, which = controls.select(params, "norm", say("watched.norm"), names, bare=True, clears=["why", "row"])
    count = prod(records[at].input.shape[axis] for axis in _row_axes(records[at]))
    first, from_row = controls.number(params, "row", say("watched.first_row"), 0, count - 1, clears=["why"])
    return records[at], range(count)[first : first + MOST_ROWS], [which, from_row if count > MOST_ROWS else None]


def norm_view(context: PageContext, norm: Norm, shown: range, labels: Labels) -> Blocks:
    say, down = context.say, norm.kind == "batch"
    yield blocks.text(
        say(
            "watched.stored" if norm.running else f"watched.{norm.kind}_spans",
            count=prod(norm.input.shape[axis] for axis in norm.axes),
            axes=", ".join(map(str, norm.axes)),
            shape=list(norm.input.shape),
        )
    )

    x, mean, variance, normalized = (
        _as_table(norm, each) for each in (norm.input, norm.mean, norm.variance, norm.normalized)
    )
    part, names = (slice(shown.start, shown.stop), slice(MOST_COLUMNS)), _row_labels(norm, labels, shown)
    rows = replace(Axis.of(say("watched.position"), names), total=len(x))
    columns = replace(Axis.counting(say("browser.feature"), min(x.shape[1], MOST_COLUMNS)), total=x.shape[1])
    statistics = {"m²": variance} if norm.kind == "rms" else {"μ": mean, "σ²": variance}
    title, symbols = ", ".join(statistics), Axis.of("", list(statistics))
    if down:
        beside = Panel(
            title, torch.stack([each[part][0] for each in statistics.values()]), symbols, columns, below=True
        )
    else:
        beside = Panel(title, torch.stack([each[part][:, 0] for each in statistics.values()], 1), rows, symbols)
    panels = [
        pickable(context, "input", Panel(say("watched.input"), x[part], rows, columns)),
        pickable(context, "statistic", beside),
        pickable(context, "normalized", Panel(say("watched.normalized"), normalized[part], rows, columns)),
    ]
    yield blocks.panels("watched_norm", [*panels[:2], "→", panels[2]], height=420 if down else 360)

    picked = next((each for each in panels if each.result), None)
    if picked is None:
        yield cell_explanation.working(context, [])
    else:
        (row, column), last = picked.index, len(statistics)  # the lines end at the number that was clicked
        if picked.name == "statistic":
            last, row, column = (row, 0, column) if down else (column, row, 0)
        cell = shown[row], column
        subjects = [f"{symbol}[{column if down else names[row]}]" for symbol in statistics] + [
            f"X̂[{names[row]}, {column}]"
        ]
        worked = _arithmetic(
            norm, x[:, column] if down else x[cell[0]], *(each[cell].item() for each in (x, mean, variance))
        )
        lines = list(map(Line, subjects, worked[-len(subjects) :]))[: last + 1]
        yield cell_explanation.working(context, lines)
        yield notes.own_value(
            context, lines[-1].expression.value, [*statistics.values(), normalized][last][cell].item()
        )
    yield notes.place(context, norm)


def _row_axes(norm: Norm) -> list[int]:
    """As on the page of norms, a BatchNorm's statistic spans a column, and any other norm's a row."""
    return [axis for axis in range(norm.input.ndim) if (axis in norm.axes) == (norm.kind == "batch")]


def _as_table(norm: Norm, tensor: Tensor) -> Tensor:
    rows = _row_axes(norm)
    moved = tensor.expand(norm.input.shape).movedim(rows, list(range(len(rows))))
    return moved.reshape(prod(moved.shape[: len(rows)]), -1)


def _row_labels(norm: Norm, labels: Labels, rows: range) -> list[str]:
    """The example and its token, if exactly one of two axes fits the tokens. Otherwise, the row's index."""
    shape, side = [norm.input.shape[axis] for axis in _row_axes(norm)] or [1], sides_of(norm.name)[0]
    indices = [tuple(map(int, np.unravel_index(row, shape))) for row in rows]
    if len(shape) != 2 or shape[0] == shape[1] or len(batch := [size for size in shape if size in labels.batches]) != 1:
        return [" · ".join(map(str, index)) for index in indices]
    axis = shape.index(batch[0])
    names = {example: labels.of(shape[1 - axis], side, example).labels for example in {each[axis] for each in indices}}
    return [f"{each[axis]} · " * (batch[0] > 1) + names[each[axis]][each[1 - axis]] for each in indices]


def _arithmetic(norm: Norm, group: Tensor, x: float, mean: float, variance: float) -> list[Expression]:
    """Of the mean, the variance, and one normalized number."""

    def centred(value: float) -> Expression:
        return Constant(value) if norm.kind == "rms" else Constant(value) - mean

    statistics: list[Expression] = [Constant(mean), Constant(variance)]
    with np.errstate(all="ignore"):
        if not norm.running and len(group) <= MOST_TERMS:
            count = Constant(len(group)) - norm.correction if norm.correction else len(group)
            statistics[1] = total(centred(each) ** 2 for each in group.tolist()) / count
            statistics[0] = total(map(Constant, group.tolist())) / len(group)
        root = (
            apply("sqrt", Constant(variance) + norm.eps) if norm.eps_under_root else apply("sqrt", variance) + norm.eps
        )
        return [*statistics, centred(x) / root]
