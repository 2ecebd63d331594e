"""A visitor's training steps: what the right translation is, one more step, and how they are kept.

The link's `taught` holds the steps that are applied to what is on screen. The visitor's own steps are kept apart from
it, for each model and snapshot, so that looking at other weights never changes them.
"""

import json
from dataclasses import replace
from itertools import groupby
from urllib.parse import parse_qsl, urlencode

from transformer.analysis.teaching import MAX_STEPS
from transformer.errors import InputError
from transformer.running.run import GradientStep, Run
from transformer.ui.examples import example_of
from transformer.ui.url_state import UrlState

LEARNING_RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
USUAL_RATE = 0.01
LONGEST_WRITTEN = 4000  # the browser leaves a longer value out of the address
KEPT = "_taught"


def learning_rate(params: UrlState) -> float:
    return params.choice("rate", LEARNING_RATES, USUAL_RATE)


def right_translation(run: Run) -> str | None:
    """The visitor's own; else what was last taught for this sentence; else an example's."""
    example = example_of(run.text)
    taught = [step.target for step in run.gradient_steps if step.text == run.text]
    return run.target or (taught[-1] if taught else example.reference if example else None) or None


def typed_translation(run: Run) -> str | None:
    """The right translation, unless the sentence is an example that has it anyway."""
    target = right_translation(run)
    return None if target == right_translation(Run(run.model, run.text)) else target


def with_one_more(run: Run, rate: float) -> Run:
    """The right translation moves into the lesson, so that the model writes its own again."""
    target = right_translation(run)
    if target is None:
        raise InputError("no_right_translation")
    gradient_steps = (*run.gradient_steps, GradientStep(run.text, target, rate))
    if len(gradient_steps) > MAX_STEPS or len(as_text(gradient_steps)) > LONGEST_WRITTEN:
        raise InputError("too_many_lessons", limit=MAX_STEPS, characters=LONGEST_WRITTEN)
    return replace(run, target=None, picks=(), gradient_steps=gradient_steps)


def kept(params: UrlState, run: Run) -> tuple[GradientStep, ...]:
    """The visitor's steps on this run's model and snapshot."""
    return from_text(_all_kept(params).get(_weights_name(run), "")) or ()


def keep(params: UrlState, run: Run) -> None:
    """Makes the run's steps the visitor's own."""
    steps = _all_kept(params) | {_weights_name(run): as_text(run.gradient_steps) if run.gradient_steps else ""}
    params.write(**{KEPT: urlencode({name: each for name, each in steps.items() if each}) or None})


def _all_kept(params: UrlState) -> dict[str, str]:
    return dict(parse_qsl(params.get(KEPT)))


def _weights_name(run: Run) -> str:
    return f"{run.model}@{run.snapshot}"


def as_text(gradient_steps: tuple[GradientStep, ...]) -> str:
    """JSON: [sentence, translation, learning rate, how many steps] for each stretch of like steps."""
    stretches = [[*step, len(list(alike))] for step, alike in groupby(gradient_steps)]
    return json.dumps(stretches, ensure_ascii=False, separators=(",", ":"))


def from_text(text: str) -> tuple[GradientStep, ...] | None:
    """None if it is not what `as_text` writes, or is past the limits."""
    try:
        stretches = json.loads(text) if len(text) <= LONGEST_WRITTEN else None
        json.dumps(stretches, ensure_ascii=False).encode()  # refuses half of a surrogate pair
    except (ValueError, RecursionError):
        return None
    gradient_steps: list[GradientStep] = []
    for stretch in stretches if isinstance(stretches, list) else [None]:
        match stretch:
            case [str(text), str(target), int(rate) | float(rate), int(count)] if 0 < rate <= LEARNING_RATES[
                -1
            ] and 0 < count <= MAX_STEPS - len(gradient_steps):
                gradient_steps += [GradientStep(text, target, float(rate))] * count
            case _:
                return None
    return tuple(gradient_steps)
