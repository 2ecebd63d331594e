"""Run the module twice in evaluation mode, and see whether it gives the same output."""

from collections.abc import Iterator

import torch

from transformer.own_code.checks.outputs import distance, output_of, rounding
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table
from transformer.own_code.checks.trial import Setup
from transformer.own_code.findings import Finding, Words
from transformer.own_code.recording.places import Place


def dropout_in_eval(subject: Subject) -> Iterator[Finding]:
    one, other = (output_of(subject.run(setup=Setup(dropout=True, seed=seed, output_only=True))) for seed in (1, 2))
    moved, noise = distance(one, other), rounding(subject.first, one)
    if moved.max() <= noise:
        return
    evidence, place = [Words("runs_differ", by=float(moved.max()))], Place()
    if subject.first.dropouts:
        place, probability = subject.first.dropouts[0]
        evidence.append(Words("dropout_is_on", probability=probability))
    values = torch.stack([one.flatten(), other.flatten()])
    picture = table(Words("table_runs"), values, moved.flatten() > noise, "run", "output_number")
    yield Finding("dropout_in_eval", *place, evidence, picture)
