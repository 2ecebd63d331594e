"""A model with parts switched off, beside its baseline."""

from collections.abc import Iterator
from dataclasses import replace

from transformer.analysis import what_if as lab
from transformer.analysis.bounds import require_short
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.running.switches import WHOLE_MODEL, head_switch, without
from transformer.trace.address import Head, attention_step
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Block
from transformer.ui.caveats import removal_caveat
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import distinct
from transformer.ui.page import head_label, link_to, model_output, on_the_same_tokens, see_in_walkthrough, switch_label
from transformer.ui.panel import Axis, Panel


def comparison(baseline: Trace, model: Model, off: tuple[str, ...]) -> lab.Comparison:
    return lab.compare(model, baseline, without(model.switches, off))


def scored_text(context: PageContext) -> str:
    """Whose tokens both runs are scored on."""
    return context.say("what_if.own_tokens" if context.trace.transcript.forced else "what_if.baseline_tokens")


def switchboard(context: PageContext) -> tuple[tuple[str, ...], Block]:
    """It opens with the first residual connection off. Whatever is off is in sight, with the menus closed."""
    say, switches = context.say, context.model.switches
    if context.carried and context.carried.off:
        context.params.write(switches=context.carried.off)
    first_residual = [switch for switch in switches if switch.endswith(".residual")][:1]
    off = context.params.choices("switches", list(switches), default=first_residual)
    absent = [switch for switch in WHOLE_MODEL if switch not in switches]
    listed = {
        switch: switch_label(context, switch) + say("what_if.absent") * (switch in absent)
        for switch in (*WHOLE_MODEL, *first_residual)
    }
    heads = {head_switch(head): head_label(context, head) for head in context.trace.heads()}
    parts = {switch: switch_label(context, switch) for switch in switches if switch not in (*WHOLE_MODEL, *heads)}
    from_menus = {switch: label for switch, label in (parts | heads).items() if switch in off and switch not in listed}

    def folded(key: str, options: dict[str, str]) -> Block:
        count = sum(switch in options for switch in off)
        label = say(f"what_if.{key}") + f" ({count})" * bool(count)
        return blocks.popover(key, label, controls.checklist("switches", options, off), marked=bool(count))

    board = blocks.group(
        blocks.text(say("what_if.switch_off")),
        controls.checklist("switches", listed, off, absent),
        folded("off_parts", parts),
        folded("off_heads", heads),
        blocks.group(controls.checklist("switches", from_menus, off), key="from-menus") if from_menus else None,
        removal_caveat(context),
    )
    return off, board


def switch_off(context: PageContext) -> Iterator[Block]:
    require_short(context.trace)
    off, board = switchboard(context)
    yield blocks.columns(board, blocks.group(*effects(context, off)), widths=(1, 3))


def effects(context: PageContext, off: tuple[str, ...]) -> Iterator[Block]:
    model, trace, say = context.model, context.trace, context.say
    result = context.once_a_run(comparison, model, off)
    if result.overflow is not None:
        yield blocks.text(say("what_if.overflow", step=result.overflow), "problem")
        return
    if (trace.target_ids and "logits" in trace) or trace.output:
        outputs = {"baseline": context.models.trace(context.run.free()).output, "edited": result.output}
        yield blocks.columns(*(model_output(context, say(f"what_if.{key}"), each) for key, each in outputs.items()))
        if off and model.trained and result.probabilities.numel():
            yield from verdict(context, off, result, outputs["baseline"])

    heads = {head_switch(each): each for each in trace.heads()}
    changed = lab.most_changed(trace, result)
    options = {"changed": say("what_if.most_changed" if changed else "what_if.none_changed")}
    options |= {key: head_label(context, each) for key, each in heads.items()}
    chosen, chooser = controls.select(context.params, "compared", say("browser.head"), options, bare=True)
    head = heads.get(chosen) or changed or trace.heads()[0]
    yield chooser
    maps, chances = attention_difference(context, result, head), probabilities(context, result)
    yield blocks.panels("what-if-attention", maps, 190)
    if chances is not None:
        yield blocks.panels("what-if-probabilities", [chances])

    # A decoder's map above is of a pass over the baseline's tokens, so its step is shown on those.
    free, held = replace(context.run, off=off), on_the_same_tokens(context, off)
    parted = head.kind != "encoder" and result.output != trace.output
    yield blocks.row(
        see_in_walkthrough(context, attention_step(head.kind, head.layer), held if parted else free, head=head.head),
        link_to("attention", say("what_if.see_in_attention"), free, **head._asdict()),
    )
    yield cell_explanation.working(context, picked_lines(context, held, head, maps, chances))


def verdict(context: PageContext, off: tuple[str, ...], result: lab.Comparison, baseline: str) -> Iterator[Block]:
    say, (before, after) = context.say, result.probabilities
    at = int((after - before).argmin())
    scored = context.model.vocabulary.outputs.tokens(lab.scored_tokens(context.trace)[1])
    word = isolated(distinct(scored.labels, context.trace.transcript.given)[at])
    parts = ", ".join(switch_label(context, each) for each in off[:3]) + "…" * (len(off) > 3)
    outcome = say("what_if.same_output" if result.output == baseline else "what_if.other_output", parts=parts)
    fall = (
        say("what_if.largest_fall", tokens=scored_text(context), word=word, before=before[at], after=after[at])
        if after[at] < before[at] - 0.01
        else ""
    )
    yield blocks.text(f"{outcome} {fall}", "notice")
    if off == ("positions",) and context.trace.source_ids:
        yield blocks.link(say("what_if.see_order"), "positions", {"part": "order"})


def attention_difference(context: PageContext, result: lab.Comparison, head: Head) -> list[Panel]:
    trace, say = context.trace, context.say
    name, caption = attention_step(head.kind, head.layer), head_label(context, head)
    before, after = trace[name][0, head.head], result.weights[name][0, head.head]
    queries, keys = (
        Axis.of(say(f"browser.{axis}"), trace.tokens_along(name, axis).labels) for axis in ("query", "key")
    )
    limit = max(before.max().item(), after.max().item())
    maps = {"baseline": before, "edited": after, "difference": after - before}
    panels = {
        tag: Panel(say(f"what_if.{tag}"), each, queries, keys, caption=caption, limit=limit)
        for tag, each in maps.items()
    }
    return [
        cell_explanation.pickable(
            context, tag, panel if tag == "difference" else replace(panel, scale="weights", attention=True)
        )
        for tag, panel in panels.items()
    ]


def probabilities(context: PageContext, result: lab.Comparison) -> Panel | None:
    say, tokens = context.say, lab.scored_tokens(context.trace)[1]
    if not tokens:
        return None
    runs = Axis.of("", [say("what_if.baseline"), say("what_if.edited")])
    labels = Axis.of(say("browser.token"), context.model.vocabulary.outputs.tokens(tokens).labels)
    title = say("what_if.probabilities", tokens=scored_text(context))
    panel = Panel(title, result.probabilities, runs, labels, "weights", limit=1)
    return cell_explanation.pickable(context, "chance", panel)


def picked_lines(
    context: PageContext, edited: Run, head: Head, maps: list[Panel], chances: Panel | None
) -> list[cell_explanation.Line]:
    runs = [(context.run, ""), (edited, cell_explanation.OFF)]
    if chances is not None and chances.result:
        (first, tokens), (row, at) = lab.scored_tokens(context.trace), chances.index
        return [cell_explanation.probability_line(context, runs[row][0], first + at, tokens[at], runs[row][1])]
    for place, panel in enumerate(maps):
        if panel.result:
            name, cell = attention_step(head.kind, head.layer), (0, head.head, *panel.index)
            before, after = (cell_explanation.cell_line(context, run, name, cell, mark) for run, mark in runs)
            return [[before], [after], cell_explanation.difference(context.say("what_if.difference"), after, before)][
                place
            ]
    return []
