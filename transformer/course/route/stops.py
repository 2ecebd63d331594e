"""The route's stops: what each shows of the picture, and the numbers that its text quotes."""

from dataclasses import replace
from typing import NamedTuple

from transformer.course.route.word import Word
from transformer.topics.flow.place import NONE, Cell, Place, Token, read_place, shown_head
from transformer.trace.address import attention_step
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated, number
from transformer.ui.naming import distinct


class Stop(NamedTuple):
    """Its words are "route.NAME", "route.NAME_label" and "route.NAME_try"."""

    part: str = NONE  # of the picture
    is_open: bool = False
    worked: str = ""  # the role of the step whose arithmetic is shown
    norm: str = ""  # it shows the twin with this norm, whichever the visitor has


ATTENTION = "encoder.self_attention"
PICTURED = {
    "short_tokens": Stop(),
    "short_vectors": Stop("encoder.input", is_open=True),
    "short_attention": Stop(ATTENTION),
    "short_qkv": Stop(ATTENTION, is_open=True, worked="scores"),
    "short_weights": Stop(ATTENTION, is_open=True, worked="weights"),
    "short_add": Stop(f"{ATTENTION}.residual", is_open=True),
    "short_layer_norm": Stop(f"{ATTENTION}.norm", is_open=True, norm="layer"),
    "short_batch_norm": Stop(f"{ATTENTION}.norm", is_open=True, norm="batch"),
    "short_feed_forward": Stop("encoder.feed_forward", is_open=True),
    "short_decoder": Stop("decoder.self_attention"),
    "short_cross": Stop("decoder.cross_attention"),
    "short_next": Stop("decoder.output"),
}
QUESTIONS = "check_short"
ROUTE = [*PICTURED, QUESTIONS]


def place_of(context: PageContext, stop: Stop, word: Word, layers: dict[str, int]) -> Place:
    """The visitor may open other boxes, or choose another head. The stop's own cell is in the head that is shown."""
    lit, other = Token("encoder", word.source), Token("decoder", word.target)
    if stop.part.startswith("decoder"):
        lit, other = other, lit
    usual = Place(stop.part if stop.is_open else NONE, stop.part, token=lit, also=other, layers=layers)
    place = read_place(context, usual)
    if not stop.worked or "why" in context.params or place.opened != stop.part:
        return place
    head = shown_head(context, place, "encoder")
    at = (0, head.head, word.source, most_read(context, place, word))
    return replace(place, cell=Cell(attention_step("encoder", head.layer, stop.worked), at))


def most_read(context: PageContext, place: Place, word: Word) -> int:
    """Of the tokens in sight, the one to which the word gives most weight."""
    head, lanes = shown_head(context, place, "encoder"), place.lanes["encoder"]
    weights = context.trace[attention_step("encoder", head.layer)][0, head.head, word.source]
    return lanes[int(weights[lanes.start : lanes.stop].argmax())]


def quoted(context: PageContext, place: Place, word: Word) -> dict[str, object]:
    """For the blanks of any stop's text. They are read from the layer and head that the picture shows."""
    trace, config, transcript = context.trace, context.model.config, context.trace.transcript
    own, cross = (shown_head(context, place, kind) for kind in ("encoder", "cross"))
    key, layer = most_read(context, place, word), f"encoder.{own.layer}"
    link = (0, own.head, word.source, key)
    source, target = (distinct(each.labels) for each in (transcript.source, transcript.target))
    labels = {
        "word": source[word.source],
        "key": source[key],
        "query": target[word.target],
        "next": transcript.following_labels[word.target],
    }
    norm = {role: trace[f"{layer}.self_attention.norm.{role}"][0] for role in ("mean", "variance")}
    return {
        **{name: isolated(label) for name, label in labels.items()},
        **{role: number(each[word.source].item()) for role, each in norm.items() if config.norm == "layer"},
        "count": len(source),
        "position": word.source,
        "width": config.d_model,
        "wide": config.d_ff,
        "d": config.d_k,
        "heads": config.heads,
        "layers": config.encoder_layers,
        "layer": own.layer,
        "vocabulary": config.vocab_size,
        "score": number(trace[f"{layer}.self_attention.scores"][link].item()),
        "scaled": number(trace[f"{layer}.self_attention.scaled"][link].item()),
        "weight": trace[f"{layer}.self_attention.weights"][link].item(),
        "active": int(trace[f"{layer}.feed_forward.activation"][0, word.source].count_nonzero()),
        "cross_weight": trace[attention_step("cross", cross.layer)][0, cross.head, word.target, word.source].item(),
        "probability": trace["probabilities"][0, word.target, transcript.following.ids[word.target]].item(),
    }
