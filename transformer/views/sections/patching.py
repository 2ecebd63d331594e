"""Borrow from another sentence: at which sublayer and position does the output turn into the other's?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import torch

from transformer.labs.bounds import require_short
from transformer.labs.neighbours import nearest_tokens
from transformer.running import patching as lab
from transformer.running.model import Model
from transformer.trace.arithmetic import Constant, Expression
from transformer.trace.trace import Trace
from transformer.views import blocks, controls, working
from transformer.views.blocks import Block
from transformer.views.digits import isolated
from transformer.views.page import model_output, see_in_walkthrough, stream_label
from transformer.views.panel import Axis, Panel
from transformer.views.sections.sweeping import swept
from transformer.views.sections.word_map import words_of
from transformer.views.visit import Visit

CANDIDATES = 6
DECISIVE = 0.5
USUAL_DONORS = {"我有一只猫。": "我有一只狗。"}


def suggested(trace: Trace, model: Model) -> str:
    """The text with its last word changed for a neighbour that leaves it as many tokens."""
    text, transcript = trace.transcript.text, trace.transcript
    read = transcript.source or transcript.target[: transcript.given]
    for token in [each for each in words_of(read) if each not in model.vocabulary.special][::-1][:2]:
        word = model.vocabulary.decode([token]).strip()
        before, found, after = text.rpartition(word or text)
        for other, _ in nearest_tokens(trace, token, CANDIDATES) if found else ():
            new = model.vocabulary.decode([other]).strip()
            is_alike = new.isalnum() and new.isascii() == word.isascii() and new.lower()[:3] != word.lower()[:3]
            donor = before + new + after
            fits = is_alike and new not in text and len(model.vocabulary.encode(donor)) == len(read)
            if fits and (model.family != "glass" or model.translate(donor) != trace.output):  # a large one is too slow
                return donor
    return ""


def patching(visit: Visit) -> Iterator[Block | None]:
    visit.run = visit.run.free()
    say, model, text = visit.say, visit.model, visit.run.text
    model.require_output()
    require_short(visit.trace)
    typed = visit.place.get("other").strip()
    donor = typed or USUAL_DONORS.get(text) or visit.once_a_run(suggested, model)
    box = controls.textbox(visit.place, "other", say("meaning.donor"), clears=["why"]).block | {
        "value": visit.place.get("other") if typed else donor
    }
    yield blocks.row(box, blocks.button(say("meaning.suggest"), {"other": None}) if typed else None, key="inline")
    if not donor:
        yield blocks.text(say("meaning.type_donor"), "notice")
        return
    pair = visit.once(lab.contrast, model, text, donor)
    steps = lab.streams(pair.own)
    count = sum(pair.own[step].shape[1] for step in steps)
    effects = yield from swept(
        visit, f"patch {donor}", list(pair.pieces(model, steps)), count, say("meaning.start_patching", count=count)
    )
    if effects:
        yield from maps(visit, donor, pair, effects)


def maps(visit: Visit, donor: str, pair: lab.Contrast, effects: list[lab.Effect]) -> Iterator[Block]:
    say, own = visit.say, pair.own
    choices = dict(
        zip(
            ("own", "donor"),
            (isolated(visit.model.vocabulary.outputs.label(each, own.target_ids)) for each in pair.tokens),
            strict=True,
        )
    )
    rows = {step: [each.moved for each in alike] for step, alike in groupby(effects, lambda each: each.step)}
    rows = {step: row for step, row in reversed(rows.items()) if len(row) == own[step].shape[1]}
    panels, patch = [], None
    for stack in own.stacks:
        if steps := [step for step in rows if own.address(step).stack == stack]:
            labels = zip(*(each.tokens_along(steps[0], "token").labels for each in (own, pair.donor)), strict=True)
            columns = Axis.of(
                say("browser.token"), [a if a == b else f"{isolated(a)}/{isolated(b)}" for a, b in labels]
            )
            after = Axis.of(say("meaning.after"), [stream_label(visit, own.address(step)) for step in steps])
            values = torch.tensor([rows[step] for step in steps])
            panels.append(
                working.pickable(visit, stack, Panel(say(f"walkthrough.{stack}"), values, after, columns, limit=1))
            )
            if panels[-1].result:
                patch = lab.Patch(donor, steps[panels[-1].index[0]], panels[-1].index[1])

    # Where the decision has reached the position that writes it
    arrived = [
        step
        for step in reversed(rows)
        if own.address(step).stack == own.stacks[-1] and rows[step][pair.position] > DECISIVE
    ]
    result = (
        say("meaning.patch_result", step=stream_label(visit, own.address(arrived[0])), **choices) if arrived else ""
    )
    yield blocks.text(f"{say('meaning.patch_text', **choices)} {result}", "notice")
    yield blocks.panels("patches", panels, max(250, 20 * max((len(each.values) for each in panels), default=0)))
    lines = []
    if patch is None:
        yield blocks.text(say("meaning.patch_scale", **choices), "aside")
    else:
        run = replace(visit.run, patch=patch)
        link = see_in_walkthrough(visit, patch.step, run, cell=(0, patch.position, 0))
        yield blocks.row(model_output(visit, say("meaning.patched"), visit.library.trace(run).output), link)
        held = replace(run, picks=tuple(own.target_ids[own.transcript.given :]))
        lead, start, goal = (_lead(each, pair) for each in (visit.library.trace(held), own, pair.donor))
        subject = say("meaning.lead", **choices)
        moved = (Constant(lead.value) - start.value) / (Constant(goal.value) - start.value)
        lines = [working.Line(subject, lead, held), working.Line(say("meaning.moved"), moved)]
    yield working.working(visit, lines)


def _lead(trace: Trace, pair: lab.Contrast) -> Expression:
    own, donor = (working.operand(trace, "logits", (0, pair.position, token)) for token in pair.tokens)
    return donor - own
