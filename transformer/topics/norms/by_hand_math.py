"""Each norm's result on the visitor's sentences, under the switches of the page."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor, nn

from transformer.analysis.norms import new_norm, recorded
from transformer.model.norms import BatchNorm
from transformer.topics.norms.sheets_math import Sentences
from transformer.trace.arithmetic import Constant, Expression, Index
from transformer.trace.trace import Trace

# What one μ spans: a feature of all tokens, the features of one token, or every cell of a sentence.
Span = Literal["feature", "token", "sentence"]


@dataclass(frozen=True)
class Training:
    """What BatchNorm saw before it was put in inference mode: the same batch, several times."""

    batch: Sentences
    times: int


@dataclass(frozen=True)
class Settings:
    eps: float = 1e-5
    gamma: float = 1
    beta: float = 0
    count_padding: bool = False
    inference_after: Training | None = None
    whole_sentence: bool = False  # the common misreading of LayerNorm
    rms: bool = False


@dataclass(frozen=True)
class Result:
    kind: str
    span: Span
    trace: Trace
    real: Tensor  # [sentence, token]
    counts_padding: bool = False
    running: list[Tensor] = field(default_factory=list)  # μ and σ² by feature, at first and after each training batch

    @property
    def outputs(self) -> Tensor:
        """[row, feature], without the padding."""
        return self.trace[f"{self.kind}.output"].view(*self.real.shape, -1)[self.real]

    @property
    def steps(self) -> list[str]:
        """Its statistics, the normalized input, and the output."""
        return list(self.trace)[1:]

    @property
    def statistics(self) -> Tensor:
        """[group of cells, statistic]"""
        both = torch.stack([self.trace[name] for name in self.steps[:-2]], dim=-1)
        return both[self.real][:, 0] if self.span == "token" else both.flatten(0, 2)

    @property
    def without_spread(self) -> list[int]:
        """The groups whose variance is 0."""
        return (self.statistics[:, -1] == 0).nonzero().flatten().tolist()

    def explain(self, step: str, row: int, feature: int) -> Expression:
        """What this step gives that cell."""
        sentence, token = self.real.nonzero()[row].tolist()
        cell: Index = (sentence, token, feature)
        if self.span == "sentence":
            cell = (sentence, 0, token * self.outputs.shape[1] + feature)
        sizes = self.trace[step].shape  # a statistic has a single entry along the axes that it spans
        return self.trace.explain(step, [min(at, size - 1) for at, size in zip(cell, sizes, strict=True)]).expression


def results(sentences: Sentences, settings: Settings) -> dict[str, Result]:
    kinds = ["layer", "rms"] if settings.rms else ["layer"]
    return {"batch": batch_norm(sentences, settings)} | {kind: layer_norm(sentences, settings, kind) for kind in kinds}


def batch_norm(sentences: Sentences, settings: Settings) -> Result:
    (x, real), running = sentences.padded(), []
    norm = _norm("batch", x, settings)
    if training := settings.inference_after:
        seen = counted(training.batch, settings)
        running.append(torch.stack(list(norm.buffers())))
        for _ in range(training.times):
            norm(*seen)
            running.append(torch.stack(list(norm.buffers())))
        norm.eval()
    trace = recorded({"batch": norm}, *counted(sentences, settings))
    return Result("batch", "feature", trace, real, settings.count_padding and not training, running)


def layer_norm(sentences: Sentences, settings: Settings, kind: str = "layer") -> Result:
    x, real = sentences.padded()
    is_misread = settings.whole_sentence and kind == "layer"
    if is_misread:
        x = x.flatten(1)[:, None]  # the whole sentence passes for one token
    trace = recorded({kind: _norm(kind, x, settings)}, x, real)
    return Result(kind, "sentence" if is_misread else "token", trace, real, is_misread)


def counted(sentences: Sentences, settings: Settings) -> tuple[Tensor, Tensor]:
    """The input, and the tokens that BatchNorm counts."""
    x, real = sentences.padded()
    return x, real | settings.count_padding


def contribution(settings: Settings, feature: int) -> tuple[Expression, Expression]:
    """What a training batch adds to the running statistics: its mean, and its unbiased variance."""
    assert settings.inference_after is not None
    x, real = counted(settings.inference_after.batch, settings)
    seen, count = recorded({"batch": _norm("batch", x, settings)}, x, real), int(real.sum())
    mean, variance = (Constant(seen[f"batch.{role}"][0, 0, feature].item()) for role in ("mean", "variance"))
    return mean, variance * (Constant(count) / max(count - 1, 1))


def updates(result: Result, settings: Settings, feature: int) -> list[list[Expression]]:
    """How each training batch moved the running μ and σ²."""
    keep, take, added = Constant(1 - BatchNorm.momentum), Constant(BatchNorm.momentum), contribution(settings, feature)
    return [
        [keep * old + take * new.value for old, new in zip(before[:, feature].tolist(), added, strict=True)]
        for before in result.running[:-1]
    ]


def _norm(kind: str, x: Tensor, settings: Settings) -> nn.Module:
    return new_norm(kind, x.shape[-1], settings.eps, settings.gamma, settings.beta)
