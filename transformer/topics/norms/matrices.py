"""The matrices of the BatchNorm and LayerNorm page."""

from collections.abc import Sequence

import torch

from transformer.catalogue import phrase
from transformer.trace.address import Address
from transformer.trace.trace import Trace
from transformer.ui.panel import Axis, Panel

NAMES = {"batch": "BatchNorm", "layer": "LayerNorm"}


def steps_of(norm: str) -> list[str]:
    return [Address(norm=norm, role=role).name for role in ("mean", "variance", "normalized", "output")]


def input_of(trace: Trace, norm: Address) -> str:
    return trace.name_of(trace.step(norm.beside("normalized").name).operation.tensors()[0])


def whole_batch(trace: Trace, place: Address, labels: Sequence[Sequence[str]], norm: str, language: str) -> list[Panel]:
    """Batch by position by feature: the sentences one under another, padding hatched, beside their statistics."""
    x = trace[input_of(trace, place)]
    _, length, features = x.shape
    padded = [[*each, *["<pad>"] * (length - len(each))] for each in labels]
    rows = Axis.of(
        phrase("norms.sentence_and_token", language),
        [f"{number} · {label}" for number, each in enumerate(padded) for label in each],
    )
    columns = Axis.counting(phrase("browser.feature", language), features)
    padding = torch.tensor([position >= len(each) for each in labels for position in range(length)])
    down = norm == "batch"
    statistics = torch.cat(
        [trace[place.beside(role).name] for role in ("mean", "variance")], dim=1 if down else 2
    ).flatten(0, 1)
    both = Axis.of("", ["μ", "σ²"])
    title = phrase("norms.input_of", language, norm=NAMES[norm])
    return [
        Panel(title, x.flatten(0, 1), rows, columns, flags={"masked": padding[:, None].expand(-1, features)}),
        Panel(
            phrase("norms.statistics", language), statistics, *((both, columns) if down else (rows, both)), below=down
        ),
    ]
