"""Attentions that are alike become the layers of one trace, which the attention view can show and explain."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.export.watched.labels import Labels, sides_of
from transformer.own_code.records import Attention
from transformer.trace.address import Address, attention_step
from transformer.trace.arithmetic import Constant, Expression, Index, apply
from transformer.trace.operations import Dot, Softmax, WeightedSum
from transformer.trace.operations.base import ATTENTION_MAP, Axes, FixedAxes, Operation, Reader
from transformer.trace.recorder import Step
from transformer.trace.trace import Trace
from transformer.trace.transcript import Transcript

KIND = "cross"  # the kind whose queries and keys may be different tokens
MAX_CELLS = 400_000  # of one head


@dataclass
class Recorded(Operation):
    """The module computed it, in a way that `watch` does not keep."""

    kind = "recorded"
    x: Tensor
    tokens: str

    def axes(self, _: object) -> Axes:
        return ("batch", "head", self.tokens, "feature")

    def explain(self, index: Index, read: Reader) -> Expression:
        return Constant(self.x[index].item())


@dataclass
class Score(FixedAxes):
    kind = "watched_score"
    layout = ATTENTION_MAP
    product: Dot
    record: Attention
    example: int

    def explain(self, index: Index, read: Reader) -> Expression:
        score, scale, width = self.product.explain(index, read), self.record.scale, self.record.q.shape[-1]
        if scale != 1:
            score = score / apply("sqrt", width) if math.isclose(scale, width**-0.5, rel_tol=1e-6) else score * scale
        added = self.record.bias[self.example, *index[1:]].item()
        return score + added if added else score


@dataclass
class SoftmaxOverAnotherAxis(FixedAxes):
    kind = "watched_softmax"
    layout = ATTENTION_MAP
    record: Attention
    example: int

    def explain(self, index: Index, read: Reader) -> Expression:
        axis, cell = ATTENTION_MAP.index(self.record.softmax_over), [self.example, *index[1:]]
        cell.append(cell.pop(axis))
        return Softmax(self.record.scores.movedim(axis, -1)).explain(tuple(cell), Reader(lambda _: ""))


@dataclass(frozen=True, eq=False)
class Group:
    title: str
    layers: list[Attention]

    def trace(self, labels: Labels, example: int) -> Trace:
        _, _, queries, keys = self.layers[0].weights.shape
        if queries * keys > MAX_CELLS:
            raise InputError("watched_too_large", queries=queries, keys=keys, limit=MAX_CELLS)
        steps = [step for layer, each in enumerate(self.layers) for step in _steps(each, layer, example)]
        query_side, key_side = sides_of(self.layers[0].name)
        target, source = labels.of(queries, query_side, example), labels.of(keys, key_side, example)
        return Trace(
            {each.name: each for each in steps}, None, Transcript(text=self.title, source=source, target=target)
        )


def grouped(records: list[Attention]) -> list[Group]:
    """By shape, and by the module's path without the layer's number. A module that runs again starts a new group."""
    found: list[list[Attention]] = []
    latest: dict[object, list[Attention]] = {}
    for each in _with_heads_joined(records):
        key = re.sub(r"\d+", "", each.name, count=1), each.weights.shape, each.line
        if key not in latest or any(earlier.name == each.name for earlier in latest[key]):
            found.append([])
            latest[key] = found[-1]
        latest[key].append(each)
    return [Group(_title(layers), layers) for layers in found]


def _with_heads_joined(records: list[Attention]) -> Iterator[Attention]:
    """Where each head is a module of its own, such as `heads.0` and `heads.1`."""
    runs: list[list[Attention]] = []
    for each in records:
        head = re.fullmatch(r"(.*head[^.]*)\.(\d+)", each.name, re.IGNORECASE)
        follows = runs and head and runs[-1][-1].name == f"{head[1]}.{int(head[2]) - 1}"
        if follows and (each.q.shape, each.v.shape, each.scale) == (
            (last := runs[-1][-1]).q.shape,
            last.v.shape,
            last.scale,
        ):
            runs[-1].append(each)
        else:
            runs.append([each])
    for first, *others in runs:
        if not others or first.q.shape[1] > 1 or first.softmax_over == "head":
            yield from (first, *others)
            continue
        parts: dict[str, Any] = {
            part: torch.cat([getattr(each, part) for each in (first, *others)], dim=1)
            for part in ("q", "k", "v", "scores", "weights")
        }
        yield replace(first, name=first.name.rpartition(".")[0], **parts)


def _title(layers: list[Attention]) -> str:
    return re.sub(r"\d+", "*", layers[0].name, count=1) if layers[0].name != layers[-1].name else layers[0].name


def _steps(record: Attention, layer: int, example: int) -> list[Step]:
    q, k, v, scores, weights = (
        each[example, None] for each in (record.q, record.k, record.v, record.scores, record.weights)
    )
    softmax = Softmax(scores) if record.softmax_over == "key" else SoftmaxOverAnotherAxis(record, example)
    parts = {
        "q": (q, Recorded(q, "query")),
        "k": (k, Recorded(k, "key")),
        "v": (v, Recorded(v, "key")),
        "masked": (scores, Score(Dot(q, k), record, example)),
        "weights": (weights, softmax),
        "heads": (weights @ v.to(weights.dtype), WeightedSum(weights, v)),
    }
    return [Step(Address.parse(attention_step(KIND, layer, role)), *part, "", 0, False) for role, part in parts.items()]
