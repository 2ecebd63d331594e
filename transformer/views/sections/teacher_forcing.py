"""What the decoder is fed in training and in use, and the masks that keep training honest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from transformer.labs import decoding as lab
from transformer.views import blocks
from transformer.views.blocks import Block
from transformer.views.digits import number
from transformer.views.examples import example_of
from transformer.views.page import see_in_walkthrough
from transformer.views.panel import Axis, Panel
from transformer.views.sections.decoding import writer
from transformer.views.visit import Visit


def forcing(visit: Visit) -> Iterator[Block]:
    writer(visit)
    say, example = visit.say, example_of(visit.run.text)
    run = replace(visit.run, target=visit.run.target or (example.reference if example else "") or None)
    free, forced = visit.library.trace(run.free()), visit.library.trace(run)
    first = free.transcript.given - 1
    expected, chosen = forced.transcript.following[first:], free.transcript.following[first:]
    parts_at = lab.parting(expected.ids, chosen.ids)
    losses = lab.token_losses(forced).tolist()

    columns = [forced.target_tokens[first:], expected.labels, free.target_tokens[first:], chosen.labels]
    rows = [[place, *row] for place, row in enumerate(zip_longest(*columns, fillvalue=""))]
    header = [say(f"decoding.{key}") for key in ("step", "forced_fed", "forced_expected", "free_fed", "free_chosen")]
    entries = [{"label": label, "values": [loss]} for label, loss in zip(expected.labels, losses, strict=True)]
    yield blocks.columns(
        blocks.table(header, rows, parts_at),
        blocks.bars("losses", say("decoding.losses", mean=sum(losses) / len(losses)), [say("decoding.loss")], entries),
        widths=(3, 2),
    )
    yield blocks.text(say("decoding.forcing_text"))
    if run.target is None:
        verdict = say("decoding.needs_target")
    elif parts_at is None:
        verdict = say("decoding.never_part")
    else:
        verdict = say(
            "decoding.they_part", step=parts_at, expected=expected.labels[parts_at], chosen=chosen.labels[parts_at]
        )
    yield blocks.text(verdict, "notice")
    yield see_in_walkthrough(visit, "decoder.tokens", run)


def masks(visit: Visit) -> Iterator[Block]:
    model, trace, say = writer(visit), visit.trace, visit.say
    study = visit.once(lab.study_masks, model, tuple(trace.source_ids), tuple(trace.target_ids))
    queries, keys = (Axis.of(say(f"browser.{name}"), trace.target_tokens) for name in ("query", "key"))
    sentences = Axis.of(
        say("decoding.in_batch"), [say("decoding.whole_sentence"), say("decoding.short_sentence", count=study.short)]
    )
    positions = Axis.counting(say("decoding.key_position"), len(trace.target_ids))
    both_masks = [
        Panel(say("steps.causal_mask_title"), study.causal, queries, keys, "mask"),
        Panel(say("steps.padding_mask_title"), study.padding, sentences, positions, "mask"),
    ]
    hidden = {"masked": {"masked": ~study.causal}, "lifted": {}}
    weights = [
        Panel(say(f"decoding.{name}"), each, queries, keys, "weights", flags=hidden[name])
        for name, each in study.weights.items()
    ]
    leak = say("decoding.leak_text", masked=number(study.leak["masked"]), lifted=number(study.leak["lifted"]))
    yield blocks.columns(
        blocks.group(blocks.panels("masks", both_masks, 230), blocks.text(say("decoding.masks_text"))),
        blocks.group(blocks.panels("leak", weights, 230), blocks.text(leak)),
    )
    yield see_in_walkthrough(visit, "decoder.0.self_attention.masked")
