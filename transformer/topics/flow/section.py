"""The picture, and under it the arithmetic of a picked cell."""

from transformer.catalogue import ENTRIES
from transformer.topics.flow.boxes import Boxes
from transformer.topics.flow.parts_math import Part, candidates, parts
from transformer.topics.flow.place import NONE, Cell, Place, read_place, token_count
from transformer.topics.flow.protocol import Band, Flow, Guess, Picture
from transformer.ui import cell_explanation
from transformer.ui.blocks import Blocks
from transformer.ui.context import PageContext
from transformer.ui.naming import distinct

CANDIDATES = 5


def flow(context: PageContext) -> Blocks:
    yield flow_block(context, read_place(context, Place()), "flow")


def flow_block(context: PageContext, place: Place, page: str, hint: str = "") -> Flow:
    """On another page than its own it has fewer controls, and `hint` stands in place of its caption."""
    lines, drawn = [_line(context, place.cell)] if place.cell else [], picture(context, place)
    drawn.caption = hint or drawn.caption
    learned = _learned(context, place.cell) if place.cell else []
    return Flow(drawn, page, dict(context.params.values), cell_explanation.working(context, lines), learned)


def picture(context: PageContext, place: Place) -> Picture:
    trace, say, config = context.trace, context.say, context.model.config
    guesses, steps = _guesses(context, place), parts(trace, place.layers)
    boxes = Boxes(context, place, guesses)
    bands = [
        Band(
            stack=stack,
            job=say(f"flow.{stack}_job" if len(trace.stacks) > 1 else f"flow.{stack}_alone_job"),
            tokens=distinct(trace.tokens_along(f"{stack}.tokens", "token").labels)[lanes.start : lanes.stop],
            first=lanes.start,
            total=token_count(context, stack),
            layer=place.layers[stack],
            layers=trace.attention_layers()[stack],
            boxes=[boxes.box(part, steps[part]) for part in steps if part.stack == stack],
        )
        for stack, lanes in place.lanes.items()
    ]
    opened = next((part for part in steps if part.name == place.opened), None)
    return Picture(
        bands=bands,
        guesses=guesses,
        guesses_title=say(f"flow.guesses_{_task(context)}", token="{token}"),
        featured=_featured(context, place, guesses),
        opened=opened.name if opened else "",
        spotlight=opened.name if opened else "" if place.spotlight == NONE else place.spotlight,
        caption=_explanation(context, opened) if opened else "",
        cell=place.cell and (place.cell.step, list(place.cell.at)),
        token=place.token,
        head=place.head,
        heads=config.heads,
        width=config.d_model,
        # Without the mask a lane changes with the tokens after it, so it is not what the model had at the time.
        can_play=bool(trace.target_ids and guesses) and "causal_mask" not in context.run.off,
    )


def _task(context: PageContext) -> str:
    return "next" if context.trace.target_ids else "label" if context.model.config.classes else "word"


def _guesses(context: PageContext, place: Place) -> list[Guess]:
    """A classifier has one, for its first token."""
    trace, guesses = context.trace, []
    rows = trace["probabilities"].shape[1] if "probabilities" in trace else 0
    for position in (each for each in place.lanes[trace.stacks[-1]] if each < rows):
        likeliest, taken = context.once_a_run(candidates, context.model, position, CANDIDATES)
        tokens, labels, probabilities = map(list, zip(*likeliest, strict=True))
        is_given = trace.transcript.forced or position < trace.transcript.given - 1 + len(context.run.picks)
        guesses.append(Guess(tokens, labels, probabilities, taken, is_given))
    return guesses


def _featured(context: PageContext, place: Place, guesses: list[Guess]) -> int:
    """That of a picked probability or of a masked word, or else where the model was least sure of its own choice."""
    trace, lanes = context.trace, place.lanes[context.trace.stacks[-1]]
    if place.cell and place.cell.step in ("logits", "probabilities"):
        return lanes.index(place.cell.at[1])
    ids = (trace.target_ids or trace.source_ids)[lanes.start : lanes.stop][: len(guesses)]
    if context.model.vocabulary.mask in ids:
        return ids.index(context.model.vocabulary.mask)
    inner = range(1, len(guesses) - 1)  # the first and the last only begin and end the text
    return min(inner, key=lambda at: (guesses[at].is_given, guesses[at].probabilities[guesses[at].taken]), default=0)


def _learned(context: PageContext, cell: Cell) -> list[str]:
    trace = context.trace
    return [name for name in map(trace.name_of, trace.step(cell.step).operation.tensors()) if name not in trace]


def _explanation(context: PageContext, part: Part) -> str:
    """The most particular text that there is for this part of this model."""
    config, trace = context.model.config, context.trace
    variant = {
        "input": "" if f"{part.stack}.positions" in trace else "plain",
        "attention": "cross" if part.sublayer == "cross_attention" else part.stack,
        "feed_forward": config.feed_forward,
        "norm": config.norm,
        "output": _task(context) if "probabilities" in trace else "plain",
    }.get(part.kind, "")
    key = f"flow.about_{part.kind}"
    text = context.say(
        f"{key}_{variant}" if f"{key}_{variant}" in ENTRIES else key, width=config.d_model, wide=config.d_ff
    )
    return f"{text} {context.say('flow.with_parts_off')}" if context.run.off else text


def _line(context: PageContext, cell: Cell) -> cell_explanation.Line:
    if cell.step == "probabilities":
        _, position, token = cell.at
        return cell_explanation.probability_line(context, context.run, position, token)
    return cell_explanation.cell_line(context, context.run, cell.step, cell.at)
