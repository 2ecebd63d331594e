"""The visitor's sentence in a batch, at one norm of the trained twins."""

from transformer.analysis.bounds import require_short
from transformer.analysis.moved import Moved
from transformer.checkpoints.loading import TWINS
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.topics.norms import matrices
from transformer.topics.norms.on_sentences_math import Sentence, experiments, in_decoder, norms_of
from transformer.trace.address import Address
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls
from transformer.ui.blocks import Block, Blocks
from transformer.ui.caveats import twins_caveat
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.naming import symbol
from transformer.ui.page import see_in_walkthrough, switch_label
from transformer.ui.panel import Axis, Panel

MAX_MATES = 7
ROUNDING = 1e-4  # changes below this are float32's own noise
MATES, STAND_IN = "我的老师很喜欢茶。\n猫来了！", "Two dogs ran home."


Findings = dict[str, Moved]  # by experiment


def findings(model: Model, batch: tuple[Sentence, ...], stand_in: Sentence, norm: Address, padding: int) -> Findings:
    return experiments(model.network, batch, stand_in, norm, padding)


def recorded(model: Model, texts: tuple[str, ...], batch: tuple[Sentence, ...]) -> Trace:
    return model.run_batch(texts, [each.target[1:] or model.vocabulary.ends[:1] for each in batch], training=True)


def sentence(context: PageContext, text: str, target: str | None = None) -> Sentence:
    """With the LayerNorm twin's translation as its target, unless one is given."""
    trace = context.models.trace(Run(TWINS["layer"], text, target))
    require_short(trace)
    return Sentence(tuple(trace.source_ids), tuple(trace.target_ids))


def mate(context: PageContext, text: str, name: str) -> Sentence:
    try:
        return sentence(context, text)
    except InputError as error:
        raise InputError("bad_field", field=name, reason=error) from error


def on_sentences(context: PageContext) -> Blocks:
    say, params = context.say, context.params
    yield twins_caveat(context)
    places = {each.name: each for each in norms_of(context.models.trace(Run(TWINS["layer"], STAND_IN)))}
    typed = controls.textbox(params, "mates", say("norms.mates"), MATES, lines=2)
    stand_in = controls.textbox(params, "stand_in", say("norms.stand_in"), STAND_IN)
    which = controls.select(
        params, "which_norm", say("norms.which_norm"), {name: switch_label(context, name) for name in places}
    )
    padding = controls.slider(params, "extra_padding", say("norms.extra_padding"), range(1, 21), 5)
    more = blocks.popover("measuring", say("norms.measuring"), which.block, padding.block)
    fields = blocks.group(typed.block, stand_in.block, more, key="batch-fields")

    texts, norm = [line for line in typed.value.splitlines() if line.strip()], places[which.value]
    try:
        if len(texts) > MAX_MATES:
            raise InputError("mate_count", count=len(texts), limit=MAX_MATES)
        mates = [mate(context, text, f"{say('norms.mate')} {count}") for count, text in enumerate(texts, 1)]
        batch = (sentence(context, context.run.text, context.run.target), *mates)
        other = mate(context, stand_in.value, say("norms.stand_in"))
    except InputError as error:
        yield blocks.columns(
            blocks.group(blocks.text(error.message(context.language), "problem")), fields, widths=(3, 2)
        )
        return
    found = {
        kind: context.once(findings, context.models.model(TWINS[kind]), batch, other, norm, padding.value)
        for kind in matrices.NAMES
    }
    yield blocks.columns(_summary(context, found, norm), fields, widths=(3, 2))
    if not mates:
        yield blocks.text(say("norms.sentence_alone"), "notice")

    picked = params.get("why").partition(",")[0]  # a link to a cell of a heatmap opens that heatmap
    is_linked = "experiment" in params or picked.endswith("-moved")
    moved = controls.checkbox(params, "show_moved", say("norms.where_it_moved"), is_linked)
    whole = controls.checkbox(params, "show_batch", say("norms.show_batch"), picked.removesuffix("-input") in found)
    yield blocks.row(moved.block, whole.block)
    opened = [
        *([_where_it_moved(context, found, batch[0], norm)] if moved.value else []),
        *([_whole_batch(context, (context.run.text, *texts), batch, norm)] if whole.value else []),
    ]
    yield from (picture for picture, _ in opened)
    yield cell_explanation.working(context, [line for _, lines in opened for line in lines]) if opened else None


def _whole_batch(
    context: PageContext, texts: tuple[str, ...], batch: tuple[Sentence, ...], norm: Address
) -> tuple[Block, list[cell_explanation.Line]]:
    labels, pictures, lines = [_labels(context, member, norm) for member in batch], [], []
    for kind in matrices.NAMES:
        trace = context.once(recorded, context.models.model(TWINS[kind]), texts, batch)
        inputs, statistics = matrices.whole_batch(trace, norm, labels, kind, context.language)
        panels = [
            cell_explanation.pickable(context, f"{kind}-input", inputs),
            cell_explanation.pickable(context, kind, statistics),
        ]
        pictures.append(blocks.panels(f"batch-{kind}", panels, 360))
        if any(panel.result for panel in panels):
            lines.append(_batch_line(trace, norm, kind, *panels))
    return blocks.group(blocks.columns(*pictures), key="whole-batch"), lines


def _batch_line(trace: Trace, norm: Address, kind: str, inputs: Panel, statistics: Panel) -> cell_explanation.Line:
    """The pictures have the batch's sentences one under another, and the mean and the variance side by side."""
    name = matrices.input_of(trace, norm)
    length, (row, column) = trace[name].shape[1], (inputs if inputs.result else statistics).index
    cell = (*divmod(row, length), column)
    if statistics.result:
        which, cell = (row, (0, 0, column)) if kind == "batch" else (column, (*divmod(row, length), 0))
        name = norm.beside(("mean", "variance")[which]).name
    return cell_explanation.Line(symbol(trace.address(name), as_operand=True), trace.explain(name, cell).expression)


def _labels(context: PageContext, member: Sentence, norm: Address) -> list[str]:
    vocabulary = context.models.model(TWINS["layer"]).vocabulary
    return vocabulary.tokens(member.source if norm.stack == "encoder" else member.target).labels


def _summary(context: PageContext, found: dict[str, Findings], norm: Address) -> Block:
    say = context.say

    def largest(each: Findings, experiment: str) -> str:
        change = each[experiment].change.abs().max().item()
        return say("norms.no_change") if change < ROUNDING else number(change)

    rows = [
        [say(f"norms.experiment_{name}"), *(largest(each, name) for each in found.values())] for name in found["batch"]
    ]
    batch, layer = (sum(row[column] != say("norms.no_change") for row in rows) for column in (1, 2))
    return blocks.group(
        blocks.text(say("norms.experiments_text", count=len(rows), batch=batch, layer=layer)),
        blocks.table([say("norms.experiment"), *matrices.NAMES.values()], rows),
        blocks.text(say("norms.future_aside", norm=switch_label(context, in_decoder(norm).name)), "aside"),
        see_in_walkthrough(context, norm.beside("normalized").name) if context.run.model in TWINS.values() else None,
    )


def _where_it_moved(
    context: PageContext, found: dict[str, Findings], mine: Sentence, norm: Address
) -> tuple[Block, list[cell_explanation.Line]]:
    say = context.say
    options = {name: say(f"norms.experiment_{name}") for name in found["batch"]}
    shown, chooser = controls.select(context.params, "experiment", say("norms.experiment"), options)
    changes = {kind: each[shown].change for kind, each in found.items()}
    limit = max(ROUNDING * 100, *(change.abs().max().item() for change in changes.values()))
    length, width = changes["batch"].shape
    tokens = Axis.of(
        say("browser.token"), _labels(context, mine, in_decoder(norm) if shown == "future" else norm)[:length]
    )
    features = Axis.counting(say("browser.feature"), width)
    panels = {
        kind: cell_explanation.pickable(
            context, f"{kind}-moved", Panel(matrices.NAMES[kind], change, tokens, features, limit=limit)
        )
        for kind, change in changes.items()
    }
    lines = [
        cell_explanation.moved(context, found[kind][shown], each.index) for kind, each in panels.items() if each.result
    ]
    return blocks.group(chooser, blocks.panels("moved", list(panels.values()), 170)), lines
