"""Teach it yourself: the model before any of the visitor's steps, and after them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pandas as pd

from transformer.analysis.decoding import token_losses
from transformer.analysis.heads import clearest_head
from transformer.analysis.teaching import MAX_STEPS, require_teachable, rewritten
from transformer.errors import InputError
from transformer.running.run import Run
from transformer.topics.learning.one_head import head_panel
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import apply, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls, figures, training_steps
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer
from transformer.ui.examples import examples_for
from transformer.ui.gradient_step import step_line
from transformer.ui.naming import distinct
from transformer.ui.page import link_to, model_output
from transformer.ui.protocol import Bars, Button, Forget, Teach, Working
from transformer.ui.url_state import written

OTHER_SENTENCES = 4


def teach(context: PageContext) -> Iterator[Block | None]:
    """The step itself is taken when the request arrives, since it changes the run."""
    context.run = replace(context.run.plain(), gradient_steps=training_steps.kept(context.params, context.run))
    context.counts_steps = True
    say, run = context.say, context.run
    require_teachable(context.model)
    target = training_steps.right_translation(run)
    rate = controls.slider(
        context.params, "rate", say("learning.rate"), training_steps.LEARNING_RATES, training_steps.USUAL_RATE
    )
    restart = {"target": training_steps.typed_translation(run)}
    failing = next((each.text for each in examples_for(context.model) if each.fails and each.text != run.text), None)
    yield blocks.row(
        Button(say("learning.one_step"), action=Teach(), primary=True),
        rate.block,
        blocks.text(say("learning.steps_taken", count=len(run.gradient_steps), limit=MAX_STEPS)),
        blocks.button(say("learning.reset"), restart, action=Forget(), disabled=not run.gradient_steps),
        blocks.button(say("learning.take_failing"), {"text": failing, "target": None}) if failing else None,
    )
    if target is None:
        yield blocks.text(say("errors.no_right_translation"), "notice")
    now = replace(run, target=target)
    runs = {say("learning.before"): replace(now, gradient_steps=())} | (
        {say("learning.after"): now} if run.gradient_steps else {}
    )
    lines: list[cell_explanation.Line] = []
    outputs = [model_output(context, when, context.models.trace(each.free()).output) for when, each in runs.items()]
    yield blocks.row(
        *outputs, None if run.gradient_steps else blocks.text(say("learning.teach_text"), "aside"), key="outputs"
    )
    pictures = chances(context, runs, lines), attention(context, runs, lines), loss_curve(context, now, lines)
    yield blocks.columns(*pictures, widths=(2, 4, 2))
    yield cell_explanation.working(context, lines)
    if run.gradient_steps:
        yield blocks.columns(moved_most(context), other_sentences(context, runs))


def translation(context: PageContext, run: Run, text: str) -> str:
    untaught, model = (context.models.fine_tuned(each.weights).model for each in (replace(run, gradient_steps=()), run))
    before = context.once(rewritten, untaught, text)
    return model.spell(context.once(rewritten, model, text, before) if run.gradient_steps else before)


def right_tokens(trace: Trace) -> tuple[int, list[int], list[str]]:
    """The position that predicts the first of them, their ids and their labels."""
    transcript = trace.transcript
    first = transcript.given - 1
    right = transcript.following[first : None if transcript.finished else -1]
    return first, right.ids, distinct(right.labels, first + 1)


def chances(context: PageContext, runs: dict[str, Run], lines: list[cell_explanation.Line]) -> Block:
    traces = [context.models.trace(run) for run in runs.values()]
    first, ids, labels = right_tokens(traces[0])
    each = [trace["probabilities"][0, range(first, first + len(ids)), ids].tolist() for trace in traces]
    picked = cell_explanation.picked_bar(context, "chance", len(ids))
    if picked is not None:
        for when, run in runs.items():
            line = cell_explanation.probability_line(context, run, first + picked, ids[picked])
            lines.append(line._replace(subject=f"{when} {line.subject}"))
    entries = [
        cell_explanation.bar(label, [chance[at] for chance in each], "chance", at, picked)
        for at, label in enumerate(labels)
    ]
    return Bars("chances", context.say("learning.chances"), list(runs), entries, limit=1)


def attention(context: PageContext, runs: dict[str, Run], lines: list[cell_explanation.Line]) -> Block:
    head = clearest_head(context.models.trace(next(iter(runs.values()))))
    step = attention_step(head.kind, head.layer)
    panels = [
        head_panel(context, f"head{place}", when, run, step, head.head, lines)
        for place, (when, run) in enumerate(runs.items())
    ]
    return blocks.panels("taught-attention", panels, 210)


def loss_curve(context: PageContext, now: Run, lines: list[cell_explanation.Line]) -> Block:
    """Over the latest steps that were on this pair."""
    say, taken = context.say, len(now.gradient_steps)
    alike = len(list(takewhile(lambda step: step[:2] == (now.text, now.target), reversed(now.gradient_steps))))
    trace = context.models.trace(now)
    first, ids, _ = right_tokens(trace)
    losses = [
        *context.models.fine_tuned(now.weights).losses[taken - alike :],
        token_losses(trace)[: len(ids)].mean().item(),
    ]
    steps = pd.RangeIndex(taken - alike, taken + 1, name=say("learning.steps"))
    if cell := cell_explanation.picked(context, "loss", (len(steps), 1)):
        then = replace(now, gradient_steps=now.gradient_steps[: steps[cell[0]]])
        logarithms = cell_explanation.log_probabilities(context.models.trace(then), first, ids)
        lines.append(cell_explanation.Line(say("norms.loss"), apply("negate", total(logarithms)) / len(ids), then))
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


def moved_most(context: PageContext) -> Block:
    run, last = context.run, context.run.gradient_steps[-1]
    before = replace(run, text=last.text, target=None, gradient_steps=run.gradient_steps[:-1])
    if training_steps.right_translation(before) != last.target:
        before = replace(before, target=last.target)
    writer = Writer(Trace({}), context.language)
    lines = [
        step_line(writer, f"w′[{move.name} {written(move.cell)}]", move, last.learning_rate)
        for move in context.models.fine_tuned(run.weights).moves
    ]
    for line in lines:
        line.leads = link_to("learning", "", before, tour=False, rate=last.learning_rate).values
    return blocks.group(
        blocks.heading(context.say("learning.moved_most")),
        blocks.text(context.say("learning.moved_text", count=context.model.size), "aside"),
        Working("moved", lines, whole=False),
    )


def other_sentences(context: PageContext, runs: dict[str, Run]) -> Block:
    """They are translated in a request of their own, so that a step does not wait for them."""
    say, run = context.say, context.run
    own = controls.textbox(context.params, "watch", say("learning.watch"), bare=True, placeholder=say("learning.watch"))
    usual = [each.text for each in examples_for(context.model) if not each.fails]
    texts = dict.fromkeys([own.value.strip(), *(step.text for step in reversed(run.gradient_steps)), *usual])
    if context.actions_to("others"):
        context.params.write(_others=context.fingerprint)
    is_due = context.params.get("_others") == context.fingerprint
    if not is_due:
        context.poll_again("others")

    def written_by(each: Run, text: str) -> str:
        try:
            return translation(context, each, text) if is_due else "…"
        except InputError as error:
            return error.message(context.language)

    shown = [text for text in texts if text and text != run.text][:OTHER_SENTENCES]
    rows = [[text, *(written_by(each, text) for each in runs.values())] for text in shown]
    return blocks.group(
        blocks.heading(say("learning.others")),
        blocks.text(say("learning.others_text"), "aside"),
        blocks.table(["", *runs], rows),
        own.block,
    )
