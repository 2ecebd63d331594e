"""The static picture that a saved notebook keeps of a view: the first numbers of its first screen."""

import base64
from collections.abc import Iterator
from html import escape
from typing import TypeVar

import msgspec
import torch
from torch import Tensor

from transformer.catalogue import phrase, terminal_language
from transformer.embed.arrival import read_language
from transformer.embed.requests import Reply, ScreenRequest
from transformer.embed.view import View
from transformer.export.still_matrix import still_matrix, still_overlay
from transformer.topics.attention.maps import MEAN, head_id
from transformer.topics.attention.protocol import Attention
from transformer.ui.protocol import Bars, Heading, PackedPanel, Text
from transformer.ui.url_state import UrlState

MOST_PICTURES = 3
MOST_BARS = 16

Part = TypeVar("Part")


def still(view: View) -> tuple[str, str]:
    """HTML with no script, and one line of plain text. A screen without numbers gives the sentence's attention."""
    language = read_language(UrlState({"lang": terminal_language()} | view.start.params))
    reply = _screen(view, view.start.page, view.start.params, language)
    pictures = _pictures(reply, language)
    headings = [each.text for each in _parts(reply, Heading) if pictures]
    if not pictures and not view.own_page:
        pictures = _pictures(_screen(view, "attention", {}, language), language)
    credit = msgspec.structs.astuple(reply.response.credit) if reply.response else ()
    problems = [each.text for each in _parts(reply, Text) if each.style == "problem"]
    summary = " · ".join(filter(None, [*headings[:1], *credit, *problems, reply.error]))
    markup = (
        f"<p><b>{escape(summary)}</b></p><p>{' '.join(pictures)}</p>"
        f"<p><small>{phrase('notebook.still', language)}</small></p>"
    )
    return f'<div class="tex2jax_ignore" lang="{language}">{markup}</div>', summary


def _screen(view: View, page: str, params: dict[str, str], language: str) -> Reply:
    request = ScreenRequest(page=page, run=view.start.run, params=params | {"lang": language})
    return view.reply(msgspec.json.encode(request).decode(), language)[0]


def _parts(data: object, kind: type[Part]) -> Iterator[Part]:
    """Those of one type, however deep, in the order of the screen."""
    if isinstance(data, kind):
        yield data
    elif isinstance(data, msgspec.Struct | list | tuple):
        for each in msgspec.structs.astuple(data) if isinstance(data, msgspec.Struct) else data:
            yield from _parts(each, kind)


def _pictures(reply: Reply, language: str) -> list[str]:
    """The matrix that holds the result and those that lead to it, or else the first ones."""
    if attention := next(_parts(reply, Attention), None):
        return [_opened_head(attention, language)]
    if matrices := list(_parts(reply, PackedPanel)):
        end = next((at + 1 for at, each in enumerate(matrices) if each.result), 0)
        return [_matrix(each) for each in matrices[: max(end, MOST_PICTURES)][-MOST_PICTURES:]]
    return [_bars(each) for each in _parts(reply, Bars) if each.bars][:MOST_PICTURES]


def _unpacked(packed: str, rows: int) -> Tensor:
    return torch.frombuffer(bytearray(base64.b64decode(packed)), dtype=torch.float32).view(rows, -1)


def _matrix(panel: PackedPanel) -> str:
    rows, columns = ((axis.name, axis.labels or list(map(str, axis.indices))) for axis in (panel.rows, panel.columns))
    values = _unpacked(panel.values, len(panel.rows.indices))
    return still_matrix(values, rows, columns, panel.title, are_weights=panel.scale == "weights")


def _bars(chart: Bars) -> str:
    shown = chart.bars[:MOST_BARS]
    values = torch.tensor([list(each.values) for each in shown])
    return still_matrix(values.T, ("", chart.series), ("", [each.label for each in shown]), chart.title)


def _opened_head(block: Attention, language: str) -> str:
    chosen = block.selection
    kind = next(each for each in block.kinds if each.kind == chosen.kind)
    weights = _unpacked(block.heads[head_id(chosen.kind, chosen.layer, chosen.head)]["weights"], len(kind.queries))
    title = [
        phrase("browser.given" if kind.watched else f"browser.{kind.kind}", language),
        phrase("browser.layer_number", language, number=chosen.layer),
        phrase("browser.mean_of_heads" if chosen.head == MEAN else "browser.head_number", language, number=chosen.head),
    ]
    if image := block.image:
        title.append(phrase("browser.weights_of", language, query=kind.queries[chosen.token]))
        on_patches = weights[chosen.token, -image.rows * image.columns :].view(image.rows, image.columns)
        return still_overlay(on_patches, image.url, " · ".join(title))
    rows = phrase("browser.query", language), [each.label for each in kind.tokens[0].rows]
    columns = phrase("browser.key", language), kind.keys
    return still_matrix(weights, rows, columns, " · ".join(title), are_weights=True)
