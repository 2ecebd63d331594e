"""The walkthrough's whole screen for one place. Only the visible step's numbers are in it."""

from transformer.catalogue import phrase
from transformer.text.vocabulary import Vocabulary
from transformer.topics.walkthrough import claims
from transformer.topics.walkthrough.next_word import next_word_scene
from transformer.topics.walkthrough.protocol import Offers, Sibling, Walkthrough
from transformer.topics.walkthrough.reading import step_reading
from transformer.topics.walkthrough.walk import Walk
from transformer.ui import blocks, naming
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.protocol import Link, Scene
from transformer.ui.scene import parameter_scene, step_scene

# Where a stop of the tour leads: the question that is answered there, its page, and its place there.
EXPERIMENTS: dict[str, tuple[str, str, dict[str, str]]] = {
    "tour.tokens": ("tokens.learned", "course", {"stop": "tokens"}),
    "tour.embedding": ("meaning.map_question", "meaning", {"part": "map"}),
    "tour.positions": ("positions.order_question", "positions", {"part": "order"}),
    "tour.scaled": ("why.root_d_question", "why_attention", {"part": "root_d"}),
    "tour.heads": ("tour.by_hand", "attention_by_hand", {}),
    "tour.concat": ("what_if.rank_heads_question", "what_if", {"part": "rank_heads"}),
    "tour.residual": ("what_if.switch_off_question", "what_if", {"part": "switch_off"}),
    "tour.normalized": ("shell.page_norms", "norms", {}),
    "tour.masked": ("decoding.masks_question", "decoding", {"part": "masks"}),
    "tour.cross_weights": ("meaning.why_question", "meaning", {"part": "why"}),
    "tour.probabilities": ("meaning.lens_question", "meaning", {"part": "lens"}),
    "tour.next_word": ("decoding.by_hand_question", "decoding", {"part": "by_hand"}),
}


def screen(walk: Walk, vocabulary: Vocabulary, language: str) -> Walkthrough:
    place, trace = walk.place, walk.trace
    if place.parameter:
        slices = MatrixSlices(trace, vocabulary, place.parameter, walk.cell, language)
        scene = parameter_scene(slices, place.step, place.columns)
    elif place.step == naming.NEXT_WORD:
        head = place.focus["head"]
        scene = next_word_scene(trace, vocabulary, place.written, walk.layer, head, language, place.columns)
    else:
        slices = MatrixSlices(trace, vocabulary, place.step, walk.cell, language)
        scene = step_scene(slices, place.columns, place.whole, walk.lesson(place.step))
        scene.reading, of_finding = step_reading(slices, place.finding, place.whole)
        scene.arithmetic = of_finding or scene.arithmetic
    return around(scene, walk, language)


def around(scene: Scene, walk: Walk, language: str) -> Walkthrough:
    """The scene, with the diagram and the toolbar."""
    place, trace, route = walk.place, walk.trace, walk.route()
    head, heads, by_head = place.focus["head"], walk.config.heads, place.step == naming.NEXT_WORD
    if not place.parameter and not by_head and (by_head := "head" in trace.axes(place.step)):
        head, heads = walk.cell[1], trace[place.step].shape[1]  # keys and values may have fewer heads than queries
    stop = walk.stops().get(place.step) if place.touring and not place.parameter else None
    columns = walk.boxes(language)
    siblings = [name for column in columns for box in column.boxes if box.on for name in box.steps]
    back = place.trail[-1][0] if place.trail else place.step if place.parameter else ""
    last_token = place.step != naming.NEXT_WORD or place.written == len(trace.target_ids) - 1
    if claims.is_edited(walk):
        scene.text = claims.sentences([scene.text, phrase("steps.as_if_unedited", language)], language)
    by_layer = not place.parameter and (walk.address.layer is not None or place.step == naming.NEXT_WORD)
    return Walkthrough(
        scene=scene,
        offers=Offers(
            layer=by_layer and walk.layers > 1, head=(by_head or scene.reads_head) and heads > 1, notation=scene.turns
        ),
        step=place.parameter or place.step,
        whereabouts=(place.parameter or place.step)
        + (f" · {phrase('browser.head_number', language, number=head)}" if by_head else ""),
        attempt=claims.suggestion(stop, walk, language) if stop else "",
        experiment=_experiment(stop, language),
        diagram=columns,
        siblings=[
            Sibling(name, walk.label(name, language), naming.colour(trace, name))
            for name in filter(walk.is_listed, siblings)
        ],
        route=route if place.code and not place.touring else [_listed(walk, name, language) for name in route],
        position=walk.position(),
        at_end=place.step == route[-1] and last_token,
        layer=walk.layer,
        layers=walk.layers,
        head=head,
        heads=heads,
        touring=place.touring,
        columns=place.columns,
        code=place.code,
        whole=place.whole,
        back=walk.title(back, language) if back in walk.order and not place.code else back,
    )


def _listed(walk: Walk, name: str, language: str) -> str:
    """In the list of all steps, a title comes up in every layer."""
    address, title = walk.addresses[name], walk.title(name, language)
    if walk.place.touring or not address.stack:
        return title
    layer = "" if address.layer is None else f" {address.layer}"
    return f"{phrase(f'walkthrough.{address.stack}', language)}{layer} · {title}"


def _experiment(stop: str | None, language: str) -> Link | None:
    if stop not in EXPERIMENTS:
        return None
    question, page, place = EXPERIMENTS[stop]
    return blocks.link(f"{phrase(question, language)} →", page, place)
