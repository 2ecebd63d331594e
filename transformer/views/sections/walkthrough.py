"""The walkthrough, and its place as values of the link."""

from collections.abc import Iterator

from transformer.views import blocks, naming
from transformer.views.link import Link, whole_number, written
from transformer.views.visit import Visit
from transformer.views.walk import LONGEST_TRAIL, Place, Walk
from transformer.views.walkthrough import screen

FOCUS = ("token", "key", "feature", "vocabulary")


def walkthrough(visit: Visit) -> Iterator[blocks.Block]:
    walk = read_place(visit)
    for action in visit.actions_to("walkthrough"):
        walk.act(action)
    write_place(walk, visit.place)
    visit.ahead += [{"to": "walkthrough", "move": by} for by in (1, -1)]
    data = screen(walk, visit.model.vocabulary, visit.language)
    yield blocks.view("walkthrough", "walkthrough", **data, pencil=not visit.model.trained)


def read_place(visit: Visit) -> Walk:
    link, trace = visit.place, visit.trace
    step = link.get("step")
    place = Place(link.get("from", step), columns=link.choice("notation", ("rows", "columns")) == "columns")
    place.trail = [_crumb(each) for each in link.get("_trail").split()[-LONGEST_TRAIL:]]
    walk = Walk(place, trace, visit.model.config)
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
    place.written = link.number("written", 0, max(len(trace.target_ids) - 1, 0))
    if "_focus" in link:  # it also holds the axes that this step lacks
        entries = zip(FOCUS, link.numbers("_focus"), strict=False)
        place.focus |= {axis: max(entry, 0) for axis, entry in entries if entry is not None}
    elif "cell" in link and walk.cell and not place.parameter:
        walk.go(place.step, link.cell("cell", trace[place.step].shape))
    place.whole = link.flag("_whole")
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
        **{"from": place.step if place.parameter else None},
        _focus=[place.focus.get(axis, "") for axis in FOCUS],
        _trail=" ".join(f"{name}@{written(cell)}" for name, cell in place.trail) or None,
        _whole=place.whole or None,
    )


def _crumb(text: str) -> tuple[str, tuple[int, ...]]:
    name, _, cell = text.partition("@")
    return name, tuple(whole_number(entry) or 0 for entry in cell.split(",") if name != naming.NEXT_WORD)
