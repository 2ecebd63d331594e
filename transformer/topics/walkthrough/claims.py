"""What must be on the screen for a sentence of the tour to be true. Where it is not, the sentence is not said.

A suggestion is the entry KEY of a catalogue, followed by KEY_more if there is one.
An entry that does not hold gives way to its KEY_otherwise, or to nothing.
"""

from collections.abc import Callable

from transformer.analysis.heads import clearest_head, most_staring
from transformer.catalogue import ENTRIES
from transformer.topics.walkthrough.walk import Walk
from transformer.trace.gradients import Gradient
from transformer.trace.operations import Lookup
from transformer.trace.recorder import Step
from transformer.ui.scene import lesson_text


def _step(walk: Walk) -> Step:
    return walk.trace.step(walk.place.step)


def _readers(walk: Walk) -> list[Step]:
    """The forward steps that a gradient comes back through."""
    operation = _step(walk).operation
    return [each.step for each in operation.readings] if isinstance(operation, Gradient) else []


def _is_clearest(walk: Walk) -> bool:
    found = clearest_head(walk.trace, walk.address.attention_kind)
    return (walk.layer, walk.cell[1]) == (found.layer, found.head)


def _has_other_heads(walk: Walk) -> bool:
    return _step(walk).value.shape[1] > 1


def _is_scaled(walk: Walk) -> bool:
    operation = _step(walk).operation
    return isinstance(operation, Lookup) and operation.scaled


def _has_lesson(*gradient_steps: str) -> Callable[[Walk], bool]:
    return lambda walk: walk.lesson(walk.place.step) in gradient_steps


HOLDS: dict[str, Callable[[Walk], bool]] = {
    "tour.embedding_more": _is_scaled,
    "tour.positions": _has_lesson("steps.positions"),
    "tour.q_more": _is_clearest,
    "tour.k": _has_other_heads,
    "tour.weights_more": lambda walk: most_staring(walk.trace, walk.address.attention_kind) is not None,
    "tour.concat": lambda walk: walk.config.heads > 1,
    "tour.normalized": _has_lesson("steps.mean_normalized", "steps.rms_normalized"),
    "tour.decoder_tokens": lambda walk: not walk.trace.transcript.forced,
    "tour.masked": lambda walk: bool(_step(walk).value.isneginf().any()),
    "tour.cross_weights": _is_clearest,
    "backward.try_probabilities": lambda walk: walk.config.decoder_layers > 0,
    "backward.try_linear": lambda walk: (
        [each.name for each in _readers(walk)] == ["logits"] and walk.config.decoder_layers > 0
    ),
    "backward.try_norm_input": lambda walk: len(_readers(walk)) > 1,
    "backward.try_masked": _has_other_heads,
    "backward.try_k": _has_lesson("backward.k"),
    "backward.try_q": _has_lesson("backward.q"),
    "backward.try_embedding_more": lambda walk: walk.config.decoder_layers > 0,
}


def suggestion(stop: str, walk: Walk, language: str) -> str:
    """What to try at a stop of the tour."""
    keys = [key if key not in HOLDS or HOLDS[key](walk) else f"{key}_otherwise" for key in (stop, f"{stop}_more")]
    said = [key for key in keys if key in ENTRIES] or ["tour.any_cell"]
    return sentences([lesson_text(key, language, walk.place.columns) for key in said], language)


def is_edited(walk: Walk) -> bool:
    """Whether a switch or a patch changed this step, or one that it reads. Its lesson may then not describe it."""
    trace = walk.trace
    if walk.place.parameter or walk.place.step not in trace:
        return False
    involved = [_step(walk).value, *_step(walk).operation.tensors(), *(each.value for each in _readers(walk))]
    return any(step.value is each for step in trace.steps.values() if step.edited for each in involved)


def sentences(each: list[str], language: str) -> str:
    return ("" if language == "zh" else " ").join(each)
