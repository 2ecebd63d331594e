"""What the picture shows, as values of the link: its layers, its head, its tokens, and what is open."""

from dataclasses import dataclass, field
from typing import NamedTuple

from transformer.analysis.heads import clearest_head
from transformer.topics.flow.parts_math import part_of, parts, window
from transformer.trace.address import Head
from transformer.trace.arithmetic import Index
from transformer.ui.context import PageContext
from transformer.ui.url_state import UrlState

MOST_LANES = 14  # of each stack
NONE = "none"  # in a link, it closes what a stop of the course has opened


class Token(NamedTuple):
    stack: str
    position: int


class Cell(NamedTuple):
    step: str
    at: Index


@dataclass(frozen=True)
class Place:
    opened: str = NONE  # a part's name
    spotlight: str = NONE  # a part that stands out while none is open
    cell: Cell | None = None  # its arithmetic is shown
    token: Token | None = None  # its lane is lit
    also: Token | None = None  # one of the other stack, to keep in sight
    head: int | None = None  # by default, each attention shows its clearest
    layers: dict[str, int] = field(default_factory=dict)  # by stack, as are the lanes
    lanes: dict[str, range] = field(default_factory=dict)


def read_place(context: PageContext, usual: Place) -> Place:
    """`usual` stands where the link says nothing. A picked cell is always in sight."""
    trace, params = context.trace, context.params
    layers = {stack: _layer(context, stack, usual) for stack in trace.stacks}
    opened = params.choice("open", [NONE, *(part.name for part in parts(trace, layers))], usual.opened)
    cell = _cell(context)
    token = _token(context) if "token" in params else usual.token
    head = params.number("head", 0, context.model.config.heads - 1) if "head" in params else None
    needed: list[Token] = []
    if cell:
        address, axes = trace.address(cell.step), trace.axes(cell.step)
        part = part_of(trace, address)
        opened = part.name
        if address.layer is not None:
            layers[part.stack] = address.layer
        for axis, entry in zip(axes, cell.at, strict=True):
            if axis == "head":  # several heads may share one of keys and values
                sharing = context.model.config.heads // trace[cell.step].shape[1]
                head = head if head is not None and head // sharing == entry else entry * sharing
            elif axis in ("token", "query", "key"):
                is_source = axis == "key" and part.sublayer == "cross_attention"
                needed.append(Token("encoder" if is_source else part.stack, entry))
    wanted = {each.stack: each.position for each in (usual.also, token) if each}
    lanes = {stack: _lanes(context, stack, wanted.get(stack), needed) for stack in trace.stacks}
    return Place(opened, usual.spotlight, cell, token, usual.also, head, layers, lanes)


def shown_head(context: PageContext, place: Place, kind: str) -> Head:
    layer = place.layers["decoder" if kind == "cross" else kind]
    return context.once_a_run(clearest_head, kind, layer) if place.head is None else Head(kind, layer, place.head)


def token_count(context: PageContext, stack: str) -> int:
    return int(context.trace[f"{stack}.tokens"].shape[1])


def _layer(context: PageContext, stack: str, usual: Place) -> int:
    """A stack opens where a part is switched off, or else where its attention pairs the words most clearly."""
    counts = context.trace.attention_layers()
    clearest = context.once_a_run(clearest_head, "cross" if stack == "decoder" and "cross" in counts else stack)
    switched = (each for each in range(counts[stack]) for off in context.run.off if off.startswith(f"{stack}.{each}."))
    default = usual.layers.get(stack, next(switched, clearest.layer))
    return context.params.number(f"{stack}_layer", 0, counts[stack] - 1, default)


def _cell(context: PageContext) -> Cell | None:
    """The link's "why" is a step and a cell of it: "encoder.input,0,4,2"."""
    step, _, index = context.params.get("why", NONE).partition(",")
    if step in context.trace:
        return Cell(step, UrlState({"cell": index}).cell("cell", context.trace[step].shape))
    if step != NONE:
        context.params.mistaken("why", NONE)
    return None


def _token(context: PageContext) -> Token | None:
    """The link's "token" is a stack and a position: "decoder,3"."""
    stack, _, position = context.params.get("token").partition(",")
    if stack in context.trace.stacks:
        return Token(stack, *UrlState({"at": position}).cell("at", [token_count(context, stack)]))
    if stack != NONE:
        context.params.mistaken("token", NONE)
    return None


def _lanes(context: PageContext, stack: str, lit: int | None, needed: list[Token]) -> range:
    """They start where the link says, or else hold the lit token, or else the end of the prompt."""
    count = token_count(context, stack)
    prompt_end = context.trace.transcript.given - 1 if stack == "decoder" else 0
    usual = prompt_end - 8 if lit is None else window(count, MOST_LANES, lit).start
    start = context.params.number(f"{stack}_from", 0, max(count - MOST_LANES, 0), usual)
    lanes = range(start, min(start + MOST_LANES, count))
    wanted = next((token.position for token in needed if token.stack == stack), start)
    return lanes if wanted in lanes else window(count, MOST_LANES, wanted)
