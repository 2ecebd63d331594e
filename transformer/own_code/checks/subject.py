"""The module under test, with its inputs and a first pass. Every experiment starts from it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import torch
from torch import Tensor, nn

from transformer.errors import InputError
from transformer.own_code.checks.inputs import Call, Hints, Sentences, sentences_in
from transformer.own_code.checks.nested import Path, tensors_in
from transformer.own_code.checks.state import Attributes, held_tensors, seed_everything, values_replaced
from transformer.own_code.checks.trial import Setup, Trial
from transformer.own_code.findings import CannotCheck
from transformer.own_code.recording.graph import ancestors
from transformer.own_code.recording.places import all_modules

HALVES = (torch.float16, torch.bfloat16)


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"


def widened(tensor: Tensor) -> Tensor:
    return tensor.float() if tensor.dtype in HALVES else tensor


def zero_parameters(held: dict[Tensor, str], first: Trial) -> list[Tensor]:
    """Those that are still 0. Biases are left out: a vector that is only added hides nothing."""
    added = {first.trainable.get(parent) for step in first.steps if step.name == "add" for parent in step.parents}
    return [
        tensor
        for tensor, name in held.items()
        if isinstance(tensor, nn.Parameter)
        and tensor.is_floating_point()
        and not (tensor.dim() == 1 and (tensor in added or name.endswith("bias")))
        and (tensor.abs() < 1e-4).all()
    ]


class Subject:
    def __init__(self, module: nn.Module, call: Call, hints: Hints) -> None:
        self.module, self.call, self.hints = module, call, hints
        self.modules, self.held = all_modules(module), held_tensors(module)
        self.attributes = Attributes(self.modules)
        self.buffers = [each for each in self.held if not isinstance(each, nn.Parameter)]
        self.tensors = call.tensors
        try:
            self.first = self.run(setup=Setup(every_step=True), as_given=True)
        except InputError:
            raise
        except Exception as error:
            raise InputError("module_fails", error=described(error)) from error
        self.sentences = sentences_in(call, self.tensors, self.first, hints)
        self.zero_parameters = zero_parameters(self.held, self.first)

    def with_inputs(self, changes: dict[Path, Tensor]) -> "Subject":
        other = copy.copy(self)
        other.tensors = self.tensors | changes
        other.first = other.run(setup=Setup(every_step=True), as_given=True)
        other.sentences = sentences_in(self.call, other.tensors, other.first, replace(self.hints, padding=None))
        return other

    def run(
        self,
        changes: dict[Path, Tensor] | None = None,
        setup: Setup | None = None,
        as_given: bool = False,
        gradients: bool = False,
    ) -> Trial:
        """One pass, which leaves no state for the next. Half precision hides small effects, so it is widened."""
        trial = Trial(self.modules, setup or Setup())
        given = self.tensors | (changes or {})
        tensors = {path: (each if as_given else widened(each)).detach().clone() for path, each in given.items()}
        trial.inputs = {path: trial.graph.node(each) for path, each in tensors.items()}
        seed_everything(trial.setup.seed)
        with (
            self.attributes,
            values_replaced(self.buffers, torch.clone),
            values_replaced([] if as_given else [each for each in self.held if each.dtype in HALVES], widened),
            torch.set_grad_enabled(gradients),
        ):
            if trial.setup.training:
                self.module.train()
            with trial:
                result = self.call.made_on(self.module, tensors)
        trial.outputs = [each for _, each in tensors_in(result) if each.is_floating_point()]
        return trial

    def run_with_same_masks(self, changes: dict[Path, Tensor], setup: Setup) -> Trial:
        """Only the embeddings get the changed ids. Masks that the module makes from its ids stay as they were."""
        with_ids = [each for each in self.sentences if each.lookups and each.paths[0] in changes]
        if not with_ids:
            return self.run(changes, setup)
        lookups = self.run(changes, setup).lookups
        ids = {index: lookups[index].ids for each in with_ids for index in each.lookups}
        vectors = {path: tensor for path, tensor in changes.items() if tensor.is_floating_point()}
        return self.run(vectors, replace(setup, ids=ids))

    @contextmanager
    def zeros_filled(self) -> Iterator[None]:
        """Parameters that start at 0, such as a position table or a last layer, hide what training would show."""
        random = torch.Generator().manual_seed(0)
        with values_replaced(self.zero_parameters, lambda old: 0.2 * torch.randn(old.shape, generator=random).to(old)):
            yield

    def require_sentences(self) -> list[Sentences]:
        if not self.sentences:
            raise CannotCheck("no_sentences")
        if self.first.output is None:
            raise CannotCheck("no_output")
        return self.sentences

    def require_all_attention_seen(self) -> None:
        """Called after a check of the attentions, so that one which was not recognized does not pass in silence."""
        if not self.first.seen.attention:
            raise CannotCheck("no_attention")
        if places := [softmax.place for softmax in self.first.softmaxes.values()]:
            raise CannotCheck("softmax_not_followed", file=places[0].file, line=places[0].line)

    @property
    def causal(self) -> Sentences | None:
        return next((each for each in self.sentences if self.hints.causal in [path[0] for path in each.paths]), None)

    def reading(self, sentences: Sentences) -> list[int]:
        """Which attentions have these tokens as their keys. Keys that depend on two inputs are the decoder's."""
        found = []
        for index, wiring in enumerate(self.first.wirings):
            before = set(ancestors(wiring.k.node))
            inputs = [each for each in self.sentences if any(self.first.inputs[path] in before for path in each.paths)]
            if inputs and sentences is (self.causal if self.causal in inputs else inputs[-1]):
                found.append(index)
        return found
