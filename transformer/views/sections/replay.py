"""The real training, replayed: the visitor's sentence runs on the weights of each snapshot."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from transformer.checkpoints import snapshots
from transformer.checkpoints.loading import TWINS
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.trace.address import attention_step
from transformer.views import blocks, controls, figures, working
from transformer.views.attention import clearest_head
from transformer.views.blocks import Block
from transformer.views.caveats import untaught_caveat
from transformer.views.fine_tuned import task_output
from transformer.views.page import link_to, on_the_same_tokens
from transformer.views.sections.nearest import nearest_bars
from transformer.views.sections.one_head import head_panel
from transformer.views.visit import Visit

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


def replay(visit: Visit) -> Iterator[Block | None]:
    visit.run = visit.run.plain()
    say, place = visit.say, visit.place
    shipped = replace(visit, run=Run(visit.run.model, visit.run.text, visit.run.target, reading=visit.run.reading))
    if not shipped.model.snapshots:
        yield blocks.text(say("learning.no_snapshots", model=visit.run.model), "notice")
        yield blocks.button(
            say("learning.take_model", model=TWINS["layer"]), action={"to": "model", "value": TWINS["layer"]}
        )
        return
    from_scratch = shipped.model.family == "glass"
    history = visit.once(loss_history, shipped.model)
    stops = stops_of(shipped.model, history)
    playing = play(visit, stops)
    at = controls.slider(place, "at", say("learning.after_steps"), stops, clears=["_playing"])
    snapshot = at.value if at.value in shipped.model.snapshots else None
    run = replace(shipped.run, snapshot=snapshot)
    model = visit.library.pupil(run.weights).model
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
    yield untaught_caveat(visit)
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
        output = visit.once(Model.translate, model, run.text) if writes else visit.library.trace(run).output
        yield blocks.output(say("learning.writes"), output or say("shell.nothing"), remark)

    lines: list[working.Line] = []
    head = shipped.once_a_run(clearest_head)
    fed = replace(on_the_same_tokens(shipped, ()), snapshot=snapshot)
    title = say(f"shell.kind_{head.kind}")
    panel = head_panel(visit, "head", title, fed, attention_step(head.kind, head.layer), head.head, lines)
    yield blocks.columns(
        blocks.group(curve(visit, history, stops, at.value), blocks.text(say("learning.curve_text"), "aside"))
        if len(history)
        else blocks.text(say("models.no_losses"), "aside"),
        blocks.group(
            blocks.panels("replay-attention", [panel], 240),
            blocks.text(say("learning.attention_text" if from_scratch else "models.attention_text"), "aside"),
        ),
        near(visit, fed, lines),
    )
    yield working.working(visit, lines)


def play(visit: Visit, stops: list[int]) -> bool:
    """While it plays, the page asks for each next snapshot."""
    place = visit.place
    position = stops.index(place.choice("at", stops))
    if place.flag("_playing") and visit.actions_to("replay"):
        position = min(position + 1, len(stops) - 1)
    playing = place.flag("_playing") and position < len(stops) - 1
    place.write(at=stops[position], _playing=playing or None)
    if playing:
        visit.go_on("replay", waiting=True)
    return playing


def curve(visit: Visit, history: "pd.Series[float]", stops: list[int], at: int) -> Block:
    """On our own models' logarithmic axis, the random weights stand at step 1, whose loss was measured on them."""
    stops = [stop for stop in stops if history.index[0] <= max(stop, 1) <= history.index[-1]]
    say, steps = visit.say, [max(stop, 1) for stop in stops]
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
    axes = {"xaxis": logarithmic if visit.model.family == "glass" else {}, "yaxis": {"rangemode": "tozero"}}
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


def near(visit: Visit, run: Run, lines: list[working.Line]) -> Block:
    transcript = visit.library.trace(run).transcript
    tokens = transcript.source[:-1] or transcript.target
    last_word = max((at for at, label in enumerate(tokens.labels) if label[-1:].isalpha()), default=0)
    position, picker = controls.token_picker(visit.place, "word", "", tokens.labels, last_word)
    bars = nearest_bars(visit, run, tokens.ids[position], NEIGHBOURS, lines)
    text = visit.say("learning.nearest_text" if visit.model.family == "glass" else "models.nearest_text")
    return blocks.group(bars, picker, blocks.text(text, "aside"))
