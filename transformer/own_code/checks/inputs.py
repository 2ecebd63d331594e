"""Finds out which of the module's inputs are sentences, and makes changed copies of them."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from transformer.errors import InputError
from transformer.own_code.checks.nested import Path, tensors_in, with_tensors
from transformer.own_code.checks.trial import Trial
from transformer.own_code.recording.graph import Node
from transformer.own_code.recording.operations import COPIES, MOVES

NOT_TOKENS = re.compile(r"(^|_|\.)(pos|posn|positions?|types?|seg|segments?)(_|\.|$)")
NOT_VECTORS = re.compile(r"mask|bias")
# Noise drawn with the same seed as the user's input would only rescale that input, and a norm would undo the change.
RARE_SEED = 1_706_037_621


class Call:
    """The arguments that the user gave for the module."""

    def __init__(self, module: nn.Module, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        self.arguments: dict[int | str, Any] = dict([*enumerate(args), *kwargs.items()])
        if not self.arguments:
            raise InputError("nothing_to_check")
        self.tensors = dict(tensors_in(self.arguments))
        self.parameters = list(inspect.signature(module.forward).parameters.values())
        positional = [each.name for each in self.parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        self.names = {key: str(key) for key in self.arguments} | dict(zip(range(len(args)), positional, strict=False))

    def name_of(self, path: Path) -> str:
        return ".".join([self.names[path[0]], *map(str, path[1:])])

    def key_of(self, causal: int | str | None) -> int | str | None:
        """An input may be named by its position or its keyword, whichever way it was passed."""
        if causal is None:
            return None
        if type(causal) in (int, str):
            declared = dict(enumerate(each.name for each in self.parameters))
            wanted = declared.get(causal) if isinstance(causal, int) else causal
            for key, name in self.names.items():
                if key == causal or name == wanted:
                    return key
        names = (f"{key} ({name})" if str(key) != name else name for key, name in self.names.items())
        raise InputError("unknown_causal", causal=causal, names=", ".join(names))

    def leaves_out_a_mask(self) -> bool:
        """Whether the module could have been given a mask or the lengths, and was not."""
        given = {name for key, name in self.names.items() if self.arguments[key] is not None}
        unused = [each for each in self.parameters if each.name not in given]
        return any(each.kind == each.VAR_KEYWORD or re.search("mask|len|pad", each.name) for each in unused)

    def made_on(self, module: nn.Module, tensors: dict[Path, Tensor]) -> Any:
        arguments = with_tensors(self.arguments, tensors.__getitem__)
        args = [value for key, value in arguments.items() if isinstance(key, int)]
        return module(*args, **{key: value for key, value in arguments.items() if isinstance(key, str)})


@dataclass
class Hints:
    """What the user said about the inputs."""

    causal: int | str | None
    pad_id: int | None
    padding: Tensor | None
    batch_first: bool

    def __post_init__(self) -> None:
        if self.pad_id is not None and (isinstance(self.pad_id, bool) or not hasattr(self.pad_id, "__index__")):
            raise InputError("bad_pad_id", value=self.pad_id)


@dataclass(eq=False)
class Sentences:
    """One input that holds tokens, as ids or as vectors."""

    name: str
    paths: list[Path]  # several, if one tensor was passed as the query, the key and the value
    values: Tensor  # [batch, token] or [batch, token, ...], with the batch first
    real: Tensor  # [batch, token]
    padding: Tensor  # [batch, token]. A padding id in the middle of a sentence is neither real nor padding
    lookups: list[int]  # which of the pass's lookups read these ids; none if it holds vectors
    choices: Tensor  # ids that an experiment may put in
    batch_first: bool

    @property
    def batch(self) -> int:
        return self.values.shape[0]

    @property
    def length(self) -> int:
        return self.values.shape[1]

    def holding(self, values: Tensor) -> dict[Path, Tensor]:
        return dict.fromkeys(self.paths, values if self.batch_first else values.transpose(0, 1).contiguous())

    def changed(self, where: Tensor) -> dict[Path, Tensor]:
        """The input with other tokens wherever `where`, which is [batch, token], is true."""
        values, random = self.values, torch.Generator().manual_seed(RARE_SEED)
        if self.lookups:
            picks = torch.randint(len(self.choices), values.shape, generator=random)
            first, second = (self.choices[(picks + step) % len(self.choices)].to(values) for step in (0, 1))
            others = torch.where(first == values, second, first)
        else:
            spread = float(values.std().nan_to_num()) or 1.0
            others = values + spread * torch.randn(values.shape, generator=random).to(values)
        where = where.to(values.device).view(*where.shape, *[1] * (values.dim() - 2))
        return self.holding(torch.where(where, others, values))


def sentences_in(call: Call, tensors: dict[Path, Tensor], trial: Trial, hints: Hints) -> list[Sentences]:
    """Ids are the integers that the pass looks up in a table. Vectors are the other inputs that are not masks."""
    found: list[Sentences] = []
    sources = [sources_of(lookup.node) for lookup in trial.lookups]
    for path, tensor in tensors.items():
        name, lookups = call.name_of(path), [index for index, each in enumerate(sources) if trial.inputs[path] in each]
        are_ids = bool(lookups) and tensor.dim() == 2 and not (found and NOT_TOKENS.search(name))
        are_vectors = tensor.is_floating_point() and tensor.dim() > 2 and not NOT_VECTORS.search(name)
        if not (are_ids or (are_vectors and (not found or len(tensor.unique()) > 2))):
            continue
        values = tensor if hints.batch_first else tensor.transpose(0, 1)
        if (found and len(values) != found[0].batch) or any(path in each.paths for each in found):
            continue
        same = [other for other, each in call.tensors.items() if each is call.tensors[path]]
        real = torch.ones(values.shape[:2], dtype=torch.bool)
        padding, choices = ~real, torch.empty(0)
        if are_ids:
            choices = ordinary_ids(min(trial.lookups[index].vocabulary for index in lookups), hints.pad_id)
        if hints.padding is not None and not found:
            padding = given_padding(hints.padding, real.shape)
            real = ~padding
        elif are_ids and hints.pad_id is not None:
            real = (values != hints.pad_id).cpu()
            padding = padding_at_the_ends(real)
        paths = same if are_vectors and len(same) == 3 else [path]
        found.append(Sentences(name, paths, values, real, padding, lookups * are_ids, choices, hints.batch_first))
    return found


def sources_of(ids: Node) -> set[Node]:
    """The tensors whose own values reach this lookup. A mask from which positions are counted is not one."""
    found = [ids]
    for node in found:  # the list grows as we go
        if node.name in MOVES | COPIES | {"masked_fill", "where", "clamp", "pad"}:
            found += [parent for parent in node.parents if parent.dtype != torch.bool and parent not in found]
    return set(found)


def ordinary_ids(vocabulary: int, pad_id: int | None) -> Tensor:
    """Control tokens usually have the first or the last ids, so those are left out if enough others remain."""
    ids = torch.arange(4, vocabulary - 3) if vocabulary > 12 else torch.arange(int(vocabulary > 3), vocabulary)
    return ids if pad_id is None else ids[ids != pad_id]


def padding_at_the_ends(real: Tensor) -> Tensor:
    after = real.flip(1).cumsum(1).flip(1) == 0
    is_start_token = not real[:, 0].any()  # T5, for one, starts every target with the padding id
    return after if after.any() or is_start_token else real.cumsum(1) == 0


def given_padding(padding: Tensor, shape: torch.Size) -> Tensor:
    if not isinstance(padding, Tensor) or padding.dtype != torch.bool or padding.shape != shape:
        raise InputError("bad_padding", shape=list(shape))
    return padding.cpu()
