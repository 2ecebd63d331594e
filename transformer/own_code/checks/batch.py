"""Change one sentence, and see whether the output of another moves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from transformer.own_code.checks import outputs
from transformer.own_code.checks.conditions import first_finding, require_finite
from transformer.own_code.checks.culprit import culprit, suspect
from transformer.own_code.checks.nested import Path
from transformer.own_code.checks.outputs import distance, output_of, rounding
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table, worst
from transformer.own_code.checks.trial import Setup
from transformer.own_code.findings import CannotCheck, Finding, Words

MOST_CHANGES = 4


def mixes_batch(subject: Subject) -> Iterator[Finding]:
    require_finite(subject)
    if subject.sentences[0].batch == 1:
        subject = doubled(subject)
    yield from first_finding(subject, partial(change_each_sentence, subject))


def doubled(subject: Subject) -> Subject:
    """A batch of two, from a batch of one. Every other input with a first axis of 1 is taken to be its mask."""
    changes = {path: torch.cat([each, each]) for path, each in subject.tensors.items() if each.shape[:1] == (1,)}
    for tokens in subject.sentences:
        changes |= tokens.holding(torch.cat([tokens.values, tokens.values]))
    try:
        return subject.with_inputs(changes)
    except Exception as error:
        raise CannotCheck("one_sentence") from error


def change_each_sentence(subject: Subject, setup: Setup) -> Finding | None:
    batch, lengths = subject.sentences[0].batch, [each.length for each in subject.sentences]
    sentences, before = torch.arange(batch), subject.run(setup=setup)
    changed = sentences if batch <= MOST_CHANGES else sentences[[0, 1, -2, -1]]

    def changes(sentence: Tensor, padding_too: bool = False) -> dict[Path, Tensor]:
        is_chosen = (sentences == sentence)[:, None]
        inputs = [tokens.changed((tokens.real | padding_too) & is_chosen) for tokens in subject.sentences]
        return {path: tensor for each in inputs for path, tensor in each.items()}

    rows = []
    for sentence in changed:
        after = subject.run(changes(sentence), replace(setup, output_only=True))
        if not (layouts := outputs.by_sentence(distance(output_of(before), output_of(after)), batch, lengths)):
            raise CannotCheck("no_batch_axis")
        rows.append(torch.stack(layouts))
    is_other, noise = sentences != changed[:, None], rounding(subject.first, output_of(before))
    moved = min(torch.stack(rows, dim=1), key=lambda each: float((each * is_other).max()))  # [changed, sentence]
    if (moved * is_other).max() <= noise:
        return None

    row, other = worst(moved * is_other)
    after = subject.run_with_same_masks(changes(changed[row], padding_too=True), setup)
    found = culprit(subject.first, before, after) or suspect(subject.first, batch)
    evidence = [Words("batch_moved", sentence=int(changed[row]), other=other, by=float(moved[row, other]))]
    if found.attention is not None:
        rows_seen, _, queries, _ = before.seen.attention[found.attention].weights.shape
        if queries == batch and rows_seen in lengths:
            evidence.append(Words("attends_along_batch", batch=batch, length=rows_seen))
    picture = table(
        Words("table_batch"), moved, is_other & (moved > noise), "changed_sentence", "sentence", changed.tolist()
    )
    return Finding("mixes_batch", *found.place, evidence + found.evidence, picture)
