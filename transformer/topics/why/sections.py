"""Attention beside RNNs and CNNs, and why its scores are divided by √d."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from transformer.analysis import reach as lab
from transformer.topics.why import scaling_math
from transformer.topics.why.protocol import Lane, Schedule
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.page import first_stack, see_in_walkthrough
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Bar, Bars

LENGTHS = (16, 32, 64, 128, 256, 512, 1024, 2048)
LOGARITHMIC: dict[str, Any] = {
    "xaxis": {"type": "log", "tickvals": LENGTHS},
    "yaxis": {"type": "log", "dtick": 1, "exponentformat": "power"},
}


def influences(trace: Trace, step: str, position: int, design: lab.Design) -> dict[str, Tensor]:
    return lab.influence(trace[step][0], position, design)


def reach(context: PageContext) -> Iterator[Block]:
    stack, trace, say, params = first_stack(context), context.trace, context.say, context.params
    labels, width = trace.source_tokens or trace.target_tokens, context.model.config.d_model
    position, picker = controls.token_picker(params, "reach_at", say("why.output_position"), labels, len(labels) - 3)
    depth = controls.slider(params, "reach_depth", say("why.depth"), range(1, 5))
    kernel = controls.slider(params, "reach_kernel", say("why.kernel"), (3, 5, 7))
    both_ways = controls.checkbox(params, "reach_both_ways", say("why.both_ways"))
    design = lab.Design(depth.value, kernel.value, both_ways.value)

    influence = context.once_a_run(influences, f"{stack}.embedding", position, design)
    gradients = torch.stack(list(influence.values()))
    layers = Axis.of(say("why.untrained_layer"), [say(f"why.{name}") for name in influence])
    shares, tokens = gradients / gradients.amax(dim=1, keepdim=True), Axis.of(say("why.input_token"), labels)
    panel = Panel(say("why.influence"), shares, layers, tokens, "weights", limit=1, flags={"masked": gradients == 0})
    yield picker
    yield blocks.columns(
        blocks.group(blocks.text(say("why.reach_text")), blocks.panels("reach", [panel])),
        blocks.group(depth.block, kernel.block, both_ways.block),
        widths=(3, 1),
    )

    costs = context.once(lab.costs, len(labels), width, design)
    rows = [
        [say(f"why.{name}"), int(influence[str(name)].count_nonzero()), *(f"{cost:,}" for cost in row)]
        for name, row in costs.iterrows()
    ]
    yield blocks.table([say(f"why.{column}") for column in ("untrained_layer", "reached", *costs.columns)], rows)
    yield blocks.text(say("why.reach_aside", width=min(width, lab.MAX_WIDTH)), "aside")
    yield see_in_walkthrough(context, f"{stack}.0.self_attention.weights")


def waiting(context: PageContext) -> Iterator[Block]:
    say, labels = context.say, context.trace.source_tokens or context.trace.target_tokens
    ticks = {"rnn": list(range(1, len(labels) + 1)), "cnn": [1] * len(labels), "attention": [1] * len(labels)}
    rows = [Lane(say(f"why.{name}"), each) for name, each in ticks.items()]
    yield blocks.text(say("why.waiting_text", count=len(labels)))
    yield Schedule("schedule", labels, rows)

    lengths = pd.Index(LENGTHS, name=say("why.length"))
    counts = pd.DataFrame({say("why.score_count"): lengths**2, say("why.step_count"): lengths}, index=lengths)
    yield figures.curves("counts", say("why.growth"), counts, say("why.count"), **LOGARITHMIC)
    yield see_in_walkthrough(context, f"{first_stack(context)}.0.self_attention.scores")


def root_d(context: PageContext) -> Iterator[Block]:
    say = context.say
    d, slider = controls.slider(context.params, "root_d", say("why.width"), scaling_math.WIDTHS, 64)
    outcomes = {
        width: list(context.once(scaling_math.with_and_without, width).values()) for width in scaling_math.WIDTHS
    }
    series = [say("why.scores"), say("why.scaled")]

    def against_d(measure: str) -> Block:
        rows = [[getattr(each, measure) for each in both] for both in outcomes.values()]
        numbers = pd.DataFrame(rows, pd.Index(scaling_math.WIDTHS, name="d"), series)
        marker = {
            "type": "line",
            "x0": d,
            "x1": d,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "line": {"color": "#888", "width": 1},
        }
        look: dict[str, Any] = {"xaxis": {"type": "log", "tickvals": scaling_math.WIDTHS}, "shapes": [marker]}
        return figures.curves(
            f"root-{measure}", say(f"why.{measure}"), numbers, say(f"why.{measure}_axis"), (3, 0), **look
        )

    entries = [
        Bar(f"{say('browser.key')} {key}", [each.weights[key].item() for each in outcomes[d]])
        for key in range(scaling_math.KEYS)
    ]
    yield blocks.row(slider)
    plain, scaled = outcomes[d]
    moral = say("why.root_stalls") if plain.gradient < scaled.gradient / 2 else ""
    yield blocks.text(f"{say('why.root_text', d=d, plain=plain, scaled=scaled)} {moral}".strip())
    yield blocks.columns(
        Bars("root-weights", say("why.one_softmax"), series, entries, limit=1),
        against_d("spread"),
        against_d("gradient"),
    )
    yield blocks.text(say("why.root_aside", keys=scaling_math.KEYS, queries=scaling_math.QUERIES), "aside")
    step = f"{first_stack(context)}.0.self_attention.scaled"
    yield (
        see_in_walkthrough(context, step) if step in context.trace else blocks.text(say("why.model_unscaled"), "notice")
    )
