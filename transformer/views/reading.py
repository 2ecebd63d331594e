"""One readable thing beside a step's picture, computed from that step."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from transformer.catalogue import phrase
from transformer.labs import neighbours
from transformer.labs.heads import STARING, end_stare, most_staring
from transformer.trace.address import Head
from transformer.trace.arithmetic import Expression
from transformer.trace.trace import Trace
from transformer.views import naming
from transformer.views.digits import Writer, isolated
from transformer.views.panel import Payload
from transformer.views.sheet import TOKEN_AXES, Sheet

SHOWN = 4
_GUESSED_FROM = ("input", "residual", "norm_output", "stack_output")


class Finding(NamedTuple):
    label: str
    value: float
    arithmetic: Callable[[Writer], list[Payload]]


def with_reading(scene: Payload, sheet: Sheet, picked: int | None, whole: bool) -> Payload:
    """The arithmetic of a picked finding takes the place of the cell's."""
    if sheet.trace.address(sheet.name).role == "weights":
        return scene | {"reading": _of_head(sheet)}
    if sheet.axes[-1:] != ("feature",) or sheet.axes[-2] not in TOKEN_AXES:
        return scene
    labels = naming.distinct(sheet.trace.tokens_along(sheet.name, sheet.axes[-2]).labels)
    if len(labels) != sheet.trace[sheet.name].shape[-2]:  # BatchNorm's statistics belong to no token
        return scene
    kind, findings = _findings(sheet, labels)
    if not findings:
        return scene
    if picked is not None and 0 <= picked < len(findings):
        scene = scene | {"arithmetic": findings[picked].arithmetic(Writer(sheet.trace, sheet.language, whole))}
    text = phrase(f"meaning.reading_{kind}", sheet.language, token=isolated(labels[sheet.cell[-2]]))
    entries = [
        {"label": each.label, "value": each.value, "action": {"finding": at}, "picked": at == picked}
        for at, each in enumerate(findings)
    ]
    return scene | {"reading": {"text": text, "entries": entries}}


def _findings(sheet: Sheet, labels: list[str]) -> tuple[str, list[Finding]]:
    trace, name, position = sheet.trace, sheet.name, sheet.cell[-2]
    address, own = trace.address(name), isolated(labels[position])

    def cosine(other: str, value: float, expression: Callable[[], Expression]) -> Finding:
        return Finding(other, value, lambda writer: [writer.line(f"cos[{own}, {isolated(other)}]", expression())])

    if address.role == "embedding":
        token = trace.tokens_along(name, "token").ids[position]
        return "nearest", [
            cosine(
                sheet.vocabulary.label(other, [token]), value, partial(neighbours.cosine_of_tokens, trace, token, other)
            )
            for other, value in neighbours.nearest_tokens(trace, token, SHOWN)
        ]
    if address.stack == "decoder" and naming.part(address) in _GUESSED_FROM and _is_on_the_stream(trace, name):
        probe = trace.probe(name, position)
        best = probe["probabilities"][0, 0].nan_to_num().topk(min(SHOWN, probe["logits"].shape[-1]))
        words = [sheet.vocabulary.label(each, trace.target_ids[: position + 1]) for each in best.indices.tolist()]
        return "guess", [
            Finding(word, chance, partial(guess_in_digits, probe, token, word))
            for word, token, chance in zip(words, best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    def alike(other: int) -> Expression:
        return neighbours.cosine(
            *(neighbours.vector(trace, name, (*sheet.cell[:-2], at, None)) for at in (position, other))
        )

    found = neighbours.nearest(trace[name][sheet.cell[:-2]], position, SHOWN)
    kind = (
        "position" if address.role == "positions" else "grown" if naming.part(address) in _GUESSED_FROM[1:] else "alike"
    )
    return kind, [cosine(labels[other], value, partial(alike, other)) for other, value in found]


def _is_on_the_stream(trace: Trace, name: str) -> bool:
    return "logits" in trace and (name in trace.stream("decoder") or name == "decoder.output")


def guess_in_digits(probe: Trace, token: int, label: str, writer: Writer) -> list[Payload]:
    """The probe's own numbers are in no step of the walkthrough, so they lead nowhere."""
    return [
        writer.line(f"{symbol}[{isolated(label)}]", probe.explain(step, (0, 0, token)).expression) | {"leads": None}
        for symbol, step in (("L", "logits"), ("P", "probabilities"))
    ]


def _of_head(sheet: Sheet) -> Payload | None:
    """Says so if this head stares at the end token, and else offers one that does."""
    trace, address, language = sheet.trace, sheet.trace.address(sheet.name), sheet.language
    kind = address.attention_kind
    key, weight = end_stare(trace, Head(kind, address.layer or 0, sheet.cell[1]))
    token = isolated(trace.tokens_along(sheet.name, "key").labels[key])
    if weight > STARING:
        return {"text": phrase("meaning.stares", language, token=token, weight=weight), "entries": []}
    rows, keys = (naming.distinct(trace.tokens_along(sheet.name, axis).labels) for axis in ("query", "key"))
    row = trace[sheet.name][sheet.cell[:3]].nan_to_num().topk(min(2, len(keys)))
    entries: list[Payload] = [
        {"label": keys[at], "value": value, "action": {"name": sheet.name, "index": [*sheet.cell[:3], at]}}
        for at, value in zip(row.indices.tolist(), row.values.tolist(), strict=True)
    ]
    if other := most_staring(trace, kind):
        label = phrase("meaning.show_staring", language, token=isolated(keys[end_stare(trace, other)[0]]))
        entries.append({"label": label, "action": {"layer": other.layer, "head": other.head}})
    return {
        "text": phrase("meaning.reading_attends", language, token=isolated(rows[sheet.cell[2]])),
        "entries": entries,
    }
