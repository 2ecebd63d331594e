"""Attention beside RNNs and CNNs, and why its scores are divided by √d."""

from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st
import torch

from transformer.labs import reach as lab
from transformer.labs import scaling
from transformer.ui import canvas, figures, words
from transformer.ui.page import first_stack, see_in_walkthrough
from transformer.ui.visit import Visit
from transformer.ui.words import say
from transformer.views.panel import Axis, Panel

scaling_outcomes = lru_cache(maxsize=len(scaling.WIDTHS))(scaling.with_and_without)


def reach(visit: Visit) -> None:
    stack, trace = first_stack(visit), visit.trace
    embeddings, labels = trace[f"{stack}.embedding"][0], trace.source_tokens or trace.target_tokens
    position = canvas.token_picker("reach-output", say("why.output_position"), labels, default=max(len(labels) - 3, 0))
    picture, controls = st.columns([3, 1], gap="medium")
    with controls:
        design = lab.Design(
            st.slider(say("why.depth"), 1, 4, key="reach_depth", persist_state="session"),
            st.select_slider(say("why.kernel"), (3, 5, 7), key="reach_kernel", persist_state="session"),
            st.toggle(say("why.both_ways"), key="reach_both_ways", persist_state="session"),
        )
    influence = lab.influence(embeddings, position, design)
    gradients = torch.stack(list(influence.values()))
    layers = Axis.of(say("why.untrained_layer"), [say(f"why.{name}") for name in influence])
    shares = gradients / gradients.amax(dim=1, keepdim=True)
    panel = Panel(
        say("why.influence"),
        shares,
        layers,
        Axis.of(say("why.input_token"), labels),
        "weights",
        flags={"masked": gradients == 0},
    )
    with picture:
        canvas.panels("reach", [panel])
        words.explain("why.reach_text")

    costs = lab.costs(len(labels), embeddings.shape[1], design)
    rows = [
        [say(f"why.{name}"), int(influence[str(name)].count_nonzero()), *(f"{cost:,}" for cost in row)]
        for name, row in costs.iterrows()
    ]
    words.table(
        [say("why.untrained_layer"), say("why.reached"), *(say(f"why.{column}") for column in costs.columns)], rows
    )
    words.aside("why.reach_aside", width=min(embeddings.shape[1], lab.MAX_WIDTH))
    see_in_walkthrough(f"{stack}.0.self_attention.weights")


def waiting(visit: Visit) -> None:
    labels = visit.trace.source_tokens or visit.trace.target_tokens
    ticks = {"rnn": list(range(1, len(labels) + 1)), "cnn": [1] * len(labels), "attention": [1] * len(labels)}
    canvas.show(
        "schedule",
        "schedule",
        {"labels": labels, "rows": [{"name": say(f"why.{name}"), "ticks": each} for name, each in ticks.items()]},
    )
    words.explain("why.waiting_text", count=len(labels))

    left, right = st.columns(2, gap="medium")
    with left:
        lengths = pd.Index(lab.TIMED_LENGTHS, name=say("why.length"))
        counts = pd.DataFrame({say("why.score_count"): lengths**2, say("why.step_count"): lengths}, index=lengths)
        figures.curves("counts", say("why.growth"), counts, say("why.count"), **logarithmic(lab.TIMED_LENGTHS))
    with right, words.problems_shown():
        if st.button(say("why.measure")):
            with st.spinner(say("why.measuring")):
                st.session_state["timings"] = lab.timings()
        if (timings := st.session_state.get("timings")) is not None:
            named = timings.rename(columns=words.sayer("why.")).rename_axis(say("why.length"))
            figures.curves(
                "timings",
                say("why.timings"),
                named,
                say("why.milliseconds"),
                (1, 2, 3, 0),
                **logarithmic(lab.TIMED_LENGTHS),
            )
        words.aside("why.timing_aside", width=lab.TIMED_WIDTH)
    see_in_walkthrough(f"{first_stack(visit)}.0.self_attention.scores")


def logarithmic(ticks: tuple[int, ...]) -> dict[str, Any]:
    return {
        "xaxis": {"type": "log", "tickvals": ticks},
        "yaxis": {"type": "log", "dtick": 1, "exponentformat": "power"},
    }


def root_d(visit: Visit) -> None:
    d = st.select_slider(say("why.width"), scaling.WIDTHS, 64, key="root_d", width=520, persist_state="session")
    outcomes, series = scaling_outcomes(d), [say("why.scores"), say("why.scaled")]
    first, *others = st.columns(3)
    with first:
        entries = [
            {"label": f"{say('browser.key')} {key}", "values": [each.weights[key].item() for each in outcomes.values()]}
            for key in range(scaling.KEYS)
        ]
        canvas.bars("root-weights", say("why.one_softmax"), series, entries, limit=1)
    for column, measure in zip(others, ("spread", "gradient"), strict=True):
        with column:
            rows = [[getattr(each, measure) for each in scaling_outcomes(width).values()] for width in scaling.WIDTHS]
            numbers = pd.DataFrame(rows, pd.Index(scaling.WIDTHS, name="d"), series)
            marker = {
                "type": "line",
                "x0": d,
                "x1": d,
                "y0": 0,
                "y1": 1,
                "yref": "paper",
                "line": {"color": "#888", "width": 1},
            }
            axis = {"type": "log", "tickvals": scaling.WIDTHS}
            figures.curves(
                f"root-{measure}",
                say(f"why.{measure}"),
                numbers,
                say(f"why.{measure}_axis"),
                (3, 0),
                xaxis=axis,
                shapes=[marker],
            )
    plain, scaled = outcomes.values()
    words.explain("why.root_text", d=d, plain=plain, scaled=scaled)
    words.aside("why.root_aside", keys=scaling.KEYS, queries=scaling.QUERIES)
    step = f"{first_stack(visit)}.0.self_attention.scaled"
    if step in visit.trace:
        see_in_walkthrough(step)
    else:
        words.notice("why.model_unscaled")
