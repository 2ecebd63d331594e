"""Why this word? Each input token's share in it, beside what attention suggests."""

from collections.abc import Iterator

import torch
from torch import Tensor

from transformer.analysis.bounds import Slots, require_short
from transformer.errors import InputError
from transformer.running import attribution as method
from transformer.running.model import Model
from transformer.topics.meaning.outputs import answer_controls, chosen_answers, output_picker
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import Constant, products, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import distinct
from transformer.ui.page import see_in_walkthrough
from transformer.ui.protocol import Bars

MAX_WORK = 6_000_000_000  # parameters × tokens
POINTS_AT_MAX_WORK = 65  # a shorter text may take more
SLOTS = Slots(2)


def integral_of(trace: Trace, model: Model, explained: method.Explained) -> method.Integral:
    if (count := len(trace.source_ids) + len(trace.target_ids)) > (limit := MAX_WORK // model.size):
        raise InputError("experiment_too_long", count=count, limit=limit)
    fed = len(trace.source_ids) + len(trace.target_ids[: explained.position + 1])
    most = min(POINTS_AT_MAX_WORK * limit // fed, method.MAX_POINTS)
    with SLOTS.held():
        return method.integrate(model.network, trace, explained, most=most)


def attribution(context: PageContext) -> Iterator[Block | None]:
    model, trace, say = context.model, context.trace, context.say
    model.require_backward()
    require_short(trace)
    position, picker = output_picker(context, "explained")
    yield picker
    yield blocks.row(*answer_controls(context, "why"), key="inline")
    answer, against = chosen_answers(context, position)
    token = method.explained_tokens(trace)[position] if answer is None else answer
    if token == against:
        raise InputError("same_answers")
    integral = context.once_a_run(integral_of, model, method.Explained(position, token, against))

    word, *rival = (
        isolated(model.vocabulary.outputs.label(each, trace.target_ids[: position + 1]))
        for each in (token, against)
        if each is not None
    )
    subject = say("meaning.one_not_other", word=word, rival=rival[0]) if rival else say("meaning.one", word=word)
    score = f"ln p({word})" + "".join(f" − ln p({each})" for each in rival)
    parts = integral.parts.nan_to_num()
    shares = (parts / parts.abs().sum()).nan_to_num()
    labels = distinct((trace.source_tokens or trace.target_tokens)[: len(parts)])
    kind, layers = list(trace.attention_layers().items())[-1]
    steps = [attention_step(kind, layer) for layer in range(layers)]
    looked = torch.cat([trace[step][0, :, position, : len(labels)] for step in steps]).mean(dim=0).nan_to_num()
    yield blocks.text(verdict(context, integral, shares, looked, labels, subject), "notice")

    picked = {tag: cell_explanation.picked_bar(context, tag, len(labels)) for tag in ("share", "looked")}
    charts = [
        Bars(
            f"{tag}-bars",
            say(f"meaning.{tag}_title", subject=subject),
            [say(f"meaning.{tag}_unit_cross" if (tag, kind) == ("looked", "cross") else f"meaning.{tag}_unit")],
            [cell_explanation.bar(label, [values[at].item()], tag, at, picked[tag]) for at, label in enumerate(labels)],
            limit=max(shares.abs().max().item(), looked.max().item()) or 1,
            signed=tag == "share",
        )
        for tag, values in (("share", shares), ("looked", looked))
    ]
    sums = {"points": len(integral.weights), "total": parts.sum(), "rise": integral.rise}
    words = blocks.group(
        blocks.text(say("meaning.attribution_text", score=score)),
        blocks.text(say("meaning.attribution_aside", score=score, **sums), "aside"),
        see_in_walkthrough(context, steps[-1], cell=(0, 0, position, int(looked.argmax()))),
    )
    yield blocks.columns(*charts, words)

    lines = []
    if (at := picked["share"]) is not None:
        part = total(products(*(map(Constant, each.tolist()) for each in (integral.weights, integral.slopes[:, at]))))
        share = Constant(part.value) / total(map(Constant, parts.abs().tolist()))
        lines = [
            cell_explanation.Line(f"IG[{isolated(labels[at])}]", part),
            cell_explanation.Line(say("meaning.share"), share),
        ]
        lines = lines if parts.any() else lines[:1]
    if (at := picked["looked"]) is not None:
        weights = [
            cell_explanation.operand(trace, step, (0, head, position, at))
            for step in steps
            for head in range(trace[step].shape[1])
        ]
        lines = [cell_explanation.Line(f"Â[{isolated(labels[at])}]", total(weights) / len(weights), context.run)]
    yield cell_explanation.working(context, lines)


def verdict(
    context: PageContext, integral: method.Integral, shares: Tensor, looked: Tensor, labels: list[str], subject: str
) -> str:
    """A token is named only where its lead is larger than what the integral may be off by."""
    say, parts = context.say, integral.parts
    if not integral.converged:
        return say("meaning.unconverged", points=len(integral.weights))
    if parts.max() <= method.TOLERANCE:
        return say("meaning.no_token_speaks_for", subject=subject)
    most, *others = parts.argsort(descending=True).tolist()
    if others and parts[others[0]] > 0 and parts[most] - parts[others[0]] <= integral.error:
        return say("meaning.too_close", subject=subject, most=isolated(labels[most]), next=isolated(labels[others[0]]))

    # A token that is not faded has no share to compare.
    faded = torch.tensor(method.faded_tokens(context.trace)[: len(labels)])
    watched, apart = int(looked.argmax()), int(((shares - looked).abs() * faded).argmax())
    named = {name: isolated(labels[at]) for name, at in (("most", most), ("watched", watched), ("apart", apart))}
    found = say("meaning.they_agree" if most == watched else "meaning.they_differ", subject=subject, **named)
    if abs(shares[apart] - looked[apart]) < method.TOLERANCE:
        return found
    return f"{found} {say('meaning.widest_gap', share=shares[apart], weight=looked[apart], **named)}"
