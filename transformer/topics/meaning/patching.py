"""Borrow from another sentence: at which sublayer and position does the output turn into the other's?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import torch

from transformer.analysis.bounds import require_short
from transformer.analysis.neighbours import nearest_tokens
from transformer.running import patching as lab
from transformer.running.model import Model
from transformer.topics.meaning.outputs import answer_controls, chosen_answers
from transformer.topics.meaning.word_map import words_of
from transformer.trace.address import Head
from transformer.trace.arithmetic import Constant, Expression
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.page import head_label, model_output, see_in_walkthrough, stream_label
from transformer.ui.panel import Axis, Panel
from transformer.ui.sweeping import swept

CANDIDATES = 6
DECISIVE = 0.5
NOTICEABLE = 0.01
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


def patching(context: PageContext) -> Iterator[Block | None]:
    context.run = context.run.free()
    say, model, text = context.say, context.model, context.run.text
    model.require_output()
    require_short(context.trace)
    typed = context.params.get("other").strip()
    donor = typed or USUAL_DONORS.get(text) or context.once_a_run(suggested, model)
    box = controls.textbox(context.params, "other", say("meaning.donor"), clears=["why"]).block
    box.value = box.value if typed else donor
    kinds = {each: say(f"meaning.borrow_{each}") for each in ("tokens", "heads")}
    borrowed, kind = controls.select(
        context.params, "borrow", say("meaning.borrow"), kinds, bare=True, clears=["why", "sweep"]
    )
    suggest = blocks.button(say("meaning.suggest"), {"other": None}) if typed else None
    yield blocks.row(box, suggest, kind, *answer_controls(context, "patch"), key="inline")
    if not donor:
        yield blocks.text(say("meaning.type_donor"), "notice")
        return
    answers = chosen_answers(context, max(context.trace.transcript.given - 1, 0))
    pair = context.once(Model.contrast, model, text, donor, *answers)
    steps = lab.heads(pair.own) if borrowed == "heads" else lab.streams(pair.own)
    count = sum(pair.own[step].shape[1] for step in steps)
    start = say(f"meaning.start_patching_{borrowed}", count=count)
    effects = yield from swept(context, f"patch {borrowed} {answers} {donor}", list(pair.pieces(steps)), count, start)
    if effects:
        yield from maps(context, donor, pair, effects, borrowed)


def maps(
    context: PageContext, donor: str, pair: lab.Contrast, effects: list[lab.Effect], borrowed: str
) -> Iterator[Block]:
    say, own = context.say, pair.own
    choices = dict(zip(("own", "donor"), map(isolated, pair.labels), strict=True))
    rows = {step: [each.moved for each in alike] for step, alike in groupby(effects, lambda each: each.step)}
    rows = {step: row for step, row in reversed(rows.items()) if len(row) == own[step].shape[1]}
    panels, patch = [], None
    for stack in own.stacks:
        if steps := [step for step in rows if own.address(step).stack == stack]:
            names = [stream_label(context, own.address(step)) for step in steps]
            down = Axis.of(say("meaning.within" if borrowed == "heads" else "meaning.after"), names)
            values, across = torch.tensor([rows[step] for step in steps]), _columns(context, pair, steps[0])
            panel = Panel(say(f"walkthrough.{stack}"), values, down, across, limit=1)
            panels.append(cell_explanation.pickable(context, stack, panel))
            if panels[-1].result:
                patch = lab.Patch(donor, steps[panels[-1].index[0]], panels[-1].index[1])

    start, goal = pair.leads
    is_turned = [int(each["logits"][0, pair.position].argmax()) for each in (own, pair.donor)] == list(pair.tokens)
    at = isolated((own.target_tokens or own.source_tokens)[pair.position])
    compared = say("meaning.patch_turned" if is_turned else "meaning.patch_compared", at=at, **choices)
    found = _strongest_head(context, own, effects) if borrowed == "heads" else _arrival(context, pair, rows)
    yield blocks.text(f"{compared} {say(f'meaning.patch_{borrowed}')} {found}".strip(), "notice")
    yield blocks.panels("patches", panels, max(250, 20 * max((len(each.values) for each in panels), default=0)))
    lines = []
    if patch is None:
        yield blocks.text(say("meaning.patch_scale", start=start, goal=goal, **choices), "aside")
    else:
        run = replace(context.run, patch=patch)
        held = replace(run, picks=tuple(own.target_ids[own.transcript.given :]))
        where = {"head": patch.position} if borrowed == "heads" else {"cell": (0, patch.position, 0)}
        link = see_in_walkthrough(context, patch.step, run, **where)
        yield blocks.row(model_output(context, say("meaning.patched"), context.models.trace(run).output), link)
        lead = _lead(context.models.trace(held), pair)
        moved = (Constant(lead.value) - start) / (Constant(goal) - start)
        lines = [
            cell_explanation.Line(say("meaning.lead", **choices), lead, held),
            cell_explanation.Line(say("meaning.moved"), moved),
        ]
    yield cell_explanation.working(context, lines)


def _columns(context: PageContext, pair: lab.Contrast, step: str) -> Axis:
    if pair.own.address(step).role == "heads":
        return Axis.counting(context.say("browser.head"), pair.own[step].shape[1])
    labels = zip(*(each.tokens_along(step, "token").labels for each in (pair.own, pair.donor)), strict=True)
    return Axis.of(context.say("browser.token"), [a if a == b else f"{isolated(a)}/{isolated(b)}" for a, b in labels])


def _arrival(context: PageContext, pair: lab.Contrast, rows: dict[str, list[float]]) -> str:
    """Where the decision has reached the position that writes it."""
    for step in reversed(rows):
        address = pair.own.address(step)
        if address.stack == pair.own.stacks[-1] and rows[step][pair.position] > DECISIVE:
            return context.say("meaning.patch_result", step=stream_label(context, address))
    return ""


def _strongest_head(context: PageContext, own: Trace, effects: list[lab.Effect]) -> str:
    """Withheld if the sweep was cut short."""
    step, head, moved = max(effects, key=lambda each: each.moved)
    if len(effects) < len(own.heads()) or not moved >= NOTICEABLE:
        return ""
    address = own.address(step)
    label = head_label(context, Head(address.attention_kind, address.layer or 0, head))
    return context.say("meaning.head_result", head=label, moved=moved)


def _lead(trace: Trace, pair: lab.Contrast) -> Expression:
    own, donor = (cell_explanation.operand(trace, "logits", (0, pair.position, token)) for token in pair.tokens)
    return donor - own
