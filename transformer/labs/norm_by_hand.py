"""The model's own BatchNorm and LayerNorm on a table of samples by features."""

import torch

from transformer.model.norms import BatchNorm, LayerNorm
from transformer.trace.operations import Given
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace

NORMS = {"batch": BatchNorm, "layer": LayerNorm}


@torch.no_grad()
def normalize(table: list[list[float]], eps: float = 1e-5, gamma: float = 1, beta: float = 0) -> Trace:
    """Records "input", and "batch.…" and "layer.…" steps. Each sample plays one token: [1, sample, feature]."""
    tape = Tape()
    record = Recorder(tape)
    x = torch.tensor([table], dtype=torch.float64)
    x = record("input", x, Given(x))
    norms = torch.nn.ModuleDict({name: kind(x.shape[-1], eps) for name, kind in NORMS.items()}).double()
    for name, norm in norms.items():
        norm.get_parameter("gamma").fill_(gamma)
        norm.get_parameter("beta").fill_(beta)
        norm(x, torch.ones(x.shape[:2], dtype=torch.bool), record.within(norm=name))
    return Trace(tape.steps, norms)
