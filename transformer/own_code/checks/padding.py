"""Put words where the padding is, keep the masks, and see whether a real output moves."""

from collections.abc import Iterator
from functools import partial

from torch import Tensor

from transformer.own_code.checks import outputs
from transformer.own_code.checks.conditions import first_finding, masks_only_in_training, observed, require_finite
from transformer.own_code.checks.culprit import about_the_mask, culprit, suspect
from transformer.own_code.checks.inputs import Sentences
from transformer.own_code.checks.nested import Path
from transformer.own_code.checks.outputs import distance, output_of, rounding
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table, worst
from transformer.own_code.checks.trial import Setup
from transformer.own_code.findings import CannotCheck, Finding, Words
from transformer.own_code.recording.graph import ancestors
from transformer.own_code.recording.operations import LINEARS, PRODUCTS


def reads_padding(subject: Subject) -> Iterator[Finding]:
    if subject.hints.pad_id is None and subject.hints.padding is None:
        raise CannotCheck("no_pad_id")
    require_finite(subject)
    if not any(each.padding.any() for each in subject.sentences):
        subject = with_padding(subject)
        require_finite(subject)
    for tokens in subject.sentences:
        if tokens.padding.any():
            if masks_come_from_vectors(subject, tokens):
                raise CannotCheck("masks_from_vectors")
            training = tokens is subject.causal and masks_only_in_training(subject, tokens)
            yield from first_finding(subject, partial(change_the_padding, subject, tokens), training)


def with_padding(subject: Subject) -> Subject:
    """Shortens the last sentence. That is fair only if the module makes all its masks itself."""
    with_ids = [each for each in subject.sentences if each.lookups and each.length > 2]
    if subject.hints.pad_id is None or len(with_ids) != len(subject.tensors) or subject.call.leaves_out_a_mask():
        raise CannotCheck("no_padding")
    changes: dict[Path, Tensor] = {}
    for tokens in with_ids:
        ids = tokens.values.clone()
        ids[-1, -(tokens.length // 3) :] = subject.hints.pad_id
        changes |= tokens.holding(ids)
    return subject.with_inputs(changes)


def masks_come_from_vectors(subject: Subject, tokens: Sentences) -> bool:
    """As in `x.sum(-1) != 0`. Such a mask would change with the padding, so the experiment would be unfair."""
    inputs = {subject.first.inputs[path] for path in tokens.paths}
    tests = [step.parents[0] for step in subject.first.steps if step.name in ("eq", "ne", "gt", "sign", "bool", "any")]
    for tested in tests:
        if tested.has_fractions and len(tested.shape) > 1:
            before = set(ancestors(tested))
            if inputs & before and not any(step.name in LINEARS | PRODUCTS for step in before):
                return True
    return False


def real_outputs(subject: Subject, moved: Tensor) -> list[Tensor]:
    """Every way to read the output as [batch, token], with 0 at padding; or as [batch, 1], if it is pooled."""
    found = []
    for tokens in subject.sentences:
        found += [layout * tokens.real for layout in outputs.by_token(moved, tokens.batch, tokens.length)]
    batch = subject.sentences[0].batch
    if not found and outputs.is_pooled(moved, batch):
        found = [moved.reshape(batch, -1).amax(1, keepdim=True)]
    if not found:
        raise CannotCheck("no_token_axis")
    return found


def change_the_padding(subject: Subject, tokens: Sentences, setup: Setup) -> Finding | None:
    observe = observed(subject, subject.causal) if subject.causal else output_of
    before, after = subject.run(setup=setup), subject.run_with_same_masks(tokens.changed(tokens.padding), setup)
    has_words = tokens.real.any(1, keepdim=True)
    layouts = [each * has_words for each in real_outputs(subject, distance(observe(before), observe(after)))]
    moved, noise = min(layouts, key=lambda each: float(each.max())), rounding(subject.first, observe(before))
    if moved.max() <= noise:
        return None
    sentence, output = worst(moved)
    found = culprit(subject.first, before, after) or suspect(subject.first, tokens.length)
    key = "padding_moved_pooled" if moved.shape[1] == 1 else "padding_moved"
    evidence = [Words(key, name=tokens.name, sentence=sentence, output=output, by=float(moved.max()))]
    evidence += about_the_mask(subject.first, found, tokens.padding[:, None])
    picture = table(Words("table_padding"), moved, moved > noise, "sentence", "output")
    return Finding("reads_padding", *found.place, evidence, picture)
