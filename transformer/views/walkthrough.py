"""The walkthrough's whole screen for one place. Only the visible step's numbers are in it."""

from transformer.catalogue import phrase
from transformer.text.vocabulary import Vocabulary
from transformer.views import naming
from transformer.views.diagram import diagram
from transformer.views.next_word import next_word_scene
from transformer.views.panel import Payload
from transformer.views.scene import lesson_text, parameter_scene, step_scene
from transformer.views.sheet import Sheet
from transformer.views.walk import Walk


def screen(walk: Walk, vocabulary: Vocabulary, language: str) -> Payload:
    place, trace, route = walk.place, walk.trace, walk.route()
    head, heads, by_head = place.focus["head"], walk.config.heads, place.step == naming.NEXT_WORD
    if place.parameter:
        scene = parameter_scene(Sheet(trace, vocabulary, place.parameter, walk.cell, language))
    elif place.step == naming.NEXT_WORD:
        scene = next_word_scene(trace, vocabulary, place.written, walk.layer, head, language, place.columns)
    else:
        scene = step_scene(Sheet(trace, vocabulary, place.step, walk.cell, language), place.columns, place.whole)
        if by_head := "head" in trace.axes(place.step):  # keys and values may have fewer heads than queries
            head, heads = walk.cell[1], trace[place.step].shape[1]

    def title(name: str) -> str:
        return phrase(f"steps.{naming.lesson(trace, name)}_title", language)

    stop = walk.stops().get(place.step) if place.touring and not place.parameter else None
    columns = diagram(walk.addresses, walk.config, place.step, place.layer, language)
    siblings = next(box["steps"] for column in columns for box in column["boxes"] if box["on"])
    last_token = place.step != naming.NEXT_WORD or place.written == len(trace.target_ids) - 1
    return {
        "scene": scene,
        "step": place.parameter or place.step,
        "whereabouts": (place.parameter or place.step)
        + (f" · {phrase('browser.head_number', language, number=head)}" if by_head else ""),
        "attempt": lesson_text(f"tour.{stop}", language, place.columns) if stop else "",
        "diagram": columns,
        "siblings": [
            {"step": name, "label": walk.addresses[name].role, "role": naming.colour(trace, name)} for name in siblings
        ],
        "route": [title(name) for name in route] if place.touring else route,
        "position": walk.position(),
        "atEnd": place.step == route[-1] and last_token,
        "layer": walk.layer,
        "layers": walk.layers,
        "head": head,
        "heads": heads,
        "touring": place.touring,
        "columns": place.columns,
        "whole": place.whole,
        "back": place.trail[-1][0] if place.trail else place.step if place.parameter else "",
    }
