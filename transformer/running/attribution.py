"""Integrated Gradients (Sundararajan, Taly and Yan, 2017): each input token's part in one output token."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, SupportsIndex

import torch
from numpy.polynomial.legendre import leggauss
from torch import Tensor

from transformer.catalogue import phrase
from transformer.model.batch import pad
from transformer.model.network import Transformer
from transformer.running.varying import batches
from transformer.trace.displays import display
from transformer.trace.recorder import Editor, Recorder
from transformer.trace.trace import Trace

FIRST_POINTS = 17
MAX_POINTS = 1000
TOLERANCE = 0.05  # of the rise, or of 1 if the rise is smaller

# For places along the path, from 0 to 1: the score [point], and each token's slope [point, token]
Measure = Callable[[Tensor], tuple[Tensor, Tensor]]


class Explained(NamedTuple):
    """The output to explain: why `token` at this position, or why `token` and not `against`."""

    position: int
    token: int
    against: int | None = None

    def score(self, logits: Tensor) -> Tensor:
        """ln p of the token, less that of any rival."""
        log_p = logits.log_softmax(dim=-1)
        return log_p[..., self.token] - (0 if self.against is None else log_p[..., self.against])


class Integral(NamedTuple):
    """Along the straight path from blank tokens to the sentence's own embeddings."""

    weights: Tensor  # how much of the path each point stands for: [point]
    slopes: Tensor  # a token's distance from the blank · the score's gradient: [point, token]
    rise: float  # of the score, from one end to the other. The parts should add up to it
    error: float

    @property
    def parts(self) -> Tensor:
        return self.weights @ self.slopes

    @property
    def tolerance(self) -> float:
        return TOLERANCE * max(abs(self.rise), 1)

    @property
    def converged(self) -> bool:
        return self.error <= self.tolerance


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
        return str(display("notebook_tables").attribution(self))


def explained_tokens(trace: Trace) -> list[int]:
    """What follows each position. Without a decoder, the likeliest token there."""
    return list(trace.transcript.following.ids) or trace["logits"][0].argmax(dim=-1).tolist()


def faded_tokens(trace: Trace) -> list[bool]:
    """Control tokens and masks stay as they are: without them, the model would be asked something else."""
    assert trace.vocabulary is not None
    read = trace.transcript.source or trace.transcript.target
    return [not each and token != trace.vocabulary.mask for token, each in zip(read.ids, read.control, strict=True)]


def blank(network: Transformer) -> Tensor:
    """Zeros, which leave only the position. Where none is added, a norm would undo the fading, so the table's mean."""
    table = network.embedding.weight.detach()
    return table.mean(dim=0) if network.config.positions == "none" else torch.zeros_like(table[0])


@torch.inference_mode(False)
@torch.enable_grad()
def measured(network: Transformer, trace: Trace, explained: Explained, along: Tensor) -> tuple[Tensor, Tensor]:
    """A `Measure`. The decoder is fed nothing after the explained position, as that could change nothing."""
    step, fed = f"{trace.stacks[0]}.embedding", trace.target_ids[: explained.position + 1]
    count = len(trace.source_ids or fed)
    own = trace[step][0, :count]
    distance = (own - blank(network)) * torch.tensor(faded_tokens(trace)[:count])[:, None]

    scores, slopes = [], []
    for batch in batches(len(along), trace):
        x = (own - (1 - along[batch, None, None].to(own)) * distance).requires_grad_()
        record = Recorder(Editor({step: x.expand_as}))
        last = network.encode(pad([trace.source_ids] * len(batch)), record) if trace.source_ids else None
        if fed:
            last = network.decode(pad([fed] * len(batch)), last, record)
        assert last is not None
        score = explained.score(network.logits(last._replace(vectors=last.vectors[:, explained.position, None]))[:, 0])
        scores.append(score.detach())
        slopes.append((torch.autograd.grad(score.sum(), x)[0] * distance).sum(dim=-1))
    return torch.cat(scores).double(), torch.cat(slopes).double()


def refined(measure: Measure, most: int) -> Integral:
    """By trapezoids. Each one's area should equal its own change of the score, and those that miss most are halved."""
    along = torch.linspace(0, 1, FIRST_POINTS, dtype=torch.float64)
    scores, slopes = measure(along)
    while True:
        widths, heights = along.diff(), slopes.sum(dim=1)
        errors = (widths * (heights[:-1] + heights[1:]) / 2 - scores.diff()).abs()
        weights = (torch.cat([widths, torch.zeros(1)]) + torch.cat([torch.zeros(1), widths])) / 2
        integral = Integral(weights, slopes, (scores[-1] - scores[0]).item(), errors.sum().item())
        if integral.converged or len(along) >= most or not errors.isfinite().all():
            return integral
        worst = errors.argsort(descending=True)
        too_many = int((integral.error - errors[worst].cumsum(dim=0) > integral.tolerance / 2).sum()) + 1
        halved = worst[: min(too_many, len(along) // 2, most - len(along))]
        middles = along[halved] + widths[halved] / 2
        new_scores, new_slopes = measure(middles)
        along, order = torch.cat([along, middles]).sort()
        scores, slopes = torch.cat([scores, new_scores])[order], torch.cat([slopes, new_slopes])[order]


def at_fixed_points(measure: Measure, points: int) -> Integral:
    """By Gauss–Legendre quadrature."""
    nodes, widths = map(torch.tensor, leggauss(points))
    scores, slopes = measure(torch.cat([torch.zeros(1), (nodes + 1) / 2, torch.ones(1)]))
    weights, slopes, rise = widths / 2, slopes[1:-1], (scores[-1] - scores[0]).item()
    return Integral(weights, slopes, rise, abs((weights @ slopes).sum().item() - rise))


def integrate(
    network: Transformer, trace: Trace, explained: Explained, points: int | None = None, most: int = MAX_POINTS
) -> Integral:
    measure = partial(measured, network, trace, explained)
    return refined(measure, most) if points is None else at_fixed_points(measure, points)


def table(
    network: Transformer, trace: Trace, tokens: Sequence[int], against: int | None, points: int | None
) -> Attribution:
    """One row for each of `tokens`, with a warning about the rows that cannot be trusted."""
    assert trace.vocabulary is not None
    outputs, read = trace.vocabulary.outputs, trace.source_tokens or trace.target_tokens
    written = trace.transcript.following.labels or outputs.tokens(tokens).labels
    parts, failed = torch.zeros(len(tokens), len(read)), []
    for row, token in enumerate(tokens):
        integral = integrate(network, trace, Explained(row, token, against), points)
        parts[row, : len(integral.parts)] = integral.parts
        if not integral.converged:
            found = {"points": len(integral.weights), "error": integral.error, "rise": integral.rise}
            failed.append(phrase("meaning.unconverged_row", "en", row=row, word=written[row], **found))
    if failed:
        warnings.warn(phrase("meaning.unconverged_rows", "en", rows="; ".join(failed)), RuntimeWarning, stacklevel=3)

    result = parts.as_subclass(Attribution)
    rival = "" if against is None else f" − {outputs.label(against, trace.target_ids)}"
    result.written, result.read = [label + rival for label in written], read
    return result
