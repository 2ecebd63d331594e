"""Marks an answer against a computed one, and against what the known mistakes would give."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

RIGHT, WRONG, UNREAD = "right", "wrong", "unread"
NEAR = 0.01  # of the answer's size
LONGEST_ANSWER = 40

_DECIMAL = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?"


class Reading(NamedTuple):
    value: float
    decimals: int = 0  # to which it was rounded


def readings(text: str) -> list[Reading]:
    """What a person may mean by "≈ 0,25", "1/4", "25%" or "6 次". There are two for "1,250", and none for words."""
    text = unicodedata.normalize("NFKC", text[:LONGEST_ANSWER]).lower().translate(str.maketrans("−–—。⁄", "---./"))
    text = re.sub(r"^.*[=≈~约]|[^\d%]*$", "", text).strip() or text.strip()
    text = re.sub(r"(?<=[+-])\s+", "", text)
    if re.fullmatch(r"[零一二三四五六七八九十]\D?", text):
        return [Reading(unicodedata.numeric(text[0]))]
    if fraction := re.fullmatch(rf"({_DECIMAL})\s*/\s*({_DECIMAL})", text):
        top, bottom = (float(each.replace(",", ".")) for each in fraction.groups())
        return [Reading(top / bottom)] if bottom else []
    digits, places = text.removesuffix("%").strip(), 2 * text.endswith("%")
    spellings = [re.sub("[, ]", "", digits)] if re.fullmatch(_THOUSANDS, digits) else []
    spellings += [digits.replace(",", ".")] if re.fullmatch(_DECIMAL, digits) else []
    return [
        Reading(float(each) / 10**places, 0 if "e" in each else len(each.partition(".")[2]) + places)
        for each in spellings
    ]


@dataclass(frozen=True)
class Number:
    """An int is a count, and must be exact. A float may be 1% off, or rounded to two decimals or more."""

    right: float
    mistakes: Mapping[str, float] = field(default_factory=dict)

    def mark(self, typed: str) -> str:
        """RIGHT, WRONG, UNREAD, or the name of a mistake."""
        meant = readings(typed)
        for verdict, value in {RIGHT: self.right, **self.mistakes}.items():
            if any(self.fits(each, value) for each in meant):
                return verdict
        return WRONG if meant else UNREAD

    def fits(self, typed: Reading, value: float) -> bool:
        if isinstance(self.right, int):
            return typed.value == value
        is_rounded = typed.decimals >= 2 and typed.value and abs(typed.value - value) <= 0.5 / 10**typed.decimals
        return bool(is_rounded) or math.isclose(typed.value, value, rel_tol=NEAR)


@dataclass(frozen=True)
class Choice:
    """One of the options or, if `several`, any number of them."""

    options: Mapping[int, str]
    right: frozenset[int]
    mistakes: Mapping[str, frozenset[int]] = field(default_factory=dict)
    several: bool = False

    def mark(self, picked: str) -> str:
        chosen = {option for option in self.options if str(option) in picked.split(",")}
        return next((name for name, each in {RIGHT: self.right, **self.mistakes}.items() if each == chosen), WRONG)
