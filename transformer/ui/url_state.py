"""The values of a link, read one at a time. A wrong one gives the nearest right one, and a note."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from transformer.catalogue import phrase

FORMAT = "1"

Option = TypeVar("Option")


def written(value: object) -> str:
    """A value as it stands in a link."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return ",".join(map(written, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def whole_number(text: str) -> int | None:
    try:
        return int(text)
    except ValueError:
        return None


class UrlState:
    """A name that starts with "_" is kept by the browser with the page, but left out of the address."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = dict(values or {})
        self.mistakes: list[tuple[str, str, str]] = []

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, default)

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def write(self, **values: object) -> None:
        """None removes a value."""
        self.values |= {name: written(value) for name, value in values.items()}
        self.values = {name: value for name, value in self.values.items() if values.get(name, "") is not None}

    def mistaken(self, name: str, shown: object) -> None:
        self.mistakes.append((name, self.get(name)[:60], written(shown) or "–"))
        self.write(**{name: shown})

    def notes(self, language: str) -> list[str]:
        return [
            phrase("shell.link_mistake", language, name=name, value=value, shown=shown)
            for name, value, shown in self.mistakes
            if not name.startswith("_")
        ]

    def choice(self, name: str, options: Sequence[Option], default: Option | None = None) -> Option:
        """By default, the first option."""
        usual = options[0] if default is None else default
        if name not in self:
            return usual
        for option in options:
            if written(option).casefold() == self.get(name).strip().casefold():
                return option
        self.mistaken(name, usual)
        return usual

    def flag(self, name: str, default: bool = False) -> bool:
        return self.choice(name, (True, False), default)

    def choices(self, name: str, options: Sequence[str], default: Sequence[str] = ()) -> tuple[str, ...]:
        """In the order of the options."""
        wanted = set(filter(None, self.get(name, written(list(default))).lower().replace(" ", "").split(",")))
        kept = tuple(option for option in options if option in wanted)
        if name in self and len(kept) < len(wanted):
            self.mistaken(name, kept)
        return kept

    def number(self, name: str, low: int, high: int, default: int = 0) -> int:
        wanted = whole_number(self.get(name))
        nearest = min(max(default if wanted is None else wanted, low), high)
        if name in self and nearest != wanted:
            self.mistaken(name, nearest)
        return nearest

    def decimal(self, name: str, low: float, high: float, default: float) -> float:
        try:
            wanted = float(self.get(name))
        except ValueError:
            wanted = math.nan
        nearest = float(min(max(default if math.isnan(wanted) else wanted, low), high))
        if name in self and nearest != wanted:
            self.mistaken(name, nearest)
        return nearest

    def numbers(self, name: str) -> list[int | None]:
        return [whole_number(entry) for entry in self.get(name).split(",") if self.get(name)]

    def cell(self, name: str, shape: Sequence[int], default: Sequence[int] = ()) -> tuple[int, ...]:
        wanted = self.numbers(name) if name in self else list(default)
        padded = [*wanted, *[0] * len(shape)]
        nearest = tuple(min(max(entry or 0, 0), size - 1) for entry, size in zip(padded, shape, strict=False))
        if name in self and list(nearest) != wanted:
            self.mistaken(name, nearest)
        return nearest
