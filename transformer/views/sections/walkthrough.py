"""The walkthrough, and its place as values of the link."""

from collections.abc import Iterator
from dataclasses import replace

from torch import nn

from transformer.trace.address import gradient_of
from transformer.trace.trace import Trace
from transformer.views import blocks, naming
from transformer.views.link import Link, whole_number, written
from transformer.views.page import link_to
from transformer.views.panel import Payload
from transformer.views.visit import Visit
from transformer.views.walk import LONGEST_TRAIL, Place, Walk
from transformer.views.walkthrough import screen

FOCUS = ("token", "key", "feature", "vocabulary", "row", "column")


def walkthrough(visit: Visit) -> Iterator[blocks.Block]:
    walk = walked(visit, "walkthrough", Walk, visit.trace, Place())
    yield block(visit, "walkthrough", walk, screen(walk, visit.model.vocabulary, visit.language))


def walked(visit: Visit, key: str, kind: type[Walk], trace: Trace, usual: Place) -> Walk:
    """From the link's place, or else the usual one, through the actions sent to `key`."""
    walk = read_place(visit, kind, trace, usual)
    for action in visit.actions_to(key):
        walk.act(action)
    write_place(walk, visit.place)
    visit.ahead += [{"to": key, "move": by} for by in (1, -1)]
    return walk


def block(visit: Visit, key: str, walk: Walk, data: Payload) -> blocks.Block:
    """A weight leads on to its gradient."""
    name, onward = walk.place.parameter, None
    if isinstance(walk.trace.parameters.get(name), nn.Parameter):
        label = visit.say("steps.to_gradient")
        onward = link_to("learning", label, visit.run, step=gradient_of(name), cell=walk.cell, tour=False)
    return blocks.view("walkthrough", key, **data, pencil=not visit.model.trained, onward=onward)


def read_place(visit: Visit, kind: type[Walk], trace: Trace, usual: Place) -> Walk:
    link = visit.place
    step = link.get("step")
    place = replace(
        usual, step=link.get("from", step), columns=link.choice("notation", ("rows", "columns")) == "columns"
    )
    place.code = link.flag("code")
    place.trail = [_crumb(each) for each in link.get("_trail").split()[-LONGEST_TRAIL:]]
    walk = kind(place, trace, visit.model.config)
    if step in trace.parameters:
        walk.go(step, link.cell("cell", trace.parameters[step].shape))
    else:
        walk.go(place.step)
        if "step" in link and step != place.step:
            link.mistaken("step", place.step)
    place.touring = link.flag("tour", bool(place.parameter) or place.step in walk.stops())

    if (layer := link.number("layer", 0, walk.layers - 1, walk.layer)) != walk.layer and not place.parameter:
        walk.act({"layer": layer})
    place.focus["head"] = link.number("head", 0, walk.config.heads - 1)
    if place.touring and not place.parameter and "head" not in link and "cell" not in link:
        walk.show_clearest_head(in_any_layer=walk.address.layer is None and "layer" not in link)
    place.written = link.number("written", 0, max(len(trace.target_ids) - 1, 0))
    if "_focus" in link:  # it also holds the axes that this step lacks
        entries = zip(FOCUS, link.numbers("_focus"), strict=False)
        place.focus |= {axis: max(entry, 0) for axis, entry in entries if entry is not None}
    elif "cell" in link and walk.cell and not place.parameter:
        walk.go(place.step, link.cell("cell", trace[place.step].shape))
    place.whole, place.finding = link.flag("whole"), whole_number(link.get("finding"))
    return walk


def write_place(walk: Walk, link: Link) -> None:
    place = walk.place
    link.write(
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
