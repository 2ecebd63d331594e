"""Which tokens the loss scores, and at which positions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from transformer.errors import InputError
from transformer.running.learning import Answers
from transformer.text.vocabulary import Tokens

if TYPE_CHECKING:
    from transformer.running.model import Model


def next_tokens(given: Tokens, new: Tokens) -> Answers:
    if not new:
        raise InputError("nothing_to_score")
    return Answers(list(range(len(given) - 1, len(given) + len(new) - 1)), new)


def without_a_decoder(model: "Model", source: Tokens, target: str | Sequence[int]) -> Answers:
    """It is scored at its masks, or on its label."""
    positions, classes = model.answering(source), model.vocabulary.classes
    if not positions:
        raise InputError("no_mask_to_score", model=model.name)
    if classes is not None and isinstance(target, str):
        names = classes.tokens(range(model.config.classes)).labels
        target = [
            at for at in range(len(names)) if classes.decode([at]).strip().casefold() == target.strip().casefold()
        ]
        if not target:
            raise InputError("unknown_label", labels=", ".join(names[:20]))
    right = model.tokens_of(target, Tokens())
    if len(right) != len(positions):
        raise InputError("masks_and_target", masks=len(positions), count=len(right))
    return Answers(positions, right)
