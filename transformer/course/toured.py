"""A stop that shows one step of the walkthrough's tour, at the followed token, layer and head."""

from collections.abc import Sequence

from transformer.course.following import follow, followed
from transformer.course.navigation import to_stop
from transformer.topics.walkthrough.protocol import DiagramColumn
from transformer.topics.walkthrough.section import read_place, walkthrough, write_place
from transformer.topics.walkthrough.walk import Place, Walk
from transformer.ui import blocks, naming
from transformer.ui.blocks import Blocks
from transformer.ui.caveats import say_of_run
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.protocol import Link

# A box of the diagram → the stop that teaches it.
STOP_OF_BOX = {
    "embedding": "embedding",
    "positions": "input",
    "masks": "masks",
    "self_attention": "q",
    "add_norm": "residual",
    "add": "residual",
    "norm": "normalized",
    "feed_forward": "hidden",
    "masked_attention": "masked",
    "output": "cross_k",
    "cross_attention": "cross_k",
    "logits": "next_word",
    "probabilities": "next_word",
    "next_word": "next_word",
    "loss": "forcing",
}


def toured(key: str, context: PageContext) -> Blocks:
    """The course's own buttons move on."""
    place = Place(columns=context.params.get("notation") == "columns", code=context.params.flag("code"))
    walk = Walk(place, context.trace, context.model.config)
    if walk.tour_step(key) not in walk.order:
        yield blocks.text(context.say("course.no_such_step", model=context.run.model), "notice")
        return
    stack = walk.addresses[walk.tour_step(key)].stack or context.trace.stacks[-1]
    if "step" not in context.params:
        open_on_followed(context, walk, key, stack)
        write_place(walk, context.params)
    (block,) = walkthrough(context)
    context.prefetch = None

    walk = read_place(context, Walk, context.trace, Place())
    is_own_step = walk.place.step == walk.tour_step(key) and not walk.place.parameter
    if is_own_step and not walk.place.trail:
        follow_shown(context, walk, stack)
    yield blocks.text(lead(context, key, stack) if is_own_step else context.say("course.aside"), "lead")
    block.guided, block.experiment, block.taught_at = True, None, stops_of_boxes(block.diagram)
    yield block


def lead(context: PageContext, key: str, stack: str) -> str:
    token, layer, head = followed(context, stack)
    label = naming.distinct(context.trace.tokens_along(f"{stack}.tokens", "token").labels)[token]
    return say_of_run(context, f"course.follow_{key}", token=isolated(label), layer=layer, head=head)


def stops_of_boxes(diagram: Sequence[DiagramColumn]) -> dict[str, Link]:
    """A box leads to the stop that teaches it, so that a screen is never under another stop's name."""
    stops = {box.steps[0]: STOP_OF_BOX[box.kind] for column in diagram for box in column.boxes}
    if len(diagram) > 1:
        stops["decoder.tokens"] = "decoder_tokens"
    if "decoder.output" in stops:
        stops["decoder.output"] = "next_word"
    return {step: to_stop("", stop) for step, stop in stops.items()}


def open_on_followed(context: PageContext, walk: Walk, key: str, stack: str) -> None:
    trace, place = walk.trace, walk.place
    token, place.layer, head = followed(context, stack)
    walk.go(walk.tour_step(key))
    place.focus |= {"head": head, "token": token, "key": token}
    address = walk.address
    if address.role == naming.NEXT_WORD:
        place.written = max(token, trace.transcript.given - 1)
    elif {"query", "key"} <= set(trace.axes(place.step)):  # where it looks most
        place.focus["key"] = int(trace[address.beside("weights").name][0, head, token].argmax())
    elif address.sublayer == "cross_attention":
        place.focus["key"] = followed(context, "encoder").token
    elif address.role == "input":
        place.layer = 0
    elif address.role == "concat":  # where the head's output went
        place.focus["feature"] = head * walk.config.d_k
    elif address.role in ("hidden", "activation"):  # most features end as 0, so one that does not
        place.focus["feature"] = int(trace[address.beside("activation").name][0, token].argmax())


def follow_shown(context: PageContext, walk: Walk, stack: str) -> None:
    """Only what the step has: an embedding is in no layer, and a residual connection in no head."""
    place = walk.place
    if place.step == naming.NEXT_WORD:
        follow(context, stack, layer=walk.layer, head=place.focus["head"])
        return
    cell = dict(zip(walk.trace.axes(place.step), walk.cell, strict=True))
    if walk.address.layer is not None:
        follow(context, stack, layer=walk.layer)
    if "head" in cell:
        follow(context, stack, head=place.focus["head"])
    axis = next(each for each in naming.TOKEN_AXES if each in cell)
    is_of_source = axis == "key" and walk.address.sublayer == "cross_attention"
    follow(context, "encoder" if is_of_source else stack, token=cell[axis])
