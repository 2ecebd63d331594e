"""The model's own norms, on numbers that a person gives."""

import math

import torch
from torch import Tensor, nn

from transformer.model.norms import BatchNorm, LayerNorm
from transformer.model.variants.rms_norm import RMSNorm
from transformer.trace.address import Address
from transformer.trace.operations import Given
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace

NORMS = {"batch": BatchNorm, "layer": LayerNorm, "rms": RMSNorm}
SURE_DIGITS = 15  # of a float64


@torch.no_grad()
def new_norm(kind: str, features: int, eps: float = 1e-5, gamma: float = 1, beta: float = 0) -> nn.Module:
    """With the same γ and β for every feature. RMSNorm has no β."""
    norm: nn.Module = NORMS[kind](features, eps).double()
    for name, parameter in norm.named_parameters():
        parameter.fill_(gamma if name == "gamma" else beta)
    return norm


@torch.no_grad()
def recorded(norms: dict[str, nn.Module], x: Tensor, real: Tensor) -> Trace:
    """Records "input", and each norm's steps under its name. `x` is [sentence, token, feature]."""
    decimals = SURE_DIGITS - math.ceil(math.log10(max(x.abs().max().item() or 1, 1e-200)))

    def as_on_paper(mean: Tensor) -> Tensor:
        """In binary, the mean of 0.1, 0.1 and 0.1 is not 0.1, and the norm would show that difference."""
        return mean.apply_(lambda number: round(number, decimals))

    tape = Tape({Address(norm=name, role="mean").name: as_on_paper for name in norms})
    record = Recorder(tape)
    x = record("input", x, Given(x))
    for name, norm in norms.items():
        norm(x, real, record.within(norm=name))
    return Trace(tape.steps, nn.ModuleDict(norms))


def normalize(table: list[list[float]], eps: float = 1e-5, gamma: float = 1, beta: float = 0) -> Trace:
    """BatchNorm and LayerNorm on samples by features. Each sample plays one token: [1, sample, feature]."""
    x = torch.tensor([table], dtype=torch.float64)
    norms = {kind: new_norm(kind, x.shape[-1], eps, gamma, beta) for kind in ("batch", "layer")}
    return recorded(norms, x, torch.ones(x.shape[:2], dtype=torch.bool))
