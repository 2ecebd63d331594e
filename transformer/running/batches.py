"""Several sentences at once: their limits, BatchNorm's training mode, and the model's outputs for them all."""

import copy
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

import torch

from transformer.errors import InputError
from transformer.model.batch import pad
from transformer.model.config import Config
from transformer.model.layers import Memory
from transformer.model.masks import Masks
from transformer.model.network import Transformer
from transformer.model.norms import Norm
from transformer.running.predictor import KeyValueCache, next_logits
from transformer.trace.recorder import Recorder

MAX_RECORDED_NUMBERS = 1 << 30  # 4 GB
TOKENS_AT_ONCE = 2048  # with padding, while nothing is recorded

Item = TypeVar("Item")


class Prompt(NamedTuple):
    source: list[int]
    given: list[int]  # the decoder's first tokens
    limit: int  # of new tokens


def listed(name: str, items: Iterable[Item]) -> list[Item]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError("not_a_list", name=name)
    return list(items)


def require_recordable(config: Config, sentences: int, length: int) -> None:
    """By an estimate of the trace's size. One sentence may always be recorded."""
    in_a_layer = 16 * config.d_model + 2 * config.d_ff + 6 * config.heads * length
    layers = config.encoder_layers + config.decoder_layers
    limit = max(MAX_RECORDED_NUMBERS // (length * (layers * in_a_layer + 2 * (config.classes or config.vocab_size))), 1)
    if sentences > limit:
        raise InputError("batch_too_large", count=sentences, length=length, limit=limit)


def with_own_norms(network: Transformer, training: bool, count_padding: bool = False) -> Transformer:
    """A copy that shares the weights, but whose norms have their own mode and running statistics. Dropout stays off."""

    def private(module: torch.nn.Module) -> torch.nn.Module:
        own = copy.copy(module)
        own._modules = {name: private(child) for name, child in module.named_children()}
        if isinstance(own, Norm):
            own.training = training
            own._buffers = {name: buffer.clone() for name, buffer in own.named_buffers()}
            if count_padding:
                own._forward_pre_hooks = own._forward_pre_hooks.copy()
                own.register_forward_pre_hook(lambda _, given: (given[0], torch.ones_like(given[1]), *given[2:]))
        return own

    return cast(Transformer, private(network))


def greedy(network: Transformer, prompts: Sequence[Prompt], ends: Collection[int]) -> list[list[int]]:
    """The new tokens after each prompt. An end token is the last of them."""
    written: dict[int, list[int]] = {}
    for rows in _alike(prompts):
        written.update(zip(rows, _together(network, [prompts[row] for row in rows], ends), strict=True))
    return [written[row] for row in range(len(prompts))]


def _alike(prompts: Sequence[Prompt]) -> Iterator[list[int]]:
    """Batches in which the decoder starts from equally many tokens, and the sources need little padding."""
    rows: list[int] = []
    for row in sorted(range(len(prompts)), key=lambda row: (len(prompts[row].given), len(prompts[row].source))):
        source, given, limit = prompts[row]
        is_full = (len(rows) + 1) * (len(source) or len(given) + limit) > TOKENS_AT_ONCE
        if rows and (is_full or len(given) != len(prompts[rows[0]].given)):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


@torch.inference_mode()
def _together(network: Transformer, prompts: Sequence[Prompt], ends: Collection[int]) -> list[list[int]]:
    """A sentence leaves the batch as soon as it is finished."""
    written: list[list[int]] = [[] for _ in prompts]
    rows, cache = list(range(len(prompts))), KeyValueCache({}, {}, None)
    memory = network.encode(pad([each.source for each in prompts])) if prompts[0].source else None
    while rows:
        logits = next_logits(network, [prompts[row].given + written[row] for row in rows], memory, Recorder(cache))
        going = []
        for place, (row, token) in enumerate(zip(rows, logits.argmax(dim=-1).tolist(), strict=True)):
            if len(written[row]) < prompts[row].limit:
                written[row].append(token)
            if token not in ends and len(written[row]) < prompts[row].limit:
                going.append(place)
        rows, cache = [rows[place] for place in going], cache.of_rows(going, len(rows))
        if memory is not None:  # the cache holds the keys and values of the whole source
            memory = Memory(memory.vectors[going, :0], Masks(memory.masks.padding[going]))
    return written
