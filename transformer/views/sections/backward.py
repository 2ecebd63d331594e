"""The walkthrough of the backward pass."""

from collections.abc import Iterator
from dataclasses import replace

from transformer.running.run import Run
from transformer.views import blocks, controls, lessons
from transformer.views.backward.reading import reading_of
from transformer.views.backward.scene import gradient_scene
from transformer.views.backward.sheet import BackwardSheet
from transformer.views.backward.walk import SCORING, BackwardWalk, first_place
from transformer.views.link import Link
from transformer.views.run_link import DECODING
from transformer.views.scene import step_scene
from transformer.views.sections.walkthrough import block, walked
from transformer.views.visit import Visit
from transformer.views.walkthrough import around, screen


def scored_run(visit: Visit) -> Run:
    """Against the right translation if one is known, and else against what the model wrote."""
    target = lessons.right_translation(visit.run) if visit.model.config.decoder_layers else None
    return replace(visit.run, target=target, backward=True)


def target_box(visit: Visit, hint: str) -> blocks.Block | None:
    """For the translation that the loss is measured against. `hint` is the key of what it says while empty."""
    if not visit.model.config.decoder_layers:
        return None
    right = Link({"target": lessons.right_translation(visit.run) or ""})
    label = visit.say("learning.right")
    return controls.textbox(right, "target", label, placeholder=visit.say(hint), clears=DECODING).block


def backward(visit: Visit) -> Iterator[blocks.Block]:
    model, run = visit.model, scored_run(visit)
    trace = visit.library.trace(run)
    walk = walked(visit, "backward", BackwardWalk, trace, first_place(trace, model.config))
    place = walk.place
    if place.parameter or not (place.step in SCORING or trace.address(place.step).gradient):
        data = screen(walk, model.vocabulary, visit.language)
    else:
        sheet = BackwardSheet(trace, model.vocabulary, place.step, walk.cell, visit.language)
        if place.step in SCORING:
            scene = step_scene(sheet, place.columns, place.whole, walk.lesson(place.step))
        else:
            rate = lessons.learning_rate(visit.place)
            scene = gradient_scene(sheet, place.focus["head"], place.columns, place.whole, rate)
        data = around(scene | {"reading": reading_of(sheet)}, walk, visit.language)
    yield block(visit, "backward", walk, data) | {"backward": True}
