"""Marks an answer against a computed one, and against what the known mistakes would give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from transformer.course.questions.numerals import readings

RIGHT, WRONG, UNREAD, ROUGH = "right", "wrong", "unread", "rough"
NEAR = 0.01  # of the answer's size


def rounds_to(value: float, typed: Decimal, least_decimals: int) -> bool:
    """Whether `typed` is `value`, rounded to that many decimals or more, and not to 0."""
    decimals = -int(typed.as_tuple().exponent)
    return decimals >= least_decimals and typed != 0 and abs(float(typed) - value) <= 0.5 * 0.1**decimals


@dataclass(frozen=True)
class Number:
    """An int is a count, and must be exact. A float may be 1% off, or rounded to two decimals or more."""

    right: float
    mistakes: Mapping[str, float] = field(default_factory=dict)

    def mark(self, typed: str) -> str:
        """RIGHT, WRONG, UNREAD, ROUGH (right, but to one decimal only), or the name of a mistake."""
        meant = readings(typed)
        for verdict, value in {RIGHT: self.right, **self.mistakes}.items():
            if any(self.fits(each, value) for each in meant):
                return verdict
        if isinstance(self.right, float) and any(rounds_to(self.right, each, 1) for each in meant):
            return ROUGH
        return WRONG if meant else UNREAD

    def fits(self, typed: Decimal, value: float) -> bool:
        if isinstance(self.right, int):
            return float(typed) == value
        return rounds_to(value, typed, 2) or math.isclose(typed, value, rel_tol=NEAR)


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
