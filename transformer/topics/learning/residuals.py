"""How large the gradient is on its way down, with the residual connections and without."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from transformer.topics.learning.residuals_math import gradient_size, residuals_by_stack, size_in_digits
from transformer.trace.address import Address
from transformer.ui import blocks, cell_explanation, figures
from transformer.ui.caveats import removal_caveat
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.gradient_step import scored_run
from transformer.ui.page import link_to, on_the_same_tokens, stream_label


def residuals(context: PageContext) -> Iterator[blocks.Block]:
    context.run = context.run.plain()
    say, whole = context.say, scored_run(context)
    stacks = residuals_by_stack(context.models.trace(whole))
    cut = on_the_same_tokens(replace(context, run=whole), tuple(each.name for own in stacks.values() for each in own))
    runs = {say("learning.with_residuals"): whole, say("learning.without_residuals"): cut}
    traces = [context.models.trace(run) for run in runs.values()]

    steps = [each for own in stacks.values() for each in (None, *own)][1:]  # the lines break between the stacks
    sizes = [[each and gradient_size(trace, each) for trace in traces] for each in steps]
    labels = pd.Index([label(context, each) if each else " " for each in steps], name=say("learning.way_down"))
    numbers = pd.DataFrame(sizes, labels, list(runs), float)
    logarithmic = {"type": "log", "exponentformat": "power", "dtick": 1}
    chart = figures.curves(
        "gradient-sizes", say("learning.sizes"), numbers, "√Σg²", tag="size", height=400, yaxis=logarithmic
    )

    rows = [
        [
            say(f"walkthrough.{stack}"),
            *(" → ".join(number(gradient_size(trace, own[end])) for end in (0, -1)) for trace in traces),
        ]
        for stack, own in stacks.items()
    ]
    aside = say("learning.residuals_aside", whole=traces[0]["loss"].item(), cut=traces[1]["loss"].item())
    words = blocks.group(
        blocks.text(say("learning.residuals_text")),
        blocks.table([say("learning.last_to_first"), *runs], rows),
        blocks.text(aside, "aside"),
        removal_caveat(context),
        link_to("learning", say("learning.walk_without"), replace(cut, target=context.run.target)),
    )
    yield blocks.columns(chart, words, widths=(3, 2))
    lines = []
    if (cell := cell_explanation.picked(context, "size", numbers.shape)) and (step := steps[cell[0]]):
        run = list(runs.values())[cell[1]]
        lines = [cell_explanation.Line(f"√Σg²[{label(context, step)}]", size_in_digits(traces[cell[1]], step), run)]
    yield cell_explanation.working(context, lines)


def label(context: PageContext, step: Address) -> str:
    return f"{context.say(f'walkthrough.{step.stack}')} {stream_label(context, step)}"
