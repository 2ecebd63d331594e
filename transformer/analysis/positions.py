"""What the positional encoding looks like, and what the encoder loses without it."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from transformer.analysis.moved import Moved
from transformer.model.batch import pad
from transformer.model.network import Transformer
from transformer.model.positions import sinusoids
from transformer.trace.operations import Sinusoid
from transformer.trace.recorder import Editor, Edits, Recorder, Tape
from transformer.trace.trace import Trace

ROUNDING = 5e-4  # float32 adds the same numbers a little differently in another order


def encoding(length: int, width: int, base: float) -> Trace:
    """One step, "positions", whose cells can be explained."""
    tape = Tape()
    Recorder(tape)("positions", sinusoids(length, width, base)[None], Sinusoid(width, base))
    return Trace(tape.steps)


def similarity(code: Tensor) -> Tensor:
    """The cosine between the codes of every two positions."""
    unit = normalize(code, dim=-1)
    return unit @ unit.T


def turns(code: Tensor, pair: int, offset: int) -> Tensor:
    """The angle, from 0 to 2π, through which a sine and cosine pair turns between each position and `offset` later."""
    points = torch.complex(code[:, 2 * pair + 1], code[:, 2 * pair])
    return (points[offset:] / points[:-offset]).angle() % (2 * torch.pi)


@torch.no_grad()
def reordering(network: Transformer, source: Sequence[int], order: Sequence[int], edits: Edits) -> Moved:
    """Each token's encoder output, before and once the tokens stand in `order`, [token, feature]."""
    record = Recorder(Editor(edits))
    before = network.encode(pad([source]), record).vectors[0]
    after = network.encode(pad([[source[position] for position in order]]), record).vectors[0]
    return Moved(before[list(order)], after)
