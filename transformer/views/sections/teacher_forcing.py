"""What the decoder is fed in training and in use, and the masks that keep training honest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from transformer.labs import decoding as lab
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import apply
from transformer.views import blocks, working
from transformer.views.blocks import Block
from transformer.views.digits import number
from transformer.views.examples import example_of
from transformer.views.link import written
from transformer.views.naming import distinct
from transformer.views.page import on_the_same_tokens, see_in_walkthrough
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
    picked = working.picked_bar(visit, "loss", len(losses))
    entries = [
        {"label": label, "values": [loss]} | working.bar("loss", at, picked)
        for at, (label, loss) in enumerate(zip(distinct(expected.labels), losses, strict=True))
    ]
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
    yield blocks.columns(
        blocks.table(header, rows, parts_at),
        blocks.bars(
            "losses",
            say("decoding.losses", mean=sum(losses) / len(losses)),
            [say("decoding.loss")],
            entries,
            pickable=True,
        ),
        widths=(3, 2),
    )
    yield see_in_walkthrough(visit, "decoder.tokens", run)
    lines = []
    if picked is not None:
        (logarithm,) = working.log_probabilities(forced, first + picked, [expected.ids[picked]])
        loss = working.Line(say("decoding.loss_of_token"), apply("negate", logarithm), run)
        lines = [working.probability_line(visit, run, first + picked, expected.ids[picked]), loss]
    yield working.working(visit, lines)


def masks(visit: Visit) -> Iterator[Block]:
    model, trace, say = writer(visit), visit.trace, visit.say
    study = visit.once(lab.study_masks, model, tuple(trace.source_ids), tuple(trace.target_ids))
    queries, keys = (Axis.of(say(f"browser.{name}"), trace.target_tokens) for name in ("query", "key"))
    sentences = Axis.of(
        say("decoding.in_batch"), [say("decoding.whole_sentence"), say("decoding.short_sentence", count=study.short)]
    )
    positions = Axis.counting(say("decoding.key_position"), len(trace.target_ids))
    causal, padding = (
        working.pickable(visit, tag, Panel(say(f"steps.{tag}_mask_title"), *content, "mask"))
        for tag, content in {
            "causal": (study.causal, queries, keys),
            "padding": (study.padding, sentences, positions),
        }.items()
    )
    hidden = {"masked": {"masked": ~study.causal}, "lifted": {}}
    limit = max(each.max().item() for each in study.weights.values())
    weights = [
        working.pickable(
            visit,
            name,
            Panel(
                say(f"decoding.{name}"), each, queries, keys, "weights", limit=limit, flags=hidden[name], attention=True
            ),
        )
        for name, each in study.weights.items()
    ]
    leak = say("decoding.leak_text", masked=number(study.leak["masked"]), lifted=number(study.leak["lifted"]))
    yield blocks.columns(
        blocks.group(blocks.text(say("decoding.masks_text")), blocks.panels("masks", [causal, padding], 230)),
        blocks.group(blocks.text(leak), blocks.panels("leak", weights, 230)),
    )
    yield see_in_walkthrough(visit, "decoder.0.self_attention.masked")

    lines = [working.cell_line(visit, visit.run, "decoder.causal_mask", (0, *causal.index))] if causal.result else []
    if padding.result:
        length = (len(trace.target_ids), study.short)[padding.index[0]]
        lines = [working.Line(f"M_pad[{written(padding.index)}]", apply("less", padding.index[1], length))]
    for panel, run in zip(weights, (visit.run, on_the_same_tokens(visit, ("causal_mask",))), strict=True):
        if panel.result:
            lines = [working.mean_of_heads(visit, run, attention_step("decoder", 0), *panel.index)]
    yield working.working(visit, lines)
