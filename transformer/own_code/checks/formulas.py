"""Holds each recorded attention and norm against its formula."""

from collections.abc import Iterator
from math import isclose, prod, sqrt

import torch

from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table, worst
from transformer.own_code.findings import CannotCheck, Finding, Words


def wrong_softmax_axis(subject: Subject) -> Iterator[Finding]:
    for attention in subject.first.seen.attention:
        if attention.softmax_over == "key":
            continue
        sums = attention.weights.sum(-1)
        sentence, head, query = worst((sums - 1).abs().nan_to_num())
        evidence = [
            Words(f"softmax_over_{attention.softmax_over}"),
            Words("weights_sum", head=head, query=query, sum=float(sums[sentence, head, query])),
        ]
        caption, wrong = Words("table_weights", sentence=sentence, head=head), (sums[sentence, head] - 1).abs() > 1e-3
        picture = table(caption, attention.weights[sentence, head], wrong[:, None], "query", "key")
        yield Finding("wrong_softmax_axis", attention.name, attention.file, attention.line, evidence, picture)
    subject.require_all_attention_seen()


def unusual_scale(subject: Subject) -> Iterator[Finding]:
    for attention in subject.first.seen.attention:
        _, heads, _, d = attention.q.shape
        divisor = 1 / attention.scale if attention.scale else torch.inf
        if isclose(divisor, sqrt(d), rel_tol=0.02):
            continue
        known = {"none": 1, "d": d, "width": sqrt(heads * d), "multiplied": 1 / sqrt(d)}
        case = next((name for name, value in known.items() if isclose(divisor, value, rel_tol=0.02)), "other")
        evidence = Words(f"scale_{case}", divisor=divisor, d=d, root=sqrt(d), width=heads * d)
        divisors = torch.tensor([divisor, sqrt(d)])
        spreads = (attention.q @ attention.k.mT).std(correction=0) / divisors
        rows, columns = [Words("as_written"), Words("usual")], [Words("divisor"), Words("spread_of_scores")]
        values, wrong = torch.stack([divisors, spreads], dim=1), torch.tensor([[True], [False]])
        picture = table(Words("table_scale"), values, wrong, "formula", "measure", rows, columns)
        yield Finding("unusual_scale", attention.name, attention.file, attention.line, [evidence], picture)
    subject.require_all_attention_seen()


def sample_variance(subject: Subject) -> Iterator[Finding]:
    if not subject.first.seen.norms:
        raise CannotCheck("no_norm")
    for norm in subject.first.seen.norms:
        if norm.correction:
            count = prod(norm.input.shape[axis] for axis in norm.axes)
            used = norm.variance.flatten()
            values = torch.stack([used, used * (count - 1) / count])
            evidence = Words(
                "divides_by_less", less=count - 1, count=count, used=float(used[0]), usual=float(values[1, 0])
            )
            rows, wrong = [Words("as_written"), Words("usual")], torch.tensor([[True], [False]])
            picture = table(Words("table_variance"), values, wrong, "formula", "statistic", rows)
            yield Finding("sample_variance", norm.name, norm.file, norm.line, [evidence], picture)
