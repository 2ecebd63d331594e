"""The steps of one run, by name, and the arithmetic behind any of their cells."""

import difflib
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from transformer.errors import InputError, UnknownStepError
from transformer.text.vocabulary import Tokens, Vocabulary
from transformer.trace import storage
from transformer.trace.address import ATTENTION_KINDS, STACKS, Address, Head, attention_step
from transformer.trace.arithmetic import Constant, Explanation, Index
from transformer.trace.displays import display
from transformer.trace.files import write_whole
from transformer.trace.lens import Lens
from transformer.trace.operations.base import TOKEN_VECTORS, Axes, Reader
from transformer.trace.recorder import Recorder, Step, Tape
from transformer.trace.transcript import Transcript

ReadOut = Callable[[Tensor, bool, Recorder], Tensor]  # vectors, and whether they are past the last norm → probabilities


def unknown_step(name: object, known: Iterable[str]) -> UnknownStepError:
    nearest = difflib.get_close_matches(str(name)[:100], list(known), n=1, cutoff=0)
    return UnknownStepError("unknown_step", name=str(name)[:100], nearest=nearest[0])


def require_edited_steps(tape: Tape) -> None:
    for name in tape.edits:
        if name not in tape.steps:
            raise unknown_step(name, tape.steps)


class Trace(Mapping[str, Tensor]):
    """Step name → tensor, in the order computed."""

    model: Any = None  # the `Model` that made it, if one did

    def __init__(
        self,
        steps: dict[str, Step],
        module: nn.Module | None = None,
        transcript: Transcript | list[Transcript] | None = None,  # for a batch, one for each row
        vocabulary: Vocabulary | None = None,
        read_out: ReadOut | None = None,
    ) -> None:
        self.steps = steps
        self._module, self.vocabulary, self._read_out = module, vocabulary, read_out
        self.transcripts = transcript if isinstance(transcript, list) else [transcript or Transcript()]

    @property
    def transcript(self) -> Transcript:
        """Whatever follows a single sentence reads it here, and so refuses a batch."""
        if len(self.transcripts) > 1:
            raise InputError("batch_trace", count=len(self.transcripts))
        return self.transcripts[0]

    @property
    def output(self) -> str:
        return self.transcript.output

    @property
    def outputs(self) -> list[str]:
        return [each.output for each in self.transcripts]

    @property
    def source_ids(self) -> list[int]:
        return self.transcript.source.ids

    @property
    def source_tokens(self) -> list[str]:
        return self.transcript.source.labels

    @property
    def target_ids(self) -> list[int]:
        return self.transcript.target.ids

    @property
    def target_tokens(self) -> list[str]:
        return self.transcript.target.labels

    def __getitem__(self, name: str) -> Tensor:
        """A parameter is read as a copy, since all traces share the model."""
        if isinstance(name, str) and name not in self.steps and name in self.parameters:
            return self.parameters[name].detach().clone()
        return self.step(name).value

    def __contains__(self, name: object) -> bool:
        return name in self.steps

    def __iter__(self) -> Iterator[str]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Trace)
            and (self.transcripts, list(self)) == (other.transcripts, list(other))
            and all(torch.allclose(self[name], other[name], rtol=0, atol=0, equal_nan=True) for name in self)
        )

    def __repr__(self) -> str:
        if len(self.transcripts) > 1:
            return f"<Trace of {len(self.transcripts)} sentences, {len(self)} steps>"
        return f"<Trace of {self.transcript.text!r} → {self.output!r}, {len(self)} steps>"

    def step(self, name: str) -> Step:
        if not isinstance(name, str) or name not in self.steps:
            raise unknown_step(name, self.steps)
        return self.steps[name]

    def address(self, name: str) -> Address:
        return self.step(name).address

    @cached_property
    def parameters(self) -> dict[str, Tensor]:
        """What the model learned, by name: its weights, and BatchNorm's running statistics."""
        return {} if self._module is None else self._module.state_dict(keep_vars=True)

    @cached_property
    def _names(self) -> dict[int, str]:
        """A weight that layers share goes by its first name."""
        return {id(tensor): name for name, tensor in [*reversed(self.parameters.items()), *self.items()]}

    def name_of(self, tensor: Tensor) -> str:
        return self._names[id(tensor)]

    def tensor(self, name: str) -> Tensor:
        """A step or a parameter."""
        return self.parameters[name] if isinstance(name, str) and name in self.parameters else self.step(name).value

    def axes(self, name: str) -> Axes:
        return self.step(name).operation.axes(lambda operand: self.axes(self.name_of(operand)))

    @cached_property
    def readers(self) -> dict[str, list[str]]:
        """For each parameter, the steps that read it."""
        by_identity: dict[int, list[str]] = {id(tensor): [] for tensor in self.parameters.values()}
        for name, step in self.steps.items():
            for tensor in step.operation.tensors():
                by_identity.get(id(tensor), []).append(name)
        return {name: by_identity[id(tensor)] for name, tensor in self.parameters.items()}

    def tokens_along(self, name: str, axis: str) -> Tokens:
        """The tokens that label a step's "token", "query", "key" or "answer" axis."""
        if axis == "answer":
            return self.transcript.answers
        address = self.address(name)
        reads_source = address.stack == "encoder" or (address.sublayer == "cross_attention" and axis == "key")
        return self.transcript.source if reads_source or not self.target_ids else self.transcript.target

    def attention_layers(self) -> dict[str, int]:
        """For each kind of attention that ran, in how many layers."""
        counts = dict.fromkeys(ATTENTION_KINDS, 0)
        for kind in counts:
            while attention_step(kind, counts[kind]) in self:
                counts[kind] += 1
        return {kind: count for kind, count in counts.items() if count}

    def heads(self) -> list[Head]:
        return [
            Head(kind, layer, head)
            for kind, layers in self.attention_layers().items()
            for layer in range(layers)
            for head in range(self[attention_step(kind, layer)].shape[1])
        ]

    @property
    def stacks(self) -> list[str]:
        return [stack for stack in STACKS if f"{stack}.tokens" in self]

    def stream(self, stack: str) -> list[str]:
        """The steps that carry the tokens' vectors up a stack: its input, and the end of each sublayer."""
        ends: dict[tuple[int | None, str], str] = {}
        for name, step in self.steps.items():
            address = step.address
            is_input = address.role == "input" or address.norm == "input_norm"
            if address.stack == stack and not address.gradient and (is_input or address.layer is not None):
                ends[address.layer, address.sublayer] = name
        return list(ends.values())

    def lens(self) -> Lens:
        self._reader()
        assert self.vocabulary is not None
        names = self.stream(self.stacks[-1])

        def after(name: str) -> Tensor:
            return (self if name == names[-1] else self.probe(name))["probabilities"]

        return Lens(names, after, self.transcript, self.vocabulary.outputs)

    @torch.no_grad()
    def probe(self, name: str, position: int | None = None) -> "Trace":
        """The steps from this one's vectors straight to the probabilities: of one position, or of them all."""
        tape, address = Tape(), self.address(name)
        vectors = self[name] if position is None else self[name][:, position, None]
        x = Recorder(tape)("probed", vectors, storage.Stored(TOKEN_VECTORS))
        self._reader()(x, address == Address(address.stack, role="output"), Recorder(tape))
        return Trace(tape.steps, self._module)

    def _reader(self) -> ReadOut:
        if self._read_out is None:
            raise InputError("stored_trace")
        if "probabilities" not in self:
            raise InputError("one_score" if "logits" in self else "no_output_layer", model=self.transcript.model)
        return self._read_out

    def explain(self, name: str, index: Sequence[int]) -> Explanation:
        """Works one cell out again from its operands. A parameter has none: it was learned."""
        tensor = self.tensor(name)
        cell = _checked_index(name, index, tensor.shape)
        if name not in self.steps:
            return Explanation(name, cell, tensor[cell].item(), Constant(tensor[cell].item()))
        step = self.steps[name]
        with np.errstate(all="ignore"):
            expression = step.operation.explain(cell, Reader(self.name_of))
        return Explanation(
            name, cell, tensor[cell].item() if step.edited else expression.value, expression, step.edited
        )

    def to_bytes(self) -> bytes:
        return storage.to_bytes(self.steps, self.axes, self.transcripts)

    def save(self, path: str | PathLike[str]) -> None:
        write_whole(path, self.to_bytes())

    def save_html(self, path: str | PathLike[str], language: str = "en") -> None:
        write_whole(path, display("attention_file").page(self, language).encode())

    def _repr_html_(self) -> str | None:
        return str(display("attention_file").inline(self)) if len(self.transcripts) == 1 else None


def load_trace(path: str | PathLike[str]) -> Trace:
    steps, transcripts = storage.read(Path(path))
    return Trace(steps, None, transcripts)


def _checked_index(name: str, index: Sequence[int], shape: Sequence[int]) -> Index:
    try:
        return tuple(range(size)[operator.index(i)] for i, size in zip(index, shape, strict=True))
    except (TypeError, ValueError, IndexError):
        raise InputError("bad_index", name=name, index=index, shape=list(shape)) from None
