"""A model with parts switched off, beside its baseline."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

import streamlit as st

from transformer.labs import what_if as lab
from transformer.run import Model
from transformer.trace.transcript import attention_step
from transformer.ui import canvas, words
from transformer.ui.memory import remembered
from transformer.ui.page import head_label, see_in_walkthrough
from transformer.ui.visit import Visit, show_output, trace_of
from transformer.ui.words import say
from transformer.views.panel import Axis, Panel

Option = TypeVar("Option")

HEADS_SHOWN = 12
QUICK_SWEEP = 1000  # heads × tokens of a small model, up to which a sweep starts unasked


def comparison(
    model: Model, text: str, target: str | None, switches: tuple[str, ...], heads: tuple[lab.Head, ...]
) -> lab.Comparison:
    return lab.compare(model, trace_of(model, text, target), switches, heads)


def several(key: str, options: Sequence[Option], label: Callable[[Option], str] = str) -> list[Option]:
    """A choice that is kept, less whatever the present model lacks."""
    labels = {option: label(option) for option in options}
    st.session_state[key] = [each for each in st.session_state.get(key, []) if each in labels]
    return st.multiselect(
        say(f"what_if.{key}"),
        options,
        key=key,
        format_func=labels.__getitem__,
        placeholder=say("what_if.none"),
        persist_state="session",
    )


def controls(visit: Visit) -> tuple[tuple[str, ...], tuple[lab.Head, ...]]:
    trace = visit.trace
    present = lab.whole_model_switches(trace)
    switches = [
        switch
        for switch in ("positions", "scaling", "causal_mask")
        if st.checkbox(
            say(f"what_if.{switch}") + ("" if switch in present else say("what_if.absent")),
            switch == "positions",
            key=f"off_{switch}",
            disabled=switch not in present,
            persist_state="session",
        )
    ]
    switches += several("off_parts", lab.single_parts(trace))
    return tuple(switches), tuple(several("off_heads", lab.heads_of(trace), lambda head: head_label(*head)))


def switch_off(visit: Visit) -> None:
    model, trace = visit.model, visit.trace
    left, right = st.columns([1, 3], gap="medium")
    with left, st.container(gap="xsmall"):
        words.explain("what_if.switch_off")
        switches, heads = controls(visit)
        words.aside("what_if.not_retrained")
    result = remembered(comparison, model, visit.text, visit.target, switches, heads)

    with right, st.container(gap="xsmall"):
        if result.overflow is not None:
            words.text(say("what_if.overflow", step=result.overflow), "problem")
            return
        if trace.target_ids or trace.output:
            for column, key, output in zip(st.columns(2), ("baseline", "edited"), result.outputs, strict=True):
                with column:
                    show_output(model, say(f"what_if.{key}"), output)
        head = attention_difference(visit, result)
        if tokens := lab.scored_tokens(trace)[1]:
            labels = model.vocabulary.tokens(tokens).labels
            runs = Axis.of("", [say("what_if.baseline"), say("what_if.edited")])
            panel = Panel(
                say("what_if.probabilities"),
                result.probabilities,
                runs,
                Axis.of(say("browser.token"), labels),
                "weights",
            )
            canvas.panels("what-if-probabilities", [panel])
        see_in_walkthrough(attention_step(head.kind, head.layer))


def attention_difference(visit: Visit, result: lab.Comparison) -> lab.Head:
    trace = visit.trace
    labels = {None: say("what_if.most_changed")} | {each: head_label(*each) for each in lab.heads_of(trace)}
    chosen = st.selectbox(
        say("browser.head"), list(labels), format_func=labels.__getitem__, label_visibility="collapsed", width=320
    )
    head = chosen or lab.most_changed(trace, result)
    name = attention_step(head.kind, head.layer)
    before, after = trace[name][0, head.head], result.weights[name][0, head.head]
    axes = [Axis.of(say(f"browser.{axis}"), trace.tokens_along(name, axis).labels) for axis in ("query", "key")]
    caption = head_label(*head)
    panels: list[Panel | str] = [
        Panel(say("what_if.baseline"), before, axes[0], axes[1], "weights", caption=caption),
        Panel(say("what_if.edited"), after, axes[0], axes[1], "weights", caption=caption),
        Panel(say("what_if.difference"), after - before, axes[0], axes[1], limit=1, caption=caption),
    ]
    canvas.panels("what-if-attention", panels, 190)
    return head


def sweep(visit: Visit) -> list[lab.HeadEffect] | None:
    """The last sweep of this visit, or a new one if it is quick or asked for."""
    model, trace, state = visit.model, visit.trace, st.session_state
    if state.get("sweep", [None])[0] == visit:
        return list(state["sweep"][1])
    count = len(lab.heads_of(trace))
    quick = model.family == "glass" and count * max(len(trace.source_ids), len(trace.target_ids)) <= QUICK_SWEEP
    with st.empty():
        if not quick and not st.button(say("what_if.start_sweep", count=count), type="primary"):
            return None
        effects = []
        with closing(lab.sweep(model, trace)) as results:
            for effect in results:
                effects.append(effect)
                st.progress(len(effects) / count, say("what_if.sweeping", done=len(effects), count=count))
        st.empty()
    state["sweep"] = (visit, effects)
    return effects


def rank_heads(visit: Visit) -> None:
    trace = visit.trace
    if "logits" not in trace:
        words.notice("what_if.no_predictions", model=visit.model_name)
        return
    words.explain("what_if.rank_text")
    effects = sweep(visit)
    if not effects:
        return
    ranked = sorted(effects, key=lambda effect: -effect.harm)
    for column, measure in zip(st.columns(2, gap="medium"), ("harm", "sharpness"), strict=True):
        with column:
            entries = [
                {"label": head_label(*each.head), "values": [getattr(each, measure)]} for each in ranked[:HEADS_SHOWN]
            ]
            scale = {"signed": True} if measure == "harm" else {"limit": 1}
            canvas.bars(
                f"heads-{measure}", say(f"what_if.{measure}"), [say(f"what_if.{measure}_unit")], entries, **scale
            )
    sharpest = max(effects, key=lambda effect: effect.sharpness)
    words.notice(
        "what_if.sharpest",
        head=head_label(*sharpest.head),
        weight=sharpest.sharpness,
        rank=ranked.index(sharpest) + 1,
        count=len(ranked),
    )
    if len(effects) < len(lab.heads_of(trace)):
        words.notice("what_if.sweep_cut_short", done=len(effects), seconds=lab.MAX_SWEEP_SECONDS)
    words.aside("what_if.not_retrained")
    see_in_walkthrough(attention_step(ranked[0].head.kind, ranked[0].head.layer, "heads"))
