"""Sentences that are true only of some runs: what they say of other weights, and of a given translation."""

from transformer.catalogue import ENTRIES
from transformer.checkpoints.loading import TWINS
from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext


def has_learned(context: PageContext) -> bool:
    """A trained model's first snapshot is as random as an untrained model."""
    return context.model.trained and context.run.snapshot != 0


def removal_caveat(context: PageContext) -> Block:
    """For an experiment that takes a part out of the visitor's model."""
    return blocks.text(context.say("caveats.not_retrained" if has_learned(context) else "caveats.not_trained"), "aside")


def untaught_caveat(context: PageContext) -> Block | None:
    """For an experiment that leaves out the steps that the visitor taught."""
    return blocks.text(context.say("caveats.untaught"), "notice") if context.run.gradient_steps else None


def twins_caveat(context: PageContext) -> Block | None:
    """For an experiment that runs the two bundled translators as they were shipped."""
    if context.run.model in TWINS.values() and context.run.snapshot is None:
        return untaught_caveat(context)
    return blocks.text(context.say("norms.uses_twins"), "notice")


def say_of_run(context: PageContext, key: str, /, **values: object) -> str:
    """Says KEY_given, KEY_untrained or KEY_no_encoder in place of KEY, if it exists and the run is of that kind."""
    cases = {
        "given": context.trace.transcript.forced or bool(context.run.picks),  # the visitor chose the decoder's words
        "untrained": not has_learned(context),
        "no_encoder": not context.model.config.encoder_layers,
    }
    fitting = (f"{key}_{case}" for case, holds in cases.items() if holds and f"{key}_{case}" in ENTRIES)
    return context.say(next(fitting, key), **values)
