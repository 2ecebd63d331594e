"""Cuts measurements down to a table that is small enough to draw."""

from collections.abc import Sequence

from torch import Tensor

from transformer.own_code.findings import Table, Words

MOST_ROWS = 16


def table(
    caption: Words,
    values: Tensor,
    wrong: Tensor,
    row_axis: str,
    column_axis: str,
    rows: Sequence[object] | None = None,
    columns: Sequence[object] | None = None,
) -> Table:
    """Rows and columns are numbered, unless labels are given. The part that is kept holds the first wrong cell."""
    wrong = wrong.expand(values.shape)
    first = wrong.nonzero()[0].tolist() if wrong.any() else [0, 0]
    kept = [slice(start, start + MOST_ROWS) for start in (0 if at < MOST_ROWS else at - MOST_ROWS // 2 for at in first)]
    labels = [
        [label if isinstance(label, Words) else str(label) for label in list(given or range(size))[part]]
        for given, size, part in zip((rows, columns), values.shape, kept, strict=True)
    ]
    cells = [(row, column) for row, column in wrong[*kept].nonzero().tolist()]
    axes = Words(f"axis_{row_axis}"), Words(f"axis_{column_axis}")
    return Table(caption, values[*kept].double().tolist(), *axes, labels[0], labels[1], cells)


def worst(values: Tensor) -> list[int]:
    """The index of the largest cell."""
    return (values == values.max()).nonzero()[0].tolist()
