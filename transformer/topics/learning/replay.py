"""The real training, replayed: the visitor's sentence runs on the weights of each snapshot."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from transformer.analysis.heads import clearest_head
from transformer.checkpoints import snapshots
from transformer.checkpoints.loading import TWINS
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.topics.learning.one_head import head_panel
from transformer.trace.address import attention_step
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.caveats import untaught_caveat
from transformer.ui.context import PageContext
from transformer.ui.nearest import nearest_bars
from transformer.ui.page import link_to, on_the_same_tokens
from transformer.ui.protocol import Button, ChooseModel
from transformer.ui.task_output import task_output

NEIGHBOURS = 6
STRETCHES = 120


def loss_history(model: Model) -> "pd.Series[float]":
    """The mean loss over stretches of steps that lengthen as training goes on, by the step that ends each."""
    assert model.folder is not None
    losses = snapshots.losses(model.folder)
    if len(losses) <= STRETCHES and model.family != "glass":
        return losses
    ends = np.unique(np.geomspace(1, losses.index[-1], STRETCHES).round().astype(int))
    return losses.groupby(ends[np.searchsorted(ends, losses.index)]).mean()


def stops_of(model: Model, history: "pd.Series[float]") -> list[int]:
    """The snapshots' steps, and the last one of the training."""
    assert model.folder is not None
    last = max([*history.index[-1:], *snapshots.checkpoints_in(model.folder)])
    return sorted({*model.snapshots, int(last)})


def replay(context: PageContext) -> Iterator[Block | None]:
    context.run = context.run.plain()
    say, params = context.say, context.params
    shipped = replace(
        context, run=Run(context.run.model, context.run.text, context.run.target, reading=context.run.reading)
    )
    if not shipped.model.snapshots:
        yield blocks.text(say("learning.no_snapshots", model=context.run.model), "notice")
        yield Button(say("learning.take_model", model=TWINS["layer"]), action=ChooseModel(TWINS["layer"]))
        return
    from_scratch = shipped.model.family == "glass"
    history = context.once(loss_history, shipped.model)
    stops = stops_of(shipped.model, history)
    playing = play(context, stops)
    at = controls.slider(params, "at", say("learning.after_steps"), stops, clears=["_playing"])
    snapshot = at.value if at.value in shipped.model.snapshots else None
    run = replace(shipped.run, snapshot=snapshot)
    model = context.models.fine_tuned(run.weights).model
    again = {"at": stops[0]} if at.value == stops[-1] else {}
    yield blocks.row(
        blocks.button(
            say("browser.pause" if playing else "browser.play"),
            again | {"_playing": None if playing else True},
            primary=True,
        ),
        at.block,
        link_to("walkthrough", say("learning.open_snapshot"), run),
    )
    yield untaught_caveat(context)
    remark = say(
        "learning.random_remark"
        if at.value == 0 and from_scratch
        else "learning.final_remark"
        if snapshot is None
        else "learning.snapshot_remark"
    )
    if model.config.classes:
        yield task_output(replace(shipped, run=run), remark)
    else:
        writes = model.config.decoder_layers
        output = context.once(Model.translate, model, run.text) if writes else context.models.trace(run).output
        yield blocks.output(say("learning.writes"), output or say("shell.nothing"), remark)

    lines: list[cell_explanation.Line] = []
    head = shipped.once_a_run(clearest_head)
    fed = replace(on_the_same_tokens(shipped, ()), snapshot=snapshot)
    title = say(f"shell.kind_{head.kind}")
    panel = head_panel(context, "head", title, fed, attention_step(head.kind, head.layer), head.head, lines)
    yield blocks.columns(
        blocks.group(curve(context, history, stops, at.value), blocks.text(say("learning.curve_text"), "aside"))
        if len(history)
        else blocks.text(say("models.no_losses"), "aside"),
        blocks.group(
            blocks.panels("replay-attention", [panel], 240),
            blocks.text(say("learning.attention_text" if from_scratch else "models.attention_text"), "aside"),
        ),
        near(context, fed, lines),
    )
    yield cell_explanation.working(context, lines)


def play(context: PageContext, stops: list[int]) -> bool:
    """While it plays, the page asks for each next snapshot."""
    params = context.params
    position = stops.index(params.choice("at", stops))
    if params.flag("_playing") and context.actions_to("replay"):
        position = min(position + 1, len(stops) - 1)
    playing = params.flag("_playing") and position < len(stops) - 1
    params.write(at=stops[position], _playing=playing or None)
    if playing:
        context.poll_again("replay", waiting=True)
    return playing


def curve(context: PageContext, history: "pd.Series[float]", stops: list[int], at: int) -> Block:
    """On our own models' logarithmic axis, the random weights stand at step 1, whose loss was measured on them."""
    stops = [stop for stop in stops if history.index[0] <= max(stop, 1) <= history.index[-1]]
    say, steps = context.say, [max(stop, 1) for stop in stops]
    line = {
        "x": history.index.tolist(),
        "y": history.tolist(),
        "mode": "lines",
        "line": {"color": figures.COLOURS[0]},
        "hoverinfo": "skip",
    }
    marks = {
        "x": steps,
        "y": np.interp(steps, history.index, history).round(3).tolist(),
        "mode": "markers",
        "hoverinfo": "y",
        "customdata": [blocks.as_values({"at": stop, "_playing": None}) for stop in stops],
        "marker": {
            "size": [18 if stop == at else 9 for stop in stops],
            "color": [figures.COLOURS[1 if stop == at else 0] for stop in stops],
            "opacity": 1,
        },
    }
    logarithmic = {"type": "log", "dtick": 1, "exponentformat": "none"}
    axes = {"xaxis": logarithmic if context.model.family == "glass" else {}, "yaxis": {"rangemode": "tozero"}}
    look = figures.layout(
        say("norms.training_loss"),
        say("learning.steps"),
        say("norms.loss"),
        290,
        showlegend=False,
        margin={"t": 34},
        **axes,
    )
    numbers = history.rename(say("norms.loss")).rename_axis(say("learning.steps")).reset_index()
    return figures.chart("replay-loss", [line, marks], look, numbers)


def near(context: PageContext, run: Run, lines: list[cell_explanation.Line]) -> Block:
    transcript = context.models.trace(run).transcript
    tokens = transcript.source[:-1] or transcript.target
    last_word = max((at for at, label in enumerate(tokens.labels) if label[-1:].isalpha()), default=0)
    position, picker = controls.token_picker(context.params, "word", "", tokens.labels, last_word)
    bars = nearest_bars(context, run, tokens.ids[position], NEIGHBOURS, lines)
    text = context.say("learning.nearest_text" if context.model.family == "glass" else "models.nearest_text")
    return blocks.group(bars, picker, blocks.text(text, "aside"))
