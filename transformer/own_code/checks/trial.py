"""One watched pass of the module, in which an experiment may step in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from transformer.own_code.checks.nested import Path
from transformer.own_code.recording.graph import Node, swapped
from transformer.own_code.recording.heads import Wiring
from transformer.own_code.recording.operations import FUSED_ATTENTION, PRODUCTS, argument
from transformer.own_code.recording.places import Place
from transformer.own_code.recording.watcher import Watcher
from transformer.own_code.records import Attention, Norm

DROPOUTS = {"dropout", "dropout1d", "dropout2d", "alpha_dropout"}
LOSSES = {"cross_entropy", "nll_loss", "mse_loss", "kl_div", "binary_cross_entropy_with_logits"}


@dataclass
class Setup:
    """How a trial differs from an ordinary pass. Dropout is off unless it is asked for."""

    ids: dict[int, Tensor] = field(default_factory=dict)  # other ids for the n-th lookup, which the masks do not see
    gains: dict[Place, float] = field(default_factory=dict)  # multiplies the queries of the attention at this place
    dropout: bool = False
    training: bool = False
    seed: int = 0
    output_only: bool = False  # records nothing, which is quicker
    every_step: bool = False  # keeps each step, its place, and where its values are not finite


class Lookup(NamedTuple):
    """A step that turns ids into vectors."""

    ids: Tensor
    node: Node  # of the ids
    vocabulary: int


class Trial(Watcher):
    def __init__(self, modules: dict[str, nn.Module], setup: Setup) -> None:
        super().__init__(modules)
        self.setup = setup
        self.inputs: dict[Path, Node] = {}
        self.outputs: list[Tensor] = []
        self.steps: list[Node] = []
        self.records: list[Attention | Norm] = []  # both, in the order computed
        self.wirings: list[Wiring] = []
        self.lookups: list[Lookup] = []
        self.dropouts: list[tuple[Place, float]] = []  # those that were on, with their probability
        self.spoiled: dict[Node, Tensor] = {}  # the steps that hold NaN or +∞, and in which cells
        self.trainable: dict[Node, Tensor] = {}  # tensors from before the pass that ask for a gradient
        self.scored: list[Tensor] = []  # what the module gave to a loss

    @property
    def output(self) -> Tensor | None:
        """The first result that is more than a loss; or else what the loss was computed from."""
        return next((each.detach() for each in (*self.outputs, *self.scored) if each.numel() > 1), None)

    def call(self, name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.setup.every_step:
            swapped([*args, *kwargs.values()], Tensor, self.note_if_trainable)
        if name in DROPOUTS and argument(args, kwargs, 2, "training", "train"):
            if not self.allows_dropout(argument(args, kwargs, 1, "p")):
                return args[0]
        elif name == FUSED_ATTENTION and not self.allows_dropout(argument(args, kwargs, 4, "dropout_p")):
            args, kwargs = ((*args[:4], 0.0, *args[5:]), kwargs) if args[4:] else (args, kwargs | {"dropout_p": 0.0})
        elif name in ("embedding", "one_hot", "getitem", "index_select"):
            args = self.looked_up(name, args, kwargs)
        elif name in LOSSES:
            self.scored += args[:1]
        if self.setup.gains and (name in PRODUCTS or name == FUSED_ATTENTION):
            args = self.enlarged(name, args)
        return function(*args, **kwargs) if self.setup.output_only else super().call(name, function, args, kwargs)

    def note_if_trainable(self, tensor: Tensor) -> None:
        if tensor.requires_grad and not (node := self.graph.node(tensor)).name:
            self.trainable[node] = tensor

    def enlarged(self, name: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        position = 0 if name in ("matmul", FUSED_ATTENTION) else 1  # of the first factor
        gain = self.setup.gains.get(self.locate() or Place())
        if gain is None or len(args) <= position or not isinstance(args[position], Tensor):
            return args
        return (*args[:position], args[position] * gain, *args[position + 1 :])

    def allows_dropout(self, probability: float | None) -> bool:
        if probability:
            self.dropouts.append((self.locate() or Place(), probability))
        return self.setup.dropout

    def looked_up(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        tensors = [each for each in args if isinstance(each, Tensor)]
        ids = next((each for each in tensors if each.dtype in (torch.int64, torch.int32)), None)
        table = next((each for each in tensors if each.is_floating_point() and each.dim() == 2), None)
        if name == "one_hot":
            vocabulary = argument(args, kwargs, 1, "num_classes", default=0)
        else:
            vocabulary = len(table) if table is not None and (name == "embedding" or self.is_fixed(table)) else 0
        if ids is None or vocabulary < 2:
            return args
        other = self.setup.ids.get(len(self.lookups), ids)
        self.lookups.append(Lookup(ids.clone(), self.graph.node(ids), vocabulary))
        return tuple(other if each is ids else each for each in args)

    def made(self, node: Node, tensor: Tensor) -> None:
        if self.setup.every_step:
            node.place = self.locate() or Place()
            self.steps.append(node)
            if "empty" not in node.name:  # its cells hold whatever was in memory
                self.look_for_spoiled(node, tensor)

    def look_for_spoiled(self, node: Node, tensor: Tensor) -> None:
        if tensor.is_floating_point() and tensor.numel() and not tensor.is_sparse and not tensor.max() < inf:
            self.spoiled[node] = ~(tensor < inf)

    def found_attention(self, attention: Attention, wiring: Wiring) -> None:
        super().found_attention(attention, wiring)
        self.wirings.append(wiring)
        self.records.append(attention)

    def found_norm(self, norm: Norm) -> None:
        super().found_norm(norm)
        self.records.append(norm)
