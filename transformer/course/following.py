"""The token, layer and head that the course follows from stop to stop.

A translator has two sets of them: one in its encoder, and one in its decoder.
What the visitor chose travels in the hidden value "_followed". The rest is where the run shows attention most clearly.
"""

from typing import NamedTuple

from transformer.analysis.heads import clearest_head
from transformer.course.whole import strongest_link
from transformer.trace.address import Head, attention_step
from transformer.ui.context import PageContext
from transformer.ui.page import first_stack

USUAL_TOKEN = 1  # the first has nothing before it, and is often a start token
STRONG_LINK = 0.5


class Followed(NamedTuple):
    token: int
    layer: int
    head: int


def followed(context: PageContext, stack: str) -> Followed:
    """Brought into range, since the sentence or the model may have changed."""
    trace, config = context.trace, context.model.config
    tokens = trace.source_ids if stack == "encoder" else trace.target_ids
    sizes = (len(tokens), config.encoder_layers if stack == "encoder" else config.decoder_layers, config.heads)
    wanted = (
        usual if chosen is None else chosen
        for usual, chosen in zip(_usual(context, stack), _chosen(context)[stack].values(), strict=True)
    )
    return Followed(*(min(max(entry, 0), size - 1) for entry, size in zip(wanted, sizes, strict=True)))


def follow(context: PageContext, stack: str, **shown: int) -> None:
    """Later stops go on with the token, layer or head that is on the screen now."""
    chosen, usual = _chosen(context), _usual(context, stack)._asdict()
    chosen[stack] |= {name: None if entry == usual[name] else entry for name, entry in shown.items()}
    entries = ["" if entry is None else entry for each in chosen.values() for entry in each.values()]
    context.params.write(_followed=entries if set(entries) != {""} else None)


def followed_head(context: PageContext) -> Head:
    """The head of chapters 3 and 4."""
    _, layer, head = followed(context, first_stack(context))
    return Head(first_stack(context), layer, head)


def _chosen(context: PageContext) -> dict[str, dict[str, int | None]]:
    entries = iter(context.params.numbers("_followed"))
    return {stack: {name: next(entries, None) for name in Followed._fields} for stack in ("encoder", "decoder")}


def _usual(context: PageContext, stack: str) -> Followed:
    """The decoder takes over in the first screen's head, at the position that looks at the encoder's token."""
    if stack == first_stack(context):
        head = context.once_a_run(clearest_head, stack)
        return Followed(USUAL_TOKEN, head.layer, head.head)
    head = context.once_a_run(clearest_head)
    weights = context.trace[attention_step("cross", head.layer)][0, head.head, :, followed(context, "encoder").token]
    position = int(weights.argmax()) if weights.max() > STRONG_LINK else strongest_link(context.trace, head)[0]
    return Followed(position, head.layer, head.head)
