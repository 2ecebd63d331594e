"""Integrated Gradients (Sundararajan, Taly and Yan, 2017): each input token's part in one output token."""

from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex

import torch
from numpy.polynomial.legendre import leggauss
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.network import Transformer
from transformer.running.varying import batches
from transformer.trace.displays import display
from transformer.trace.recorder import Editor, Recorder
from transformer.trace.trace import Trace

POINTS = 32  # along the path
MAX_POINTS = 1000


class Path(NamedTuple):
    """A straight one, from a blank token in every place, to the sentence's own embeddings."""

    distance: Tensor  # [token, feature]
    slopes: Tensor  # the mean gradient of ln p along it, for each position asked about: [position, token, feature]
    at_start: Tensor  # ln p where it begins: [position]

    @property
    def parts(self) -> Tensor:
        """[position, token]. With enough points, a row adds up to how far ln p rose along the path."""
        return (self.distance * self.slopes).sum(dim=-1)


class Attribution(Tensor):
    """[decoder position, input token]. What is worked out from it is a plain tensor."""

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]
    written: Sequence[str] = ()
    read: Sequence[str] = ()

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.clone()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return self.clone().__reduce_ex__(protocol)

    def _repr_html_(self) -> str:
        return str(display("notebook").attribution(self))


def explained_tokens(trace: Trace) -> list[int]:
    """What follows each position. Without a decoder, the likeliest token there."""
    return trace.transcript.following.ids or trace["logits"][0].argmax(dim=-1).tolist()


def blank(network: Transformer) -> Tensor:
    """Zeros, which leave only the position. Where none is added, a norm would undo the fading, so the table's mean."""
    table = network.embedding.weight.detach()
    return table.mean(dim=0) if network.config.positions == "none" else torch.zeros_like(table[0])


@torch.inference_mode(False)
@torch.enable_grad()
def integrate(network: Transformer, trace: Trace, positions: Sequence[int], points: int = POINTS) -> Path:
    """By Gauss–Legendre quadrature."""
    step, tokens, start = f"{trace.stacks[0]}.embedding", explained_tokens(trace), blank(network)
    distance = trace[step][0] - start
    nodes, widths = (torch.tensor(each, dtype=start.dtype) for each in leggauss(points))
    along, weights = torch.cat([torch.zeros(1), (nodes + 1) / 2]), torch.cat([torch.zeros(1), widths / 2])
    fed = trace.target_ids[: max(positions) + 1] if trace.source_ids else trace.target_ids

    slopes, at_start = distance.new_zeros(len(positions), *distance.shape), distance.new_zeros(len(positions))
    for batch in batches(len(along), trace):
        x = (start + along[batch, None, None] * distance).requires_grad_()
        record = Recorder(Editor({step: x.expand_as}))
        source, target = (pad([ids] * len(batch)) if ids else None for ids in (trace.source_ids, fed))
        last = network.last_vectors(source, target, record)
        for row, position in enumerate(positions):
            logits = network.logits(last._replace(vectors=last.vectors[:, position, None]))[:, 0]
            log_p = logits.log_softmax(dim=-1)[:, tokens[position]]
            slopes[row] += torch.autograd.grad(log_p @ weights[batch], x, retain_graph=True)[0].sum(dim=0)
            if batch.start == 0:
                at_start[row] = log_p[0].detach()
    return Path(distance, slopes, at_start)
