"""`check`: run experiments on any Transformer, and say what is wrong and where."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from torch import Tensor, nn

from transformer.catalogue import LANGUAGES, terminal_language
from transformer.errors import InputError
from transformer.own_code.checks.batch import mixes_batch
from transformer.own_code.checks.finite import not_finite
from transformer.own_code.checks.formulas import sample_variance, unusual_scale, wrong_softmax_axis
from transformer.own_code.checks.future import sees_future
from transformer.own_code.checks.heads import scrambles_heads
from transformer.own_code.checks.inputs import Call, Hints
from transformer.own_code.checks.order import ignores_order
from transformer.own_code.checks.padding import reads_padding
from transformer.own_code.checks.parameters import shared_layers, unregistered_parameters, unused_parameters
from transformer.own_code.checks.randomness import dropout_in_eval
from transformer.own_code.checks.state import borrowed, with_weights
from transformer.own_code.checks.subject import Subject, described
from transformer.own_code.findings import FAULTS, NOTES, CannotCheck, Finding, Report, Skipped, Words
from transformer.own_code.watching import require_module

# Each is named after the kind of finding that it looks for.
EXPERIMENTS: list[Callable[[Subject], Iterable[Finding]]] = [
    not_finite, unregistered_parameters, scrambles_heads, wrong_softmax_axis,
    mixes_batch, sees_future, reads_padding, ignores_order,
    unusual_scale, shared_layers, sample_variance, unused_parameters, dropout_in_eval,
]  # fmt: skip


def check(
    module: nn.Module,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    pad_id: int | None = None,
    padding: Tensor | None = None,
    causal: int | str | None = None,
    batch_first: bool = True,
    language: str | None = None,
) -> Report:
    """Calls `module(*inputs, **kwargs)` several times with small changes, and leaves the module as it was.

    `causal` is the position or keyword of the input that must not see its own future. `pad_id` is the padding token.
    If the first input holds vectors and not ids, `padding` marks its padding: [batch, token], true at padding.
    """
    require_module(module, "check")
    language = language or terminal_language()
    if language not in LANGUAGES:
        raise InputError("bad_report_language", value=language)
    call = Call(module, inputs, kwargs or {})
    hints = Hints(call.key_of(causal), pad_id, padding, batch_first)
    findings: list[Finding] = []
    skipped: list[Skipped] = []
    module = with_weights(module, partial(call.made_on, tensors=call.tensors))
    with borrowed(module):
        subject = Subject(module, call, hints)
        for experiment in EXPERIMENTS:
            kind = experiment.__name__
            try:
                for finding in experiment(subject):
                    add(finding, findings, language)
            except CannotCheck as why:
                skipped.append(Skipped(kind, why.reason, language))
            except Exception as error:  # one experiment that fails must not cost the user the others
                skipped.append(Skipped(kind, Words("skip_failed", error=described(error)), language))
    faults, notes = ([each for each in findings if each.kind in kinds] for kinds in (FAULTS, NOTES))
    return Report(faults, notes, skipped, language)


def add(new: Finding, findings: list[Finding], language: str) -> None:
    """One wrong line is one finding, however many layers run it."""
    new.language = language
    for old in findings:
        if (old.kind, old.file, old.line, old.evidence[0].key) == (new.kind, new.file, new.line, new.evidence[0].key):
            if new.where not in (old.where, *old.also):
                old.also.append(new.where)
            return
    findings.append(new)
