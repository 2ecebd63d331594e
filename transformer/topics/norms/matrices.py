"""The matrices of the BatchNorm and LayerNorm page."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from transformer.catalogue import phrase
from transformer.topics.norms.protocol import NormSide
from transformer.trace.address import Address
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.digits import Writer
from transformer.ui.panel import Axis, Panel, payloads
from transformer.ui.protocol import WrittenLine

NAMES = {"batch": "BatchNorm", "layer": "LayerNorm"}
MOVED = 1e-9


def steps_of(norm: str) -> list[str]:
    return [Address(norm=norm, role=role).name for role in ("mean", "variance", "normalized", "output")]


def by_hand(
    now: Trace, before: Trace | None, chosen: str, cell: tuple[int, ...], whole: bool, language: str
) -> tuple[list[NormSide], list[WrittenLine], list[str]]:
    """Both norms' results, the arithmetic of one cell of the `chosen` norm, and notes on the table."""
    _, samples, features = now["input"].shape
    rows = Axis.counting(phrase("browser.sample", language), samples, 1)
    columns = Axis.counting(phrase("browser.feature", language), features, 2)
    index = (0, min(cell[0], samples - 1), min(cell[1], features - 1))
    limit = max(now[f"{norm}.output"].abs().max().item() for norm in NAMES) or 1

    sides = []
    for norm, title in NAMES.items():
        name, down = f"{norm}.output", norm == "batch"
        flags = {}
        if before is not None and before[name].shape == now[name].shape:
            flags["marked"] = (now[name] - before[name])[0].abs() > MOVED
        result = Panel(
            "Y", now[name][0], rows, columns, name=name, index=index, result=norm == chosen, limit=limit,
            groups="columns" if down else "rows", flags=flags,
        )  # fmt: skip
        statistics = torch.cat([now[f"{norm}.mean"][0], now[f"{norm}.variance"][0]], dim=0 if down else 1)
        both = Axis.of("", ["μ", "σ²"])
        axes = (both, columns) if down else (rows, both)
        groups = Panel(
            phrase("norms.statistics", language), statistics, *axes, "digits", name=name, index=index, below=down
        )
        text = phrase(f"norms.{norm}_groups", language)
        if flags:
            text += phrase("norms.moved", language, count=int(flags["marked"].sum()))
        sides.append(NormSide(norm, title, text, payloads([result, groups])))

    lines = []
    for name in steps_of(chosen):
        address = now.address(name)
        own = tuple(min(i, size - 1) for i, size in zip(index, now[name].shape, strict=True))
        subject = f"{NAMES[chosen]} Y[{index[1]}, {index[2]}]" if address.role == "output" else naming.symbol(address)
        lines.append(Writer(now, language, whole).line(subject, now.explain(name, own).expression))
    return sides, lines, _notes(now["input"][0], language)


def _notes(x: Tensor, language: str) -> list[str]:
    flat_rows, flat_columns = ((x.amax(dim) == x.amin(dim)).nonzero().flatten().tolist() for dim in (1, 0))
    notes = []
    if len(x) == 1:
        notes.append(phrase("norms.batch_of_one", language))
    elif flat_columns:
        notes.append(phrase("norms.constant_column", language, number=flat_columns[0]))
    if flat_rows:
        notes.append(phrase("norms.constant_row", language, number=flat_rows[0]))
    return notes


def whole_batch(
    recorded: Mapping[str, Tensor], labels: Sequence[Sequence[str]], norm: str, language: str
) -> list[Panel]:
    """Batch by position by feature: the sentences one under another, padding hatched, beside their statistics."""
    x = recorded["input"]
    _, length, features = x.shape
    padded = [[*each, *["<pad>"] * (length - len(each))] for each in labels]
    rows = Axis.of(
        phrase("norms.sentence_and_token", language),
        [f"{number} · {label}" for number, each in enumerate(padded) for label in each],
    )
    columns = Axis.counting(phrase("browser.feature", language), features)
    padding = torch.tensor([position >= len(each) for each in labels for position in range(length)])
    down = norm == "batch"
    statistics = torch.cat([recorded["mean"], recorded["variance"]], dim=1 if down else 2).flatten(0, 1)
    both = Axis.of("", ["μ", "σ²"])
    title = phrase("norms.input_of", language, norm=NAMES[norm])
    return [
        Panel(title, x.flatten(0, 1), rows, columns, flags={"masked": padding[:, None].expand(-1, features)}),
        Panel(
            phrase("norms.statistics", language), statistics, *((both, columns) if down else (rows, both)), below=down
        ),
    ]
