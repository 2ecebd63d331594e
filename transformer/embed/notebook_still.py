"""The static picture that a saved notebook keeps of a view: the first numbers of its first screen."""

import base64
from collections.abc import Iterator
from html import escape
from typing import Any

import msgspec
import torch
from torch import Tensor

from transformer.catalogue import LANGUAGES, phrase, terminal_language
from transformer.embed.view import View
from transformer.export.still_matrix import still_matrix, still_overlay

MOST_PICTURES = 3
MOST_ROWS = 16  # of a chart's numbers

Json = dict[str, Any]


def still(view: View) -> tuple[str, str]:
    """HTML with no script, and one line of plain text. A screen without numbers gives the sentence's attention."""
    language = view.start.params.get("lang", terminal_language()).lower()[:2]
    language = language if language in LANGUAGES else "en"
    screen = _screen(view, view.start.page, view.start.params, language)
    pictures = _pictures(screen, language)
    if not pictures and not view.own_page:
        pictures = _pictures(_screen(view, "attention", {}, language), language)
    parts = list(_parts(screen))
    headings = [each["text"] for each in parts if each.get("kind") == "heading"]
    problems = [each["text"] for each in parts if each.get("style") == "problem"]
    summary = " · ".join(filter(None, [*headings[:1], *screen.get("credit", {}).values(), *problems]))
    markup = (
        f"<p><b>{escape(summary)}</b></p><p>{' '.join(pictures)}</p>"
        f"<p><small>{phrase('notebook.still', language)}</small></p>"
    )
    return f'<div class="tex2jax_ignore" lang="{language}">{markup}</div>', summary


def _screen(view: View, page: str, params: dict[str, str], language: str) -> Json:
    request = {"kind": "screen", "page": page, "run": view.start.run, "params": params | {"lang": language}}
    reply, _ = view.reply(msgspec.json.encode(request).decode(), language)
    return dict(msgspec.json.decode(msgspec.json.encode(reply.response)) or {"style": "problem", "text": reply.error})


def _parts(data: object) -> Iterator[Json]:
    """Every block and every matrix, however deep, in the order of the screen."""
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _parts(each)


def _pictures(screen: Json, language: str) -> list[str]:
    """The matrix that holds the result and those that lead to it, or else the first ones."""
    parts = list(_parts(screen.get("body")))
    if attention := next((each for each in parts if each.get("kind") == "attention"), None):
        return [_opened_head(attention, language)]
    if matrices := [each for each in parts if {"values", "rows", "columns"} <= each.keys()]:
        end = next((at + 1 for at, each in enumerate(matrices) if each.get("result")), 0)
        return [_matrix(each) for each in matrices[: max(end, MOST_PICTURES)][-MOST_PICTURES:]]
    return [_bars(each) for each in parts if each.get("kind") == "bars" and each["bars"]][:MOST_PICTURES]


def _unpacked(packed: str, rows: int) -> Tensor:
    return torch.frombuffer(bytearray(base64.b64decode(packed)), dtype=torch.float32).view(rows, -1)


def _matrix(panel: Json) -> str:
    rows, columns = (
        (axis["name"], axis.get("labels") or list(map(str, axis["indices"])))
        for axis in (panel["rows"], panel["columns"])
    )
    values = _unpacked(panel["values"], len(rows[1]))
    return still_matrix(values, rows, columns, panel["title"], are_weights=panel.get("scale") == "weights")


def _bars(chart: Json) -> str:
    shown = chart["bars"][:MOST_ROWS]
    values = torch.tensor([[torch.nan if value is None else value for value in each["values"]] for each in shown])
    return still_matrix(values, ("", [each["label"] for each in shown]), ("", chart["series"]), chart["title"])


def _opened_head(block: Json, language: str) -> str:
    name, layer, head = (block["selection"][each] for each in ("kind", "layer", "head"))
    kind = next(each for each in block["kinds"] if each["kind"] == name)
    weights = _unpacked(block["heads"][f"{name}.{layer}.{head}"]["weights"], len(kind["queries"]))
    title = [
        phrase("browser.given" if kind["watched"] else f"browser.{name}", language),
        phrase("browser.layer_number", language, number=layer),
        phrase("browser.head_number" if head >= 0 else "browser.mean_of_heads", language, number=head),
    ]
    if image := block["image"]:
        query, grid = block["selection"]["token"], (image["rows"], image["columns"])
        title.append(phrase("browser.weights_of", language, query=kind["queries"][query]))
        return still_overlay(weights[query, -grid[0] * grid[1] :].view(grid), image["url"], " · ".join(title))
    rows, columns = (
        (phrase("browser.query", language), kind["queries"]),
        (phrase("browser.key", language), kind["keys"]),
    )
    return still_matrix(weights, rows, columns, " · ".join(title), are_weights=True)
