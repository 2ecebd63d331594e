"""The walkthrough's whole screen for one place. Only the visible step's numbers are in it."""

from transformer.catalogue import phrase
from transformer.text.vocabulary import Vocabulary
from transformer.views import naming
from transformer.views.next_word import next_word_scene
from transformer.views.panel import Payload
from transformer.views.reading import with_reading
from transformer.views.scene import lesson_text, parameter_scene, step_scene
from transformer.views.sheet import Sheet
from transformer.views.walk import Walk


def screen(walk: Walk, vocabulary: Vocabulary, language: str) -> Payload:
    place, trace = walk.place, walk.trace
    if place.parameter:
        scene = parameter_scene(Sheet(trace, vocabulary, place.parameter, walk.cell, language))
    elif place.step == naming.NEXT_WORD:
        head = place.focus["head"]
        scene = next_word_scene(trace, vocabulary, place.written, walk.layer, head, language, place.columns)
    else:
        sheet = Sheet(trace, vocabulary, place.step, walk.cell, language)
        scene = step_scene(sheet, place.columns, place.whole, walk.lesson(place.step))
        scene = with_reading(scene, sheet, place.finding, place.whole)
    return around(scene, walk, language)


def around(scene: Payload, walk: Walk, language: str) -> Payload:
    """The scene, with the diagram and the toolbar."""
    place, trace, route = walk.place, walk.trace, walk.route()
    head, heads, by_head = place.focus["head"], walk.config.heads, place.step == naming.NEXT_WORD
    if not place.parameter and not by_head and (by_head := "head" in trace.axes(place.step)):
        head, heads = walk.cell[1], trace[place.step].shape[1]  # keys and values may have fewer heads than queries
    stop = walk.stops().get(place.step) if place.touring and not place.parameter else None
    columns = walk.boxes(language)
    siblings = [name for column in columns for box in column["boxes"] if box["on"] for name in box["steps"]]
    last_token = place.step != naming.NEXT_WORD or place.written == len(trace.target_ids) - 1
    return {
        "scene": scene,
        "step": place.parameter or place.step,
        "whereabouts": (place.parameter or place.step)
        + (f" · {phrase('browser.head_number', language, number=head)}" if by_head else ""),
        "attempt": lesson_text(stop, language, place.columns) if stop else "",
        "diagram": columns,
        "siblings": [
            {"step": name, "label": walk.label(name), "role": naming.colour(trace, name)}
            for name in filter(walk.is_listed, siblings)
        ],
        "route": [phrase(f"{walk.lesson(name)}_title", language) for name in route] if place.touring else route,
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
