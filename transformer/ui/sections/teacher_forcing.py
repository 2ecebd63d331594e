"""What the decoder is fed in training and in use, and the masks that keep training honest."""

from itertools import zip_longest

import streamlit as st

from transformer.labs import decoding as lab
from transformer.ui import canvas, words
from transformer.ui.examples import example_of
from transformer.ui.memory import remembered
from transformer.ui.page import see_in_walkthrough
from transformer.ui.sections.decoding import writer
from transformer.ui.visit import Visit, trace_of
from transformer.ui.words import say
from transformer.views.digits import number
from transformer.views.panel import Axis, Panel


def forcing(visit: Visit) -> None:
    model, example = writer(visit), example_of(visit.text)
    target = visit.target or (example.reference if example else "") or None
    free, forced = trace_of(model, visit.text), trace_of(model, visit.text, target)
    first = free.transcript.given - 1
    expected, chosen = forced.transcript.following[first:], free.transcript.following[first:]
    parts_at = lab.parting(expected.ids, chosen.ids)
    losses = lab.token_losses(forced).tolist()

    left, right = st.columns([3, 2], gap="medium")
    with left:
        columns = [forced.target_tokens[first:], expected.labels, free.target_tokens[first:], chosen.labels]
        rows = [[place, *row] for place, row in enumerate(zip_longest(*columns, fillvalue=""))]
        header = [
            say(f"decoding.{key}") for key in ("step", "forced_fed", "forced_expected", "free_fed", "free_chosen")
        ]
        words.table(header, rows, parts_at)
    with right:
        entries = [{"label": label, "values": [loss]} for label, loss in zip(expected.labels, losses, strict=True)]
        canvas.bars("losses", say("decoding.losses", mean=sum(losses) / len(losses)), [say("decoding.loss")], entries)
    words.explain("decoding.forcing_text")
    if target is None:
        words.notice("decoding.needs_target")
    elif parts_at is None:
        words.notice("decoding.never_part")
    else:
        words.notice(
            "decoding.they_part", step=parts_at, expected=expected.labels[parts_at], chosen=chosen.labels[parts_at]
        )
    see_in_walkthrough("decoder.tokens")


def masks(visit: Visit) -> None:
    model, trace = writer(visit), visit.trace
    study = remembered(lab.study_masks, model, tuple(trace.source_ids), tuple(trace.target_ids))
    queries, keys = (Axis.of(say(f"browser.{name}"), trace.target_tokens) for name in ("query", "key"))
    sentences = Axis.of(
        say("decoding.in_batch"), [say("decoding.whole_sentence"), say("decoding.short_sentence", count=study.short)]
    )
    positions = Axis.counting(say("decoding.key_position"), len(trace.target_ids))
    left, right = st.columns(2, gap="medium")
    with left:
        causal = Panel(say("steps.causal_mask_title"), study.causal, queries, keys, "mask")
        canvas.panels(
            "masks", [causal, Panel(say("steps.padding_mask_title"), study.padding, sentences, positions, "mask")], 230
        )
        words.explain("decoding.masks_text")
    with right:
        hidden = {"masked": {"masked": ~study.causal}, "lifted": {}}
        panels = [
            Panel(say(f"decoding.{name}"), each, queries, keys, "weights", flags=hidden[name])
            for name, each in study.weights.items()
        ]
        canvas.panels("leak", panels, 230)
        words.explain("decoding.leak_text", masked=number(study.leak["masked"]), lifted=number(study.leak["lifted"]))
    see_in_walkthrough("decoder.0.self_attention.masked")
