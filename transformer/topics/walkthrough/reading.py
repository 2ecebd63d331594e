"""One readable thing beside a step's picture, computed from that step."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from transformer.analysis import neighbours
from transformer.analysis.heads import STARING, end_stare, most_staring
from transformer.catalogue import phrase
from transformer.topics.walkthrough.protocol import ChooseHead, PickFinding
from transformer.trace.address import Head
from transformer.trace.arithmetic import Expression, Index, total
from transformer.trace.operations.base import Reader
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.candidates import guess_in_digits
from transformer.ui.digits import Writer, isolated
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.protocol import PickCell, Reading, ReadingEntry, WrittenLine

SHOWN = 4
_GUESSED_FROM = ("input", "residual", "norm_output", "stack_output")


class Finding(NamedTuple):
    label: str
    value: float
    arithmetic: Callable[[Writer], list[WrittenLine]]


def step_reading(slices: MatrixSlices, picked: int | None, whole: bool) -> tuple[Reading | None, list[WrittenLine]]:
    """With the arithmetic of the picked finding, if there is one."""
    role = slices.trace.address(slices.name).role
    if role == "weights":
        return _of_head(slices, picked is not None, whole)
    if role == "scores":
        return _highest_score(slices), []
    if role == "activation" and slices.trace.address(slices.name).sublayer == "feed_forward":
        return _active_features(slices), []
    if slices.axes[-1:] != ("feature",) or slices.axes[-2] not in naming.TOKEN_AXES:
        return None, []
    labels = naming.distinct(slices.trace.tokens_along(slices.name, slices.axes[-2]).labels)
    if len(labels) != slices.trace[slices.name].shape[-2]:  # BatchNorm's statistics belong to no token
        return None, []
    kind, findings = _findings(slices, labels)
    if not findings:
        return None, []
    lines = []
    if picked is not None and 0 <= picked < len(findings):
        lines = findings[picked].arithmetic(Writer(slices.trace, slices.language, whole))
    text = phrase(f"meaning.reading_{kind}", slices.language, token=isolated(labels[slices.cell[-2]]))
    entries = [ReadingEntry(each.label, each.value, PickFinding(at), at == picked) for at, each in enumerate(findings)]
    return Reading(text, entries), lines


def _findings(slices: MatrixSlices, labels: list[str]) -> tuple[str, list[Finding]]:
    trace, name, position = slices.trace, slices.name, slices.cell[-2]
    address, own = trace.address(name), isolated(labels[position])

    def cosine(other: str, value: float, expression: Callable[[], Expression]) -> Finding:
        return Finding(other, value, lambda writer: [writer.line(f"cos[{own}, {isolated(other)}]", expression())])

    if address.role == "embedding":
        token = trace.tokens_along(name, "token").ids[position]
        return "nearest", [
            cosine(
                slices.vocabulary.label(other, [token]),
                value,
                partial(neighbours.cosine_of_tokens, trace, token, other),
            )
            for other, value in neighbours.nearest_tokens(trace, token, SHOWN)
        ]
    if address.stack == "decoder" and naming.part(address) in _GUESSED_FROM and _is_on_the_stream(trace, name):
        probe = trace.probe(name, position)
        best = probe["probabilities"][0, 0].nan_to_num().topk(min(SHOWN, probe["logits"].shape[-1]))
        words = [slices.vocabulary.label(each, trace.target_ids[: position + 1]) for each in best.indices.tolist()]
        return "guess", [
            Finding(word, chance, partial(guess_in_digits, probe, token, word))
            for word, token, chance in zip(words, best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    def alike(other: int) -> Expression:
        return neighbours.cosine(
            *(neighbours.vector(trace, name, (*slices.cell[:-2], at, None)) for at in (position, other))
        )

    vectors = trace[name][slices.cell[:-2]]
    found = neighbours.nearest(vectors, position, SHOWN) if vectors[position].any() else []  # zeros are like nothing
    kind = (
        "position" if address.role == "positions" else "grown" if naming.part(address) in _GUESSED_FROM[1:] else "alike"
    )
    return kind, [cosine(labels[other], value, partial(alike, other)) for other, value in found]


def _is_on_the_stream(trace: Trace, name: str) -> bool:
    return "logits" in trace and (name in trace.stream("decoder") or name == "decoder.output")


def cell_entry(slices: MatrixSlices, label: str, cell: Index) -> ReadingEntry:
    """A button that selects a cell of the step."""
    value = slices.trace[slices.name][cell].nan_to_num().item()
    return ReadingEntry(label, value, PickCell(slices.name, cell))


def ranked_keys(slices: MatrixSlices, highest: bool) -> list[ReadingEntry]:
    """The selected query's first two keys, of those that the mask lets it see."""
    trace, row = slices.trace, slices.cell[:3]
    labels = naming.distinct(trace.tokens_along(slices.name, "key").labels)
    hidden = trace[trace.address(slices.name).forward.beside("masked").name][row].isneginf()
    order = trace[slices.name][row].nan_to_num().argsort(descending=highest, stable=True)
    return [cell_entry(slices, labels[key], (*row, key)) for key in order[~hidden[order]][:2].tolist()]


def _highest_score(slices: MatrixSlices) -> Reading:
    queries, keys = (naming.labels_along(slices.trace, slices.name, axis) for axis in ("query", "key"))
    query, key = divmod(int(slices.trace[slices.name][slices.cell[:2]].nan_to_num().argmax()), len(keys))
    label = f"{isolated(queries[query])} · {isolated(keys[key])}"
    entry = cell_entry(slices, label, (*slices.cell[:2], query, key))
    return Reading(phrase("steps.highest_score", slices.language), [entry])


def _active_features(slices: MatrixSlices) -> Reading:
    """Few are, so it says why the picture is pale, and leads to the cells that are not."""
    row, language = slices.cell[:2], slices.language
    token = naming.distinct(slices.trace.tokens_along(slices.name, "token").labels)[row[1]]
    values = slices.trace[slices.name][row].nan_to_num()
    count = int((values > 0).sum())
    entries = [
        cell_entry(slices, phrase("steps.feature_number", language, number=feature), (*row, feature))
        for feature in values.topk(min(SHOWN, count)).indices.tolist()
    ]
    text = phrase("steps.active_features", language, token=isolated(token), total=len(values), count=count)
    return Reading(text, entries)


def _of_head(slices: MatrixSlices, shows_total: bool, whole: bool) -> tuple[Reading, list[WrittenLine]]:
    """Where the selected query looks, or that the head stares at an end token; and the total of the query's weights."""
    trace, address, language = slices.trace, slices.trace.address(slices.name), slices.language
    kind = address.attention_kind
    queries, keys = (naming.labels_along(trace, slices.name, axis) for axis in ("query", "key"))
    query = isolated(queries[slices.cell[2]])
    key, weight = end_stare(trace, Head(kind, address.layer or 0, slices.cell[1]))
    if weight > STARING:
        text, entries = phrase("meaning.stares", language, token=isolated(keys[key]), weight=weight), []
    else:
        text, entries = phrase("meaning.reading_attends", language, token=query), ranked_keys(slices, highest=True)

    summed = total(Reader(trace.name_of).along(trace[slices.name], *slices.cell[:3], None))
    label, value = phrase("steps.total_weight", language, token=query), trace[slices.name][slices.cell[:3]].nansum()
    entries.append(ReadingEntry(label, value.item(), PickFinding(len(entries)), shows_total))
    if weight <= STARING and (other := most_staring(trace, kind)):
        label = phrase("meaning.show_staring", language, token=isolated(keys[end_stare(trace, other)[0]]))
        entries.append(ReadingEntry(label, None, ChooseHead(other.layer, other.head)))
    lines = [Writer(trace, language, whole).line(f"Σ Â[{query}]", summed)] if shows_total else []
    return Reading(text, entries), lines
