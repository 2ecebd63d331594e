"""Four experiments on a batch of sentences, at one norm of a trained model."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model.batch import pad
from transformer.model.network import Transformer
from transformer.model.norms import Norm
from transformer.trace.operations import Operation
from transformer.trace.recorder import Recorder


class Sentence(NamedTuple):
    source: tuple[int, ...]
    target: tuple[int, ...]


class Keeper:
    """Keeps one norm's input and steps, and nothing else of the pass."""

    def __init__(self, norm: str) -> None:
        self.names = {f"{norm}.{step}": step for step in ("mean", "variance", "output")}
        self.names[norm.replace(".norm", ".residual")] = "input"
        self.kept: dict[str, Tensor] = {}

    def hear(self, name: str, value: Tensor, operation: Operation) -> Tensor:
        if name in self.names:
            self.kept[self.names[name]] = value
        return value


@dataclass(frozen=True)
class Findings:
    recorded: dict[str, Tensor]  # input, mean, variance and output for the whole batch, in training mode
    changes: dict[str, Tensor]  # by experiment: how the first sentence's output moved, [token, feature]


def norm_names(network: Transformer) -> list[str]:
    """As the trace names them, such as "encoder.0.self_attention.norm"."""
    modules = (name for name, module in network.named_modules() if isinstance(module, Norm))
    return [name.replace("layers.", "").replace("around_", "") for name in modules]


@torch.no_grad()
def observe(
    network: Transformer,
    batch: Sequence[Sentence],
    norm: str,
    training: bool = True,
    extra_padding: int = 0,
    count_padding: bool = False,
) -> dict[str, Tensor]:
    """Runs a private copy, which shares the weights but has its own mode and running statistics. Dropout stays off."""
    private = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for module in private.modules():
        if isinstance(module, Norm):
            module.train(training)
            if count_padding:
                module.register_forward_pre_hook(lambda _, given: (given[0], torch.ones_like(given[1]), *given[2:]))
    keeper = Keeper(norm)
    memory = private.encode(pad([each.source for each in batch], extra_padding), Recorder(keeper))
    if norm.startswith("decoder"):
        private.decode(pad([each.target for each in batch], extra_padding), memory, Recorder(keeper))
    return keeper.kept


def in_decoder(norm: str) -> str:
    return norm.replace("encoder", "decoder")


def experiments(
    network: Transformer, batch: Sequence[Sentence], stand_in: Sentence, norm: str, padding: int
) -> Findings:
    """`batch[0]` is the person's own sentence. `stand_in` takes the place of the first batch-mate."""
    mine, *mates = batch
    length = len(mine.source if norm.startswith("encoder") else mine.target)
    baseline = observe(network, batch, norm)

    def moved(after: dict[str, Tensor]) -> Tensor:
        return after["output"][0, :length] - baseline["output"][0, :length]

    # The last target token becomes the end token. The causal mask hides it from all before it.
    altered = mine._replace(target=(*mine.target[:-1], mine.source[-1]))
    before, after = (observe(network, [first, *mates], in_decoder(norm))["output"] for first in (mine, altered))
    changes = {
        "mate": moved(observe(network, [mine, stand_in, *mates[1:]], norm)),
        "padding_left_out": moved(observe(network, batch, norm, extra_padding=padding)),
        "padding_counted": moved(observe(network, batch, norm, extra_padding=padding, count_padding=True)),
        "inference": moved(observe(network, batch, norm, training=False)),
        "future": (after - before)[0, : max(len(mine.target) - 1, 1)],
    }
    return Findings(baseline, changes)
