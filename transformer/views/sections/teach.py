"""Teach it yourself: the model before any of the visitor's steps, and after them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pandas as pd

from transformer.errors import InputError
from transformer.labs.decoding import token_losses
from transformer.labs.teaching import MAX_LESSONS, require_teachable, rewritten
from transformer.running.run import Run
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import apply, total
from transformer.trace.trace import Trace
from transformer.views import blocks, controls, figures, lessons, working
from transformer.views.attention import clearest_head
from transformer.views.backward.scene import step_line
from transformer.views.blocks import Block
from transformer.views.digits import Writer
from transformer.views.examples import examples_for
from transformer.views.link import written
from transformer.views.naming import distinct
from transformer.views.page import link_to, model_output
from transformer.views.sections.one_head import head_panel
from transformer.views.visit import Visit

OTHER_SENTENCES = 4


def teach(visit: Visit) -> Iterator[Block | None]:
    """The step itself is taken when the request arrives, since it changes the run."""
    visit.run = replace(visit.run.plain(), lessons=lessons.kept(visit.place, visit.run))
    visit.counts_lessons = True
    say, run = visit.say, visit.run
    require_teachable(visit.model)
    target = lessons.right_translation(run)
    rate = controls.slider(visit.place, "rate", say("learning.rate"), lessons.LEARNING_RATES, lessons.USUAL_RATE)
    restart = {"target": lessons.typed_translation(run)}
    failing = next((each.text for each in examples_for(visit.model) if each.fails and each.text != run.text), None)
    yield blocks.row(
        blocks.button(say("learning.one_step"), action={"to": "teach"}, primary=True),
        rate.block,
        blocks.text(say("learning.steps_taken", count=len(run.lessons), limit=MAX_LESSONS)),
        blocks.button(say("learning.reset"), restart, action={"to": "forget"}, disabled=not run.lessons),
        blocks.button(say("learning.take_failing"), {"text": failing, "target": None}) if failing else None,
    )
    if target is None:
        yield blocks.text(say("errors.no_right_translation"), "notice")
    now = replace(run, target=target)
    runs = {say("learning.before"): replace(now, lessons=())} | ({say("learning.after"): now} if run.lessons else {})
    lines: list[working.Line] = []
    outputs = [model_output(visit, when, visit.library.trace(each.free()).output) for when, each in runs.items()]
    yield blocks.row(*outputs, None if run.lessons else blocks.text(say("learning.teach_text"), "aside"), key="outputs")
    pictures = chances(visit, runs, lines), attention(visit, runs, lines), loss_curve(visit, now, lines)
    yield blocks.columns(*pictures, widths=(2, 4, 2))
    yield working.working(visit, lines)
    if run.lessons:
        yield blocks.columns(moved_most(visit), other_sentences(visit, runs))


def translation(visit: Visit, run: Run, text: str) -> str:
    untaught, model = (visit.library.pupil(each.weights).model for each in (replace(run, lessons=()), run))
    before = visit.once(rewritten, untaught, text)
    return model.spell(visit.once(rewritten, model, text, before) if run.lessons else before)


def right_tokens(trace: Trace) -> tuple[int, list[int], list[str]]:
    """The position that predicts the first of them, their ids and their labels."""
    transcript = trace.transcript
    first = transcript.given - 1
    right = transcript.following[first : None if transcript.finished else -1]
    return first, right.ids, distinct(right.labels)


def chances(visit: Visit, runs: dict[str, Run], lines: list[working.Line]) -> Block:
    traces = [visit.library.trace(run) for run in runs.values()]
    first, ids, labels = right_tokens(traces[0])
    each = [trace["probabilities"][0, range(first, first + len(ids)), ids].tolist() for trace in traces]
    picked = working.picked_bar(visit, "chance", len(ids))
    if picked is not None:
        for when, run in runs.items():
            line = working.probability_line(visit, run, first + picked, ids[picked])
            lines.append(line._replace(subject=f"{when} {line.subject}"))
    entries = [
        {"label": label, "values": [chance[at] for chance in each]} | working.bar("chance", at, picked)
        for at, label in enumerate(labels)
    ]
    return blocks.bars("chances", visit.say("learning.chances"), list(runs), entries, pickable=True, limit=1)


def attention(visit: Visit, runs: dict[str, Run], lines: list[working.Line]) -> Block:
    head = clearest_head(visit.library.trace(next(iter(runs.values()))))
    step = attention_step(head.kind, head.layer)
    panels = [
        head_panel(visit, f"head{place}", when, run, step, head.head, lines)
        for place, (when, run) in enumerate(runs.items())
    ]
    return blocks.panels("taught-attention", panels, 210)


def loss_curve(visit: Visit, now: Run, lines: list[working.Line]) -> Block:
    """Over the latest steps that were on this pair."""
    say, taken = visit.say, len(now.lessons)
    alike = len(list(takewhile(lambda lesson: lesson[:2] == (now.text, now.target), reversed(now.lessons))))
    trace = visit.library.trace(now)
    first, ids, _ = right_tokens(trace)
    losses = [*visit.library.pupil(now.weights).losses[taken - alike :], token_losses(trace)[: len(ids)].mean().item()]
    steps = pd.RangeIndex(taken - alike, taken + 1, name=say("learning.steps"))
    if cell := working.picked(visit, "loss", (len(steps), 1)):
        then = replace(now, lessons=now.lessons[: steps[cell[0]]])
        logarithms = working.log_probabilities(visit.library.trace(then), first, ids)
        lines.append(working.Line(say("norms.loss"), apply("negate", total(logarithms)) / len(ids), then))
    axes: dict[str, Any] = {
        "xaxis": {"range": [steps[0] - 0.3, max(taken, steps[0] + 4) + 0.3], "tickformat": "d", "nticks": 6},
        "yaxis": {"rangemode": "tozero"},
    }
    numbers = pd.DataFrame({say("norms.loss"): losses}, steps)
    return figures.curves(
        "taught-loss",
        say("learning.loss_now", loss=losses[-1]),
        numbers,
        say("norms.loss"),
        tag="loss",
        height=260,
        showlegend=False,
        margin={"t": 34},
        **axes,
    )


def moved_most(visit: Visit) -> Block:
    run, last = visit.run, visit.run.lessons[-1]
    before = replace(run, text=last.text, target=None, lessons=run.lessons[:-1])
    if lessons.right_translation(before) != last.target:
        before = replace(before, target=last.target)
    leads = {"leads": link_to("learning", "", before, tour=False, rate=last.learning_rate)["values"]}
    writer = Writer(Trace({}), visit.language)
    lines = [
        step_line(writer, f"w′[{move.name} {written(move.cell)}]", move, last.learning_rate) | leads
        for move in visit.library.pupil(run.weights).moves
    ]
    return blocks.group(
        blocks.heading(visit.say("learning.moved_most")),
        blocks.text(visit.say("learning.moved_text", count=visit.model.size), "aside"),
        blocks.view("working", "moved", lines=lines, whole=False),
    )


def other_sentences(visit: Visit, runs: dict[str, Run]) -> Block:
    """They are translated in a request of their own, so that a step does not wait for them."""
    say, run = visit.say, visit.run
    own = controls.textbox(visit.place, "watch", say("learning.watch"), bare=True, placeholder=say("learning.watch"))
    usual = [each.text for each in examples_for(visit.model) if not each.fails]
    texts = dict.fromkeys([own.value.strip(), *(lesson.text for lesson in reversed(run.lessons)), *usual])
    if visit.actions_to("others"):
        visit.place.write(_others=visit.fingerprint)
    is_due = visit.place.get("_others") == visit.fingerprint
    if not is_due:
        visit.go_on("others")

    def written_by(each: Run, text: str) -> str:
        try:
            return translation(visit, each, text) if is_due else "…"
        except InputError as error:
            return error.message(visit.language)

    shown = [text for text in texts if text and text != run.text][:OTHER_SENTENCES]
    rows = [[text, *(written_by(each, text) for each in runs.values())] for text in shown]
    return blocks.group(
        blocks.heading(say("learning.others")),
        blocks.text(say("learning.others_text"), "aside"),
        blocks.table(["", *runs], rows),
        own.block,
    )
