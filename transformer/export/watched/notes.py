"""Remarks under a watched attention or norm."""

import math
from pathlib import PurePath

from transformer.own_code.records import Attention, Norm
from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import number


def place(context: PageContext, record: Attention | Norm) -> Block:
    name = record.name or context.say("watched.whole_module")
    line = f" · {PurePath(record.file).name}:{record.line}" if record.file else ""
    return blocks.text(context.say("watched.place", place=name + line), "aside")


def doubts(context: PageContext, record: Attention, example: int) -> list[str]:
    found = {
        f"softmax_over_{record.softmax_over}": record.softmax_over != "key",
        "not_finite": bool(record.weights[example].isnan().any()),
    }
    return [context.say(f"watched.{name}") for name, holds in found.items() if holds]


def own_value(context: PageContext, worked_out: float, recorded: float) -> Block | None:
    """Half precision, or a formula of the module's own, can give another number than the arithmetic does."""
    if number(worked_out) == number(recorded) or math.isclose(worked_out, recorded, rel_tol=1e-3, abs_tol=1e-5):
        return None
    return blocks.text(context.say("watched.own_value", value=number(recorded)), "notice")
