"""What an experiment must say about the weights that it runs on."""

from transformer.checkpoints.loading import TWINS
from transformer.views import blocks
from transformer.views.blocks import Block
from transformer.views.visit import Visit


def has_learned(visit: Visit) -> bool:
    """A trained model's first snapshot is as random as an untrained model."""
    return visit.model.trained and visit.run.snapshot != 0


def removal_caveat(visit: Visit) -> Block:
    """For an experiment that takes a part out of the visitor's model."""
    return blocks.text(visit.say("caveats.not_retrained" if has_learned(visit) else "caveats.not_trained"), "aside")


def untaught_caveat(visit: Visit) -> Block | None:
    """For an experiment that leaves out the steps that the visitor taught."""
    return blocks.text(visit.say("caveats.untaught"), "notice") if visit.run.lessons else None


def twins_caveat(visit: Visit) -> Block | None:
    """For an experiment that runs the two bundled translators as they were shipped."""
    if visit.run.model in TWINS.values() and visit.run.snapshot is None:
        return untaught_caveat(visit)
    return blocks.text(visit.say("norms.uses_twins"), "notice")
