"""The trained model, with the student's functions in the place of its own."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from transformer.errors import InputError
from transformer.model.attention import MultiHeadAttention
from transformer.model.batch import Batch, pad
from transformer.model.masks import Masks
from transformer.model.network import Transformer
from transformer.model.norms import BatchNorm, Norm
from transformer.model.positions import SinusoidalPositions
from transformer.own_code.exercises.calling import Function, call, differing
from transformer.own_code.exercises.reference import REFERENCE
from transformer.running.decoding import sample
from transformer.running.model import Model
from transformer.trace.recorder import Recorder

MAX_TOKENS = 64  # there is no cache here: each new token runs the whole decoder again


class Functions:
    """Calls the student's function where there is one, and else ours. It notes how far theirs are from ours."""

    def __init__(self, written: Mapping[str, Function]) -> None:
        self.written = written
        self.used: set[str] = set()
        self.largest_errors: dict[str, float] = {}

    def __call__(self, name: str, *arguments: Any) -> Tensor:
        self.used.add(name)
        right = REFERENCE[name](*arguments).value
        if name not in self.written:
            return right
        given = call(name, self.written[name], arguments)
        if given.shape != right.shape:
            raise InputError("write_shape", name=name, given=list(given.shape), right=list(right.shape))
        given = given.to(right.dtype)
        if not given.isfinite().all():
            raise InputError("write_not_finite", name=name)
        if differing(given, right).any():
            error = (given.float() - right.float()).abs().max().item()
            self.largest_errors[name] = max(error, self.largest_errors.get(name, 0))
        return given


class StudentAttention(nn.Module):
    def __init__(self, trained: MultiHeadAttention, run: Functions) -> None:
        super().__init__()
        self.trained, self.run = trained, run

    def forward(self, x: Tensor, memory: Tensor, masks: Masks, record: Recorder) -> Tensor:
        trained, run = self.trained, self.run
        heads = trained.w_q.out_features // trained.d_k
        q = run("split_heads", trained.w_q(x), heads)
        k = run("split_heads", trained.w_k(memory), heads)
        v = run("split_heads", trained.w_v(memory), heads)
        queries, keys = x.shape[1], memory.shape[1]
        mask = torch.ones(queries, keys, dtype=torch.bool) if masks.causal is None else run("causal_mask", queries)
        return trained.w_o(run("join_heads", run("attention", q, k, v, mask)))


class StudentPositions(nn.Module):
    def __init__(self, run: Functions) -> None:
        super().__init__()
        self.run = run

    def forward(self, x: Tensor, tokens: Batch, record: Recorder) -> Tensor:
        return x + self.run("position_code", x.shape[1], x.shape[2])


class StudentNorm(nn.Module):
    def __init__(self, trained: Norm, run: Functions) -> None:
        super().__init__()
        self.trained, self.run = trained, run

    def forward(self, x: Tensor, real: Tensor, record: Recorder) -> Tensor:
        norm = self.trained
        if isinstance(norm, BatchNorm):
            return self.run("batch_norm", x, real, norm.gamma, norm.beta, (norm.running_mean, norm.running_variance))
        return self.run("layer_norm", x, norm.gamma, norm.beta)


def with_functions(trained: Transformer, run: Functions) -> Transformer:
    network = deepcopy(trained)
    for name, module in list(network.named_modules()):
        if isinstance(module, MultiHeadAttention):
            network.set_submodule(name, StudentAttention(module, run))
        elif isinstance(module, SinusoidalPositions):
            network.set_submodule(name, StudentPositions(run))
        elif isinstance(module, Norm):
            network.set_submodule(name, StudentNorm(module, run))
    return network


@torch.no_grad()
def translate(model: Model, text: str, run: Functions) -> str:
    source, start = model.read(text)
    if len(source) > MAX_TOKENS:
        raise InputError("write_too_long", count=len(source), limit=MAX_TOKENS)
    network = with_functions(model.network, run)
    memory = network.encode(pad([source.ids]))

    def predict(prefix: Sequence[int]) -> Tensor:
        logits = network.logits(network.decode(pad([prefix]), memory))
        return run("softmax", logits[:, -1])[0].clamp(min=torch.finfo().tiny).log()

    return model.spell(sample(predict, start.ids, model.vocabulary.ends, model.room(source, start)))
