"""The word that the route follows: its lane in the encoder, and the decoder's lane that reads it most."""

from typing import NamedTuple

from transformer.analysis.heads import clearest_head
from transformer.course.whole import strongest_link
from transformer.trace.address import attention_step
from transformer.trace.trace import Trace

STRONG_LINK = 0.5


class Word(NamedTuple):
    source: int
    target: int


def followed_word(trace: Trace, chosen: int | None) -> Word:
    """Unless one is chosen, the last word that has a strong link. The first has nothing before it to read."""
    head, transcript = clearest_head(trace), trace.transcript
    weights = trace[attention_step("cross", head.layer)][0, head.head]
    if chosen is None:
        sources, targets = (
            [not is_control and label.isalnum() for label, is_control in zip(each.labels, each.control, strict=True)]
            for each in (transcript.source, transcript.following)
        )
        links = (weights > STRONG_LINK).nonzero().tolist()
        strong = [key for query, key in links if targets[query] and sources[key]]
        chosen = strong[-1] if strong else strongest_link(trace, head)[1]
    return Word(chosen, int(weights[:, chosen].argmax()))
