"""A model with parts switched off, beside its baseline."""

from collections.abc import Iterator
from dataclasses import replace

from transformer.labs import what_if as lab
from transformer.labs.bounds import require_short
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.running.switches import WHOLE_MODEL, head_switch, without
from transformer.trace.address import Head, attention_step
from transformer.trace.trace import Trace
from transformer.views import blocks, controls, working
from transformer.views.blocks import Block
from transformer.views.caveats import removal_caveat
from transformer.views.digits import isolated
from transformer.views.naming import distinct
from transformer.views.page import (
    head_label,
    link_to,
    model_output,
    on_the_same_tokens,
    see_in_walkthrough,
    switch_label,
)
from transformer.views.panel import Axis, Panel
from transformer.views.visit import Visit


def comparison(baseline: Trace, model: Model, off: tuple[str, ...]) -> lab.Comparison:
    return lab.compare(model, baseline, without(model.switches, off))


def scored_text(visit: Visit) -> str:
    """Whose tokens both runs are scored on."""
    return visit.say("what_if.own_tokens" if visit.trace.transcript.forced else "what_if.baseline_tokens")


def switchboard(visit: Visit) -> controls.Control[tuple[str, ...]]:
    """It opens with the first residual connection off. Whatever is off is in sight, with the menus closed."""
    say, switches = visit.say, visit.model.switches
    if visit.carried and visit.carried.off:
        visit.place.write(switches=visit.carried.off)
    first_residual = [switch for switch in switches if switch.endswith(".residual")][:1]
    off = visit.place.choices("switches", list(switches), default=first_residual)
    absent = [switch for switch in WHOLE_MODEL if switch not in switches]
    listed = {
        switch: switch_label(visit, switch) + say("what_if.absent") * (switch in absent)
        for switch in (*WHOLE_MODEL, *first_residual)
    }
    heads = {head_switch(head): head_label(visit, head) for head in visit.trace.heads()}
    parts = {switch: switch_label(visit, switch) for switch in switches if switch not in (*WHOLE_MODEL, *heads)}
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
        removal_caveat(visit),
    )
    return controls.Control(off, board)


def switch_off(visit: Visit) -> Iterator[Block]:
    require_short(visit.trace)
    off, board = switchboard(visit)
    yield blocks.columns(board, blocks.group(*effects(visit, off)), widths=(1, 3))


def effects(visit: Visit, off: tuple[str, ...]) -> Iterator[Block]:
    model, trace, say = visit.model, visit.trace, visit.say
    result = visit.once_a_run(comparison, model, off)
    if result.overflow is not None:
        yield blocks.text(say("what_if.overflow", step=result.overflow), "problem")
        return
    if (trace.target_ids and "logits" in trace) or trace.output:
        outputs = {"baseline": visit.library.trace(visit.run.free()).output, "edited": result.output}
        yield blocks.columns(*(model_output(visit, say(f"what_if.{key}"), each) for key, each in outputs.items()))
        if off and model.trained and result.probabilities.numel():
            yield from verdict(visit, off, result, outputs["baseline"])

    heads = {head_switch(each): each for each in trace.heads()}
    changed = lab.most_changed(trace, result)
    options = {"changed": say("what_if.most_changed" if changed else "what_if.none_changed")}
    options |= {key: head_label(visit, each) for key, each in heads.items()}
    chosen, chooser = controls.select(visit.place, "compared", say("browser.head"), options, bare=True)
    head = heads.get(chosen) or changed or trace.heads()[0]
    yield chooser
    maps, chances = attention_difference(visit, result, head), probabilities(visit, result)
    yield blocks.panels("what-if-attention", maps, 190)
    if chances is not None:
        yield blocks.panels("what-if-probabilities", [chances])

    # A decoder's map above is of a pass over the baseline's tokens, so its step is shown on those.
    free, held = replace(visit.run, off=off), on_the_same_tokens(visit, off)
    parted = head.kind != "encoder" and result.output != trace.output
    yield blocks.row(
        see_in_walkthrough(visit, attention_step(head.kind, head.layer), held if parted else free, head=head.head),
        link_to("attention", say("what_if.see_in_attention"), free, **head._asdict()),
    )
    yield working.working(visit, picked_lines(visit, held, head, maps, chances))


def verdict(visit: Visit, off: tuple[str, ...], result: lab.Comparison, baseline: str) -> Iterator[Block]:
    say, (before, after) = visit.say, result.probabilities
    at = int((after - before).argmin())
    word = isolated(distinct(visit.model.vocabulary.outputs.tokens(lab.scored_tokens(visit.trace)[1]).labels)[at])
    parts = ", ".join(switch_label(visit, each) for each in off[:3]) + "…" * (len(off) > 3)
    outcome = say("what_if.same_output" if result.output == baseline else "what_if.other_output", parts=parts)
    fall = (
        say("what_if.largest_fall", tokens=scored_text(visit), word=word, before=before[at], after=after[at])
        if after[at] < before[at] - 0.01
        else ""
    )
    yield blocks.text(f"{outcome} {fall}", "notice")
    if off == ("positions",) and visit.trace.source_ids:
        yield blocks.link(say("what_if.see_order"), "positions", {"part": "order"})


def attention_difference(visit: Visit, result: lab.Comparison, head: Head) -> list[Panel]:
    trace, say = visit.trace, visit.say
    name, caption = attention_step(head.kind, head.layer), head_label(visit, head)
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
        working.pickable(visit, tag, panel if tag == "difference" else replace(panel, scale="weights", attention=True))
        for tag, panel in panels.items()
    ]


def probabilities(visit: Visit, result: lab.Comparison) -> Panel | None:
    say, tokens = visit.say, lab.scored_tokens(visit.trace)[1]
    if not tokens:
        return None
    runs = Axis.of("", [say("what_if.baseline"), say("what_if.edited")])
    labels = Axis.of(say("browser.token"), visit.model.vocabulary.outputs.tokens(tokens).labels)
    title = say("what_if.probabilities", tokens=scored_text(visit))
    panel = Panel(title, result.probabilities, runs, labels, "weights", limit=1)
    return working.pickable(visit, "chance", panel)


def picked_lines(visit: Visit, edited: Run, head: Head, maps: list[Panel], chances: Panel | None) -> list[working.Line]:
    runs = [(visit.run, ""), (edited, working.OFF)]
    if chances is not None and chances.result:
        (first, tokens), (row, at) = lab.scored_tokens(visit.trace), chances.index
        return [working.probability_line(visit, runs[row][0], first + at, tokens[at], runs[row][1])]
    for place, panel in enumerate(maps):
        if panel.result:
            name, cell = attention_step(head.kind, head.layer), (0, head.head, *panel.index)
            before, after = (working.cell_line(visit, run, name, cell, mark) for run, mark in runs)
            return [[before], [after], working.difference(visit.say("what_if.difference"), after, before)][place]
    return []
