"""The model's own BatchNorm and LayerNorm on a table of samples by features."""

import math

import torch
from torch import Tensor

from transformer.model.norms import BatchNorm, LayerNorm
from transformer.trace.address import Address
from transformer.trace.operations import Given
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace

NORMS = {"batch": BatchNorm, "layer": LayerNorm}
SURE_DIGITS = 15  # of a float64


@torch.no_grad()
def normalize(table: list[list[float]], eps: float = 1e-5, gamma: float = 1, beta: float = 0) -> Trace:
    """Records "input", and "batch.…" and "layer.…" steps. Each sample plays one token: [1, sample, feature]."""
    largest = max(abs(number) for row in table for number in row) or 1
    decimals = SURE_DIGITS - math.ceil(math.log10(max(largest, 1e-200)))

    def as_on_paper(mean: Tensor) -> Tensor:
        """In binary, the mean of 0.1, 0.1 and 0.1 is not 0.1, and the norm would show that difference."""
        return mean.apply_(lambda number: round(number, decimals))

    tape = Tape({Address(norm=name, role="mean").name: as_on_paper for name in NORMS})
    record = Recorder(tape)
    x = torch.tensor([table], dtype=torch.float64)
    x = record("input", x, Given(x))
    norms = torch.nn.ModuleDict({name: kind(x.shape[-1], eps) for name, kind in NORMS.items()}).double()
    for name, norm in norms.items():
        norm.get_parameter("gamma").fill_(gamma)
        norm.get_parameter("beta").fill_(beta)
        norm(x, torch.ones(x.shape[:2], dtype=torch.bool), record.within(norm=name))
    return Trace(tape.steps, norms)
