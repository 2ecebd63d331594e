"""The walkthrough of the backward pass."""

from collections.abc import Iterator

from transformer.topics.walkthrough.backward.matrix_slices import BackwardSlices
from transformer.topics.walkthrough.backward.reading import reading_of
from transformer.topics.walkthrough.backward.scene import gradient_scene
from transformer.topics.walkthrough.backward.walk import SCORING, BackwardWalk, first_place
from transformer.topics.walkthrough.screen import around, screen
from transformer.topics.walkthrough.section import block, walked
from transformer.ui import blocks, training_steps
from transformer.ui.context import PageContext
from transformer.ui.gradient_step import scored_run
from transformer.ui.scene import step_scene


def backward(context: PageContext) -> Iterator[blocks.Block]:
    model, run = context.model, scored_run(context)
    trace = context.models.trace(run)
    walk = walked(context, "backward", BackwardWalk, trace, first_place(trace, model.config))
    place = walk.place
    if place.parameter or not (place.step in SCORING or trace.address(place.step).gradient):
        data = screen(walk, model.vocabulary, context.language)
    else:
        slices = BackwardSlices(trace, model.vocabulary, place.step, walk.cell, context.language)
        if place.step in SCORING:
            scene = step_scene(slices, place.columns, place.whole, walk.lesson(place.step))
        else:
            rate = training_steps.learning_rate(context.params)
            scene = gradient_scene(slices, place.focus["head"], place.columns, place.whole, rate)
        scene.reading = reading_of(slices)
        data = around(scene, walk, context.language)
    data.backward = True
    yield block(context, "backward", walk, data)
