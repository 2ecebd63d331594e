"""Every head removed in turn."""

from collections.abc import Iterator

from transformer.analysis import what_if as lab
from transformer.analysis.bounds import require_short
from transformer.running.run import Run
from transformer.running.switches import head_switch
from transformer.topics.what_if.switch_off import scored_text
from transformer.trace.address import Head, attention_step
from transformer.trace.arithmetic import apply, total
from transformer.ui import blocks, cell_explanation
from transformer.ui.blocks import Block
from transformer.ui.caveats import removal_caveat
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.page import head_label, on_the_same_tokens, see_in_walkthrough
from transformer.ui.protocol import Bars
from transformer.ui.sweeping import swept

LEAST_HARM = 0.001  # a smaller rise in the loss supports no conclusion


def rank_heads(context: PageContext) -> Iterator[Block]:
    model, trace, say = context.model, context.trace, context.say
    if "logits" not in trace:
        yield blocks.text(say("what_if.no_predictions", model=context.run.model), "notice")
        return
    model.require_output()
    require_short(trace)
    yield blocks.text(say("what_if.rank_text", tokens=scored_text(context)))
    count = len(trace.heads())
    start = say("what_if.start_sweep", count=count)
    if effects := (yield from swept(context, "heads", lab.head_sweep(model, trace), count, start)):
        yield from ranking(context, effects)


def ranking(context: PageContext, effects: list[lab.HeadEffect]) -> Iterator[Block]:
    say, ranked = context.say, sorted(effects, key=lambda effect: -effect.harm)
    lines: list[cell_explanation.Line] = []

    def bars(measure: str, limit: float | None = None, signed: bool = False) -> Block:
        picked = cell_explanation.picked_bar(context, measure, len(ranked))
        if picked is not None:
            lines.extend(ARITHMETIC[measure](context, ranked[picked].head))
        entries = [
            cell_explanation.bar(head_label(context, each.head), [getattr(each, measure)], measure, at, picked)
            for at, each in enumerate(ranked)
        ]
        title, unit = say(f"what_if.{measure}"), say(f"what_if.{measure}_unit")
        return Bars(f"heads-{measure}", title, [unit], entries, limit, signed)

    yield blocks.text(finding(context, ranked), "notice")
    yield blocks.columns(bars("harm", signed=True), bars("sharpness", limit=1))
    yield removal_caveat(context)
    worst = ranked[0].head
    yield see_in_walkthrough(context, attention_step(worst.kind, worst.layer, "heads"), head=worst.head)
    yield cell_explanation.working(context, lines)


def finding(context: PageContext, ranked: list[lab.HeadEffect]) -> str:
    """Where the sharpest head ranks, and what follows from that."""
    say, worst, sharpest = context.say, ranked[0], max(ranked, key=lambda effect: effect.sharpness)
    found = {
        "head": head_label(context, sharpest.head),
        "weight": sharpest.sharpness,
        "rank": ranked.index(sharpest) + 1,
    }
    if worst.harm < LEAST_HARM:
        moral = say("what_if.none_matters", least=LEAST_HARM)
    elif sharpest == worst:
        moral = say("what_if.sharpest_matters_most")
    elif worst.harm - sharpest.harm >= LEAST_HARM:
        harms = {"own": number(sharpest.harm), "most": number(worst.harm)}
        moral = say("what_if.another_matters_more", head=head_label(context, worst.head), **harms)
    else:
        moral = ""
    return f"{say('what_if.sharpest', count=len(ranked), **found)} {moral}".strip()


def harm(context: PageContext, head: Head) -> list[cell_explanation.Line]:
    first, tokens = lab.scored_tokens(context.trace)

    def loss(run: Run, mark: str) -> cell_explanation.Line:
        terms = cell_explanation.log_probabilities(context.models.trace(run), first, tokens)
        return cell_explanation.Line(
            context.say("decoding.loss_of_token") + mark, apply("negate", total(terms)) / len(terms), run
        )

    without_it = on_the_same_tokens(context, (head_switch(head),))
    return cell_explanation.difference(
        context.say("what_if.harm_unit"), loss(without_it, cell_explanation.OFF), loss(context.run, "")
    )


def sharpness(context: PageContext, head: Head) -> list[cell_explanation.Line]:
    name = attention_step(head.kind, head.layer)
    keys = context.trace[name][0, head.head].argmax(dim=-1).tolist()
    largest = [
        cell_explanation.operand(context.trace, name, (0, head.head, query, key)) for query, key in enumerate(keys)
    ]
    return [cell_explanation.Line(head_label(context, head), total(largest) / len(largest), context.run)]


ARITHMETIC = {"harm": harm, "sharpness": sharpness}
