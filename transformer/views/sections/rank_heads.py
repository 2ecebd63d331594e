"""Every head removed in turn."""

from collections.abc import Iterator

from transformer.labs import what_if as lab
from transformer.labs.bounds import require_short
from transformer.running.run import Run
from transformer.running.switches import head_switch
from transformer.trace.address import Head, attention_step
from transformer.trace.arithmetic import apply, total
from transformer.views import blocks, working
from transformer.views.blocks import Block
from transformer.views.caveats import removal_caveat
from transformer.views.digits import number
from transformer.views.page import head_label, on_the_same_tokens, see_in_walkthrough
from transformer.views.sections.sweeping import swept
from transformer.views.sections.what_if import scored_text
from transformer.views.visit import Visit

LEAST_HARM = 0.001  # a smaller rise in the loss supports no conclusion


def rank_heads(visit: Visit) -> Iterator[Block]:
    model, trace, say = visit.model, visit.trace, visit.say
    if "logits" not in trace:
        yield blocks.text(say("what_if.no_predictions", model=visit.run.model), "notice")
        return
    model.require_output()
    require_short(trace)
    yield blocks.text(say("what_if.rank_text", tokens=scored_text(visit)))
    count = len(trace.heads())
    start = say("what_if.start_sweep", count=count)
    if effects := (yield from swept(visit, "heads", lab.head_sweep(model, trace), count, start)):
        yield from ranking(visit, effects)


def ranking(visit: Visit, effects: list[lab.HeadEffect]) -> Iterator[Block]:
    say, ranked = visit.say, sorted(effects, key=lambda effect: -effect.harm)
    lines: list[working.Line] = []

    def bars(measure: str, **scale: object) -> Block:
        picked = working.picked_bar(visit, measure, len(ranked))
        if picked is not None:
            lines.extend(ARITHMETIC[measure](visit, ranked[picked].head))
        entries = [
            {"label": head_label(visit, each.head), "values": [getattr(each, measure)]}
            | working.bar(measure, at, picked)
            for at, each in enumerate(ranked)
        ]
        title, unit = say(f"what_if.{measure}"), say(f"what_if.{measure}_unit")
        return blocks.bars(f"heads-{measure}", title, [unit], entries, pickable=True, **scale)

    yield blocks.text(finding(visit, ranked), "notice")
    yield blocks.columns(bars("harm", signed=True), bars("sharpness", limit=1))
    yield removal_caveat(visit)
    worst = ranked[0].head
    yield see_in_walkthrough(visit, attention_step(worst.kind, worst.layer, "heads"), head=worst.head)
    yield working.working(visit, lines)


def finding(visit: Visit, ranked: list[lab.HeadEffect]) -> str:
    """Where the sharpest head ranks, and what follows from that."""
    say, worst, sharpest = visit.say, ranked[0], max(ranked, key=lambda effect: effect.sharpness)
    found = {"head": head_label(visit, sharpest.head), "weight": sharpest.sharpness, "rank": ranked.index(sharpest) + 1}
    if worst.harm < LEAST_HARM:
        moral = say("what_if.none_matters", least=LEAST_HARM)
    elif sharpest == worst:
        moral = say("what_if.sharpest_matters_most")
    elif worst.harm - sharpest.harm >= LEAST_HARM:
        harms = {"own": number(sharpest.harm), "most": number(worst.harm)}
        moral = say("what_if.another_matters_more", head=head_label(visit, worst.head), **harms)
    else:
        moral = ""
    return f"{say('what_if.sharpest', count=len(ranked), **found)} {moral}".strip()


def harm(visit: Visit, head: Head) -> list[working.Line]:
    first, tokens = lab.scored_tokens(visit.trace)

    def loss(run: Run, mark: str) -> working.Line:
        terms = working.log_probabilities(visit.library.trace(run), first, tokens)
        return working.Line(visit.say("decoding.loss_of_token") + mark, apply("negate", total(terms)) / len(terms), run)

    without_it = on_the_same_tokens(visit, (head_switch(head),))
    return working.difference(visit.say("what_if.harm_unit"), loss(without_it, working.OFF), loss(visit.run, ""))


def sharpness(visit: Visit, head: Head) -> list[working.Line]:
    name = attention_step(head.kind, head.layer)
    keys = visit.trace[name][0, head.head].argmax(dim=-1).tolist()
    largest = [working.operand(visit.trace, name, (0, head.head, query, key)) for query, key in enumerate(keys)]
    return [working.Line(head_label(visit, head), total(largest) / len(largest), visit.run)]


ARITHMETIC = {"harm": harm, "sharpness": sharpness}
