"""Sorts a trace's steps into the parts that a token passes through, and reads off what comes out at the end."""

from typing import NamedTuple

from torch import Tensor

from transformer.running.model import Model
from transformer.trace.address import Address
from transformer.trace.trace import Trace


class Part(NamedTuple):
    """The same in every layer."""

    stack: str
    sublayer: str  # empty outside the layers
    kind: str  # "input", "attention", "feed_forward", "residual", "norm", "memory" or "output"

    @property
    def name(self) -> str:
        """As in a link: "encoder.input", "decoder.cross_attention", "encoder.feed_forward.norm"."""
        if self.kind in ("attention", "feed_forward"):
            return f"{self.stack}.{self.sublayer}"
        return ".".join(filter(None, self))


def part_of(trace: Trace, address: Address) -> Part:
    stack, last = address.stack, trace.stacks[-1]
    if not stack or address == Address(last, role="output"):
        return Part(last, "", "output")
    if address.norm and not address.normed_role:
        return Part(stack, address.sublayer, "norm")
    if address.layer is None:
        return Part(stack, "", "memory" if address.role == "output" else "input")
    if address.role == "residual":
        return Part(stack, address.sublayer, "residual")
    return Part(stack, address.sublayer, "feed_forward" if address.sublayer == "feed_forward" else "attention")


def parts(trace: Trace, layers: dict[str, int]) -> dict[Part, list[Address]]:
    """In the order computed, each with its steps. Of each stack's layers, only the one named is taken."""
    found: dict[Part, list[Address]] = {}
    for step in trace.steps.values():
        address = step.address
        if address.layer is None or address.layer == layers[address.stack]:
            found.setdefault(part_of(trace, address), []).append(address)
    return found


def operands(trace: Trace, address: Address) -> list[Address]:
    """The steps that it read."""
    names = map(trace.name_of, trace.step(address.name).operation.tensors())
    return [trace.address(name) for name in names if name in trace]


def window(count: int, size: int, inside: int) -> range:
    """At most `size` of `count` entries: the page of them that holds `inside`. The last page is a full one."""
    start = max(min(inside // size * size, count - size), 0)
    return range(start, min(start + size, count))


def colour_limit(values: Tensor, share: float) -> float:
    """The size that this share of the values stay within, zeros aside. One outlier would leave all the rest pale."""
    sizes = values[values != 0].abs().float()
    return float(sizes.quantile(share, interpolation="higher")) if len(sizes) else 1


class Candidate(NamedTuple):
    token: int
    label: str
    probability: float


def candidates(trace: Trace, model: Model, position: int, count: int) -> tuple[list[Candidate], int]:
    """The likeliest outputs at a position, and which of them was taken. That one is listed even if it is unlikely."""
    row = trace["probabilities"][0, position].nan_to_num()
    tokens = row.topk(min(count, len(row))).indices.tolist()
    taken = trace.transcript.following.ids[position] if trace.target_ids else tokens[0]
    if taken not in tokens:
        tokens[-1] = taken
    before = trace.target_ids[: position + 1]
    labels = [model.vocabulary.outputs.label(token, before) for token in tokens]
    return list(map(Candidate, tokens, labels, row[tokens].tolist())), tokens.index(taken)
