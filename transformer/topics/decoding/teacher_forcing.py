"""What the decoder is fed in training and in use, and the masks that keep training honest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from transformer.analysis import decoding as lab
from transformer.topics.decoding.choosing import writer
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import apply
from transformer.ui import blocks, cell_explanation
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.examples import example_of
from transformer.ui.gradient_step import target_box
from transformer.ui.naming import distinct
from transformer.ui.page import model_output, on_the_same_tokens, see_in_walkthrough
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Bars
from transformer.ui.training_steps import right_translation
from transformer.ui.url_state import written


def forcing(context: PageContext) -> Iterator[Block]:
    writer(context)
    yield blocks.row(target_box(context, "learning.own_output"), key="inline")
    say, run = context.say, replace(context.run, target=right_translation(context.run))
    free, forced = context.models.trace(run.free()), context.models.trace(run)
    first = free.transcript.given - 1
    expected, chosen = forced.transcript.following[first:], free.transcript.following[first:]
    parts_at = lab.parting(expected.ids, chosen.ids)
    losses = lab.token_losses(forced).tolist()

    columns = [forced.target_tokens[first:], expected.labels, free.target_tokens[first:], chosen.labels]
    rows = [[place, *row] for place, row in enumerate(zip_longest(*columns, fillvalue=""))]
    header = [say(f"decoding.{key}") for key in ("step", "forced_fed", "forced_expected", "free_fed", "free_chosen")]
    picked = cell_explanation.picked_bar(context, "loss", len(losses))
    entries = [
        cell_explanation.bar(label, [loss], "loss", at, picked)
        for at, (label, loss) in enumerate(zip(distinct(expected.labels, first + 1), losses, strict=True))
    ]
    origin = say("decoding.target_of_example") if is_other_wording(context, free.output) else ""
    yield model_output(context, say("decoding.own_output"), free.output, origin)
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
        Bars(
            "losses",
            say("decoding.losses", mean=sum(losses) / len(losses)),
            [say("decoding.loss")],
            entries,
        ),
        widths=(3, 2),
    )
    yield blocks.text(say("decoding.forcing_text"), "aside")
    yield see_in_walkthrough(context, "decoder.tokens", run)
    lines = []
    if picked is not None:
        (logarithm,) = cell_explanation.log_probabilities(forced, first + picked, [expected.ids[picked]])
        loss = cell_explanation.Line(say("decoding.loss_of_token"), apply("negate", logarithm), run)
        lines = [cell_explanation.probability_line(context, run, first + picked, expected.ids[picked]), loss]
    yield cell_explanation.working(context, lines)


def is_other_wording(context: PageContext, output: str) -> bool:
    """Whether the target came with the example, and differs from what the model wrote."""
    example = example_of(context.run.text)
    return example is not None and example.reference == right_translation(context.run) != output


def masks(context: PageContext) -> Iterator[Block]:
    model, trace, say = writer(context), context.trace, context.say
    study = context.once(lab.study_masks, model, tuple(trace.source_ids), tuple(trace.target_ids))
    queries, keys = (Axis.of(say(f"browser.{name}"), trace.target_tokens) for name in ("query", "key"))
    sentences = Axis.of(
        say("decoding.in_batch"), [say("decoding.whole_sentence"), say("decoding.short_sentence", count=study.short)]
    )
    positions = Axis.counting(say("decoding.key_position"), len(trace.target_ids))
    causal, padding = (
        cell_explanation.pickable(context, tag, Panel(say(f"steps.{tag}_mask_title"), *content, "mask"))
        for tag, content in {
            "causal": (study.causal, queries, keys),
            "padding": (study.padding, sentences, positions),
        }.items()
    )
    hidden = {"masked": {"masked": ~study.causal}, "lifted": {}}
    limit = max(each.max().item() for each in study.weights.values())
    weights = [
        cell_explanation.pickable(
            context,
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
    yield see_in_walkthrough(context, "decoder.0.self_attention.masked")

    lines = (
        [cell_explanation.cell_line(context, context.run, "decoder.causal_mask", (0, *causal.index))]
        if causal.result
        else []
    )
    if padding.result:
        length = (len(trace.target_ids), study.short)[padding.index[0]]
        lines = [cell_explanation.Line(f"M_pad[{written(padding.index)}]", apply("less", padding.index[1], length))]
    for panel, run in zip(weights, (context.run, on_the_same_tokens(context, ("causal_mask",))), strict=True):
        if panel.result:
            lines = [cell_explanation.mean_of_heads(context, run, attention_step("decoder", 0), *panel.index)]
    yield cell_explanation.working(context, lines)
