"""Controls. Each reads its value from the place, under its name, and gives that value with its block."""

from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypedDict, TypeVar, Unpack

from transformer.ui.naming import distinct
from transformer.ui.protocol import Checkbox, Checklist, Chips, Field, NumberBox, Select, Slider, Tabs, Textbox
from transformer.ui.url_state import UrlState, written

Value = TypeVar("Value")


class Control(NamedTuple, Generic[Value]):
    value: Value
    block: Field


class Settings(TypedDict, total=False):
    """See `Field`."""

    clears: Sequence[str]
    bare: bool
    acts: bool


def _options(options: Mapping[Value, str]) -> list[tuple[str, str]]:
    """(id, label): the browser hands back the id, so a label may change with the language."""
    return [(written(option), label) for option, label in options.items()]


def slider(
    params: UrlState,
    name: str,
    label: str,
    stops: Sequence[Value],
    default: Value | None = None,
    **more: Unpack[Settings],
) -> Control[Value]:
    value = params.choice(name, stops, default)
    return Control(value, Slider(name, label, written(value), stops=list(map(written, stops)), **more))


def tenths(low: int, high: int) -> list[float]:
    return [each / 10 for each in range(10 * low, 10 * high + 1)]


def number(
    params: UrlState, name: str, label: str, low: int, high: int, default: int = 0, **more: Unpack[Settings]
) -> Control[int]:
    value = params.number(name, low, high, default)
    return Control(value, NumberBox(name, label, written(value), low=low, high=high, **more))


def select(
    params: UrlState, name: str, label: str, options: Mapping[Value, str], **more: Unpack[Settings]
) -> Control[Value]:
    value = params.choice(name, list(options))
    return Control(value, Select(name, label, written(value), options=_options(options), **more))


def tabs(params: UrlState, name: str, label: str, options: Mapping[Value, str]) -> Control[Value]:
    value = params.choice(name, list(options))
    return Control(value, Tabs(name, label, written(value), options=_options(options)))


def checkbox(params: UrlState, name: str, label: str, default: bool = False) -> Control[bool]:
    value = params.flag(name, default)
    return Control(value, Checkbox(name, label, written(value)))


def checklist(name: str, options: Mapping[str, str], ticked: Sequence[str], disabled: Sequence[str] = ()) -> Checklist:
    """Several lists may share one name, each showing some of its options."""
    return Checklist(name, "", written(list(ticked)), options=_options(options), locked=disabled)


def textbox(
    params: UrlState,
    name: str,
    label: str,
    default: str = "",
    placeholder: str = "",
    lines: int = 0,
    **more: Unpack[Settings],
) -> Control[str]:
    value = params.get(name, default)
    return Control(value, Textbox(name, label, value, placeholder=placeholder, lines=lines, **more))


def token_picker(params: UrlState, name: str, title: str, labels: Sequence[str], default: int = 0) -> tuple[int, Chips]:
    position = params.number(name, 0, len(labels) - 1, default)
    return position, Chips(name, title, distinct(labels), position)
