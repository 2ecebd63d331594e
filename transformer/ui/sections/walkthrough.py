"""The walkthrough, and its part of the link."""

from functools import partial

import streamlit as st

from transformer.ui import canvas, link, words
from transformer.ui.visit import Visit
from transformer.views import naming
from transformer.views.panel import Payload
from transformer.views.walk import Place, Walk
from transformer.views.walkthrough import screen


def walk_of(visit: Visit) -> Walk:
    return Walk(st.session_state.setdefault("place", Place()), visit.trace, visit.model.config)


def read_link(visit: Visit) -> None:
    walk = walk_of(visit)
    place = walk.place
    if (tour := link.take_choice("tour", ("on", "off"))) is not None:
        place.touring = tour == "on"
    if (notation := link.take_choice("notation", ("rows", "columns"))) is not None:
        place.columns = notation == "columns"
    if (step := link.take("step")) is not None:
        walk.jump(step if step in walk.trace.parameters else walk.nearest(step))
        if step not in (place.step, place.parameter):
            link.mistaken("step", step, place.step)
        if place.parameter:
            place.parameter_cell = (0,) * walk.trace.parameters[step].ndim
        elif tour is None:
            place.touring = place.step in walk.stops()
    for name, count in (
        ("layer", walk.depth(place.step)),
        ("head", walk.config.heads),
        ("written", len(walk.trace.target_ids)),
    ):
        if (number := link.take_number(name, 0, max(count - 1, 0))) is not None and not place.parameter:
            walk.act({name: number})
    if (cell := link.take("cell")) is not None and walk.cell:
        name = place.parameter or place.step
        wanted = [link.whole_number(entry) for entry in cell.split(",")]
        shape = walk.trace.tensor(name).shape
        nearest = tuple(
            min(max(entry or 0, 0), size - 1) for entry, size in zip([*wanted, *[0] * len(shape)], shape, strict=False)
        )
        walk.go(name, nearest)
        if list(nearest) != wanted:
            link.mistaken("cell", cell, ",".join(map(str, nearest)))


def walkthrough(visit: Visit) -> None:
    canvas.live("walkthrough", partial(respond, visit, walk_of(visit).place, words.language()))


def respond(visit: Visit, place: Place, language: str, actions: list[Payload]) -> Payload:
    model = visit.model
    walk = Walk(place, visit.trace, model.config)
    for action in actions:
        walk.act(action)
    linked = {
        "step": place.parameter or place.step,
        "layer": walk.layer,
        "head": place.focus["head"],
        "cell": ",".join(map(str, walk.cell)) or None,
        "written": place.written if place.step == naming.NEXT_WORD else None,
        "tour": "on" if place.touring else "off",
        "notation": "columns" if place.columns else None,
    }
    return screen(walk, model.vocabulary, language) | {"pencil": not model.trained, "link": linked}
