"""The walkthrough, and its place as values of the link."""

from collections.abc import Iterator
from dataclasses import replace

from torch import nn

from transformer.topics.walkthrough.protocol import Move, Walkthrough
from transformer.topics.walkthrough.screen import screen
from transformer.topics.walkthrough.walk import LONGEST_TRAIL, Place, Walk
from transformer.trace.address import gradient_of
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.context import PageContext
from transformer.ui.page import link_to
from transformer.ui.url_state import UrlState, whole_number, written

FOCUS = ("token", "key", "feature", "vocabulary", "row", "column")


def walkthrough(context: PageContext) -> Iterator[Walkthrough]:
    walk = walked(context, "walkthrough", Walk, context.trace, Place())
    yield block(context, "walkthrough", walk, screen(walk, context.model.vocabulary, context.language))


def walked(context: PageContext, key: str, kind: type[Walk], trace: Trace, usual: Place) -> Walk:
    """From the link's place, or else the usual one, through the actions sent to `key`."""
    walk = read_place(context, kind, trace, usual)
    actions = context.actions_to(key)
    for action in actions:
        walk.act(action)
    write_place(walk, context.params)
    goes_back = any(isinstance(action, Move) and action.by < 0 for action in actions[-1:])
    context.prefetch = Move(-1 if goes_back else 1, to=key)
    return walk


def block(context: PageContext, key: str, walk: Walk, shown: Walkthrough) -> Walkthrough:
    """A screen as the app shows it, where a weight leads on to its gradient."""
    shown.key, shown.pencil = key, not context.model.trained
    if isinstance(walk.trace.parameters.get(name := walk.place.parameter), nn.Parameter):
        label = context.say("steps.to_gradient")
        shown.onward = link_to("learning", label, context.run, step=gradient_of(name), cell=walk.cell, tour=False)
    return shown


def read_place(context: PageContext, kind: type[Walk], trace: Trace, usual: Place) -> Walk:
    params = context.params
    step = params.get("step")
    place = replace(
        usual, step=params.get("from", step), columns=params.choice("notation", ("rows", "columns")) == "columns"
    )
    place.code = params.flag("code")
    place.trail = [_crumb(each) for each in params.get("_trail").split()[-LONGEST_TRAIL:]]
    walk = kind(place, trace, context.model.config)
    if step in trace.parameters:
        walk.go(step, params.cell("cell", trace.parameters[step].shape))
    else:
        walk.go(place.step)
        if "step" in params and step != place.step:
            params.mistaken("step", place.step)
    place.touring = params.flag("tour", bool(place.parameter) or place.step in walk.stops())

    if (layer := params.number("layer", 0, walk.layers - 1, walk.layer)) != walk.layer and not place.parameter:
        walk.choose(layer=layer)
    place.focus["head"] = params.number("head", 0, walk.config.heads - 1)
    if place.touring and not place.parameter and "head" not in params and "cell" not in params:
        walk.show_clearest_head(in_any_layer=walk.address.layer is None and "layer" not in params)
    place.written = params.number("written", 0, max(len(trace.target_ids) - 1, 0))
    if "_focus" in params:  # it also holds the axes that this step lacks
        entries = zip(FOCUS, params.numbers("_focus"), strict=False)
        place.focus |= {axis: max(entry, 0) for axis, entry in entries if entry is not None}
    elif "cell" in params and walk.cell and not place.parameter:
        walk.go(place.step, params.cell("cell", trace[place.step].shape))
    place.whole, place.finding = params.flag("whole"), whole_number(params.get("finding"))
    return walk


def write_place(walk: Walk, params: UrlState) -> None:
    place = walk.place
    params.write(
        step=place.parameter or place.step,
        layer=walk.layer,
        head=place.focus["head"],
        cell=walk.cell or None,
        written=place.written if place.step == naming.NEXT_WORD or place.trail else None,
        tour=place.touring,
        notation="columns" if place.columns else None,
        code=place.code or None,
        **{"from": place.step if place.parameter else None},
        _focus=[place.focus.get(axis, "") for axis in FOCUS],
        _trail=" ".join(f"{name}@{written(cell)}" for name, cell in place.trail) or None,
        finding=place.finding,
        whole=place.whole or None,
    )


def _crumb(text: str) -> tuple[str, tuple[int, ...]]:
    name, _, cell = text.partition("@")
    return name, tuple(whole_number(entry) or 0 for entry in cell.split(",") if name != naming.NEXT_WORD)
