"""What the backward walk and the learning page share: the pair that is scored, and one weight's step in digits."""

import math
from dataclasses import replace

from transformer.analysis.teaching import Move
from transformer.running.run import Run
from transformer.trace.address import gradient_of
from transformer.trace.arithmetic import Constant, Operand
from transformer.ui import blocks, controls, training_steps
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer
from transformer.ui.protocol import WrittenLine
from transformer.ui.run_params import DECODING
from transformer.ui.url_state import UrlState

MOST_STEP_DIGITS = 4  # beyond the usual three: all that a weight holds


def scored_run(context: PageContext) -> Run:
    """Against the right translation if one is known, and else against what the model wrote."""
    target = training_steps.right_translation(context.run) if context.model.config.decoder_layers else None
    return replace(context.run, target=target, backward=True)


def target_box(context: PageContext, hint: str) -> blocks.Block | None:
    """For the translation that the loss is measured against. `hint` is the key of what it says while empty."""
    if not context.model.config.decoder_layers:
        return None
    right = UrlState({"target": training_steps.right_translation(context.run) or ""})
    label = context.say("learning.right")
    return controls.textbox(right, "target", label, placeholder=context.say(hint), clears=DECODING).block


def step_line(writer: Writer, subject: str, move: Move, rate: float) -> WrittenLine:
    """w − η × g, with enough digits to see the change."""
    weight = Operand(move.name, move.cell, move.weight)
    change = Constant(rate) * Operand(gradient_of(move.name), move.cell, move.gradient)
    ratio = max(abs(weight.value), 0.1 * bool(weight.value)) / abs(change.value) if change.value else 1
    digits = min(math.ceil(math.log10(ratio)), MOST_STEP_DIGITS) if 1 < ratio < math.inf else 0
    return writer.line(subject, weight - change, digits)
