"""Controls. Each reads its value from the place, under its name, and gives that value with its block."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from transformer.ui.blocks import Block, view
from transformer.ui.naming import distinct
from transformer.ui.url_state import UrlState, written

Value = TypeVar("Value")


class Control(NamedTuple, Generic[Value]):
    value: Value
    block: Block


def _control(kind: str, name: str, label: str, value: Value, **more: Any) -> Control[Value]:
    return Control(value, view(kind, name, label=label, value=written(value), **more))


def _options(options: Mapping[Value, str]) -> list[list[str]]:
    """[id, label]: the browser hands back the id, so a label may change with the language."""
    return [[written(option), label] for option, label in options.items()]


def slider(
    params: UrlState, name: str, label: str, stops: Sequence[Value], default: Value | None = None, **more: Any
) -> Control[Value]:
    return _control("slider", name, label, params.choice(name, stops, default), stops=list(map(written, stops)), **more)


def tenths(low: int, high: int) -> list[float]:
    return [each / 10 for each in range(10 * low, 10 * high + 1)]


def number(params: UrlState, name: str, label: str, low: int, high: int, default: int = 0, **more: Any) -> Control[int]:
    return _control("number", name, label, params.number(name, low, high, default), low=low, high=high, **more)


def select(params: UrlState, name: str, label: str, options: Mapping[Value, str], **more: Any) -> Control[Value]:
    return _control("select", name, label, params.choice(name, list(options)), options=_options(options), **more)


def tabs(params: UrlState, name: str, label: str, options: Mapping[Value, str]) -> Control[Value]:
    return _control("tabs", name, label, params.choice(name, list(options)), options=_options(options))


def checkbox(params: UrlState, name: str, label: str, default: bool = False) -> Control[bool]:
    return _control("checkbox", name, label, params.flag(name, default))


def checklist(name: str, options: Mapping[str, str], ticked: Sequence[str], disabled: Sequence[str] = ()) -> Block:
    """Several lists may share one name, each showing some of its options."""
    return view("checklist", name, options=_options(options), value=written(list(ticked)), disabled=disabled)


def textbox(params: UrlState, name: str, label: str, default: str = "", **more: Any) -> Control[str]:
    return _control("textbox", name, label, params.get(name, default), **more)


def token_picker(params: UrlState, name: str, title: str, labels: Sequence[str], default: int = 0) -> Control[int]:
    position = params.number(name, 0, len(labels) - 1, default)
    return Control(position, view("chips", name, title=title, labels=distinct(labels), position=position))
