"""Change one token, and see whether an earlier output moves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from transformer.own_code.checks import outputs
from transformer.own_code.checks.conditions import first_finding, masks_only_in_training, observed, require_finite
from transformer.own_code.checks.culprit import about_the_mask, culprit, suspect
from transformer.own_code.checks.inputs import Sentences
from transformer.own_code.checks.outputs import distance, output_of, rounding
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table, worst
from transformer.own_code.checks.trial import Setup
from transformer.own_code.findings import CannotCheck, Finding, Words

MOST_CHANGES = 10


def sees_future(subject: Subject) -> Iterator[Finding]:
    if subject.hints.causal is None:
        raise CannotCheck("no_causal")
    require_finite(subject)
    if subject.causal is None:
        raise CannotCheck("causal_has_no_tokens")
    if not (subject.causal.real.sum(1) > 1).any():
        raise CannotCheck("too_short", name=subject.causal.name, least=2)
    experiment = partial(change_each_token, subject, subject.causal)
    training = masks_only_in_training(subject, subject.causal)
    if training and (in_evaluation := experiment(Setup())):
        yield replace(in_evaluation, kind="mask_only_in_training")
    yield from first_finding(subject, experiment, training)


def change_each_token(subject: Subject, tokens: Sentences, setup: Setup) -> Finding | None:
    observe, before = observed(subject, tokens), subject.run(setup=setup)
    usable = tokens.real.any(0).nonzero()[:, 0]
    changed = usable[torch.linspace(0, len(usable) - 1, min(len(usable), MOST_CHANGES)).round().long()]
    positions, counted = torch.arange(tokens.length), tokens.real & ~hidden_padding(subject, tokens)
    rows, quick = [], replace(setup, output_only=observe is output_of)
    for position in changed:
        after = subject.run(tokens.changed(tokens.real & (positions == position)), quick)
        layouts = outputs.by_token(distance(observe(before), observe(after)), tokens.batch, tokens.length, 2)
        rows.append(torch.stack([(layout * counted).amax(0) for layout in layouts]))
    is_earlier, noise = positions < changed[:, None], rounding(subject.first, observe(before))
    moved = min(torch.stack(rows, dim=1), key=lambda each: float((each * is_earlier).max()))  # [changed, output]
    if (moved * is_earlier).max() <= noise:
        if moved.max() <= noise and not subject.zero_parameters:
            raise CannotCheck("no_effect", name=tokens.name)
        return None

    row, output = worst(moved * is_earlier)
    after = subject.run_with_same_masks(tokens.changed((positions >= changed[row]).expand_as(counted)), setup)
    found = culprit(subject.first, before, after) or suspect(subject.first, tokens.length)
    key = "future_moved" if observe is output_of else "future_moved_inside"
    evidence = Words(key, name=tokens.name, token=int(changed[row]), output=output, by=float(moved[row, output]))
    why = about_the_mask(subject.first, found, (positions > positions[:, None])[None])
    wrong = is_earlier & (moved > noise)
    picture = table(Words("table_future"), moved, wrong, "changed_token", "output", changed.tolist())
    return Finding("sees_future", *found.place, [evidence, *why], picture)


def hidden_padding(subject: Subject, tokens: Sentences) -> Tensor:
    """Padding that the user did not name. A mask hides all its keys, so it looks everywhere, and that does no harm."""
    hidden = torch.zeros_like(tokens.real)
    for index in subject.reading(tokens) if subject.hints.pad_id is None else []:
        blind = (subject.first.seen.attention[index].bias < -1e3).all(-1).all(1)
        if blind.shape == hidden.shape:
            hidden |= blind if tokens.batch == 1 else blind & ~blind.all(0)
    return hidden
