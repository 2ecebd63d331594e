"""The visitor's sentence in a batch, at one norm of the trained twins."""

from collections.abc import Iterator

from transformer.checkpoints.loading import TWINS
from transformer.errors import InputError
from transformer.labs.bounds import require_short
from transformer.labs.norm_on_sentences import Findings, Sentence, experiments, explained, in_decoder, norms_of
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.trace.address import Address
from transformer.trace.trace import Trace
from transformer.views import blocks, controls, norms, working
from transformer.views.blocks import Block
from transformer.views.caveats import twins_caveat
from transformer.views.digits import number
from transformer.views.naming import symbol
from transformer.views.page import see_in_walkthrough, switch_label
from transformer.views.panel import Axis, Panel
from transformer.views.visit import Visit

MAX_MATES = 7
ROUNDING = 1e-4  # changes below this are float32's own noise
MATES, STAND_IN = "我的老师很喜欢茶。\n猫来了！", "Two dogs ran home."


def findings(model: Model, batch: tuple[Sentence, ...], stand_in: Sentence, norm: Address, padding: int) -> Findings:
    return experiments(model.network, batch, stand_in, norm, padding)


def sentence(visit: Visit, text: str, target: str | None = None) -> Sentence:
    """With the LayerNorm twin's translation as its target, unless one is given."""
    trace = visit.library.trace(Run(TWINS["layer"], text, target))
    require_short(trace)
    return Sentence(tuple(trace.source_ids), tuple(trace.target_ids))


def mate(visit: Visit, text: str, name: str) -> Sentence:
    try:
        return sentence(visit, text)
    except InputError as error:
        raise InputError("bad_field", field=name, reason=error) from error


def on_sentences(visit: Visit) -> Iterator[Block | None]:
    say, place = visit.say, visit.place
    yield twins_caveat(visit)
    places = {each.name: each for each in norms_of(visit.library.trace(Run(TWINS["layer"], STAND_IN)))}
    typed = controls.textbox(place, "mates", say("norms.mates"), MATES, lines=4)
    stand_in = controls.textbox(place, "stand_in", say("norms.stand_in"), STAND_IN)
    which = controls.select(
        place, "which_norm", say("norms.which_norm"), {name: switch_label(visit, name) for name in places}
    )
    padding = controls.slider(place, "extra_padding", say("norms.extra_padding"), range(1, 21), 5)
    yield blocks.columns(typed.block, blocks.group(stand_in.block, which.block), padding.block, widths=(3, 3, 2))

    texts = [line for line in typed.value.splitlines() if line.strip()]
    if len(texts) > MAX_MATES:
        raise InputError("mate_count", count=len(texts), limit=MAX_MATES)
    mates = [mate(visit, text, f"{say('norms.mate')} {count}") for count, text in enumerate(texts, 1)]
    batch, norm = (sentence(visit, visit.run.text, visit.run.target), *mates), places[which.value]
    other = mate(visit, stand_in.value, say("norms.stand_in"))
    found = {
        kind: visit.once(findings, visit.library.model(TWINS[kind]), batch, other, norm, padding.value)
        for kind in norms.NAMES
    }
    if not mates:
        yield blocks.text(say("norms.sentence_alone"), "notice")
    labels = [_labels(visit, member, norm) for member in batch]
    pictures, lines = [], list[working.Line]()
    for kind, each in found.items():
        inputs, statistics = norms.whole_batch(each.recorded, labels, kind, visit.language)
        panels = [working.pickable(visit, f"{kind}-input", inputs), working.pickable(visit, kind, statistics)]
        pictures.append(blocks.panels(f"batch-{kind}", panels, 360))
        if any(panel.result for panel in panels):
            lines = [_batch_line(visit.once(recorded, visit.library.model(TWINS[kind]), batch), norm, kind, *panels)]
    yield blocks.columns(*pictures)
    changes, picked_changes = _where_it_moved(visit, found, batch[0], norm)
    yield blocks.columns(_summary(visit, found, norm), changes)
    yield working.working(visit, lines + picked_changes)


def recorded(model: Model, batch: tuple[Sentence, ...]) -> Trace:
    return explained(model.network, batch)


def _batch_line(trace: Trace, norm: Address, kind: str, inputs: Panel, statistics: Panel) -> working.Line:
    """The pictures have the batch's sentences one under another, and the mean and the variance side by side."""
    name = trace.name_of(trace.step(norm.beside("normalized").name).operation.tensors()[0])
    length, (row, column) = trace[name].shape[1], (inputs if inputs.result else statistics).index
    cell = (*divmod(row, length), column)
    if statistics.result:
        which, cell = (row, (0, 0, column)) if kind == "batch" else (column, (*divmod(row, length), 0))
        name = norm.beside(("mean", "variance")[which]).name
    return working.Line(symbol(trace.address(name), as_operand=True), trace.explain(name, cell).expression)


def _labels(visit: Visit, member: Sentence, norm: Address) -> list[str]:
    vocabulary = visit.library.model(TWINS["layer"]).vocabulary
    return vocabulary.tokens(member.source if norm.stack == "encoder" else member.target).labels


def _summary(visit: Visit, found: dict[str, Findings], norm: Address) -> Block:
    say = visit.say

    def largest(each: Findings, experiment: str) -> str:
        change = each.outputs[experiment].change.abs().max().item()
        return say("norms.no_change") if change < ROUNDING else number(change)

    rows = [
        [say(f"norms.experiment_{name}"), *(largest(each, name) for each in found.values())]
        for name in found["batch"].outputs
    ]
    return blocks.group(
        blocks.text(say("norms.experiments_text")),
        blocks.table([say("norms.experiment"), *norms.NAMES.values()], rows),
        blocks.text(say("norms.future_aside", norm=switch_label(visit, in_decoder(norm).name)), "aside"),
        see_in_walkthrough(visit, norm.beside("normalized").name) if visit.run.model in TWINS.values() else None,
    )


def _where_it_moved(
    visit: Visit, found: dict[str, Findings], mine: Sentence, norm: Address
) -> tuple[Block, list[working.Line]]:
    say = visit.say
    options = {name: say(f"norms.experiment_{name}") for name in found["batch"].outputs}
    shown, chooser = controls.select(visit.place, "experiment", say("norms.where_it_moved"), options)
    changes = {kind: each.outputs[shown].change for kind, each in found.items()}
    limit = max(ROUNDING * 100, *(change.abs().max().item() for change in changes.values()))
    length, width = changes["batch"].shape
    tokens = Axis.of(
        say("browser.token"), _labels(visit, mine, in_decoder(norm) if shown == "future" else norm)[:length]
    )
    features = Axis.counting(say("browser.feature"), width)
    panels = {
        kind: working.pickable(visit, f"{kind}-moved", Panel(norms.NAMES[kind], change, tokens, features, limit=limit))
        for kind, change in changes.items()
    }
    lines = [
        working.moved(visit, found[kind].outputs[shown], each.index) for kind, each in panels.items() if each.result
    ]
    return blocks.group(chooser, blocks.panels("moved", list(panels.values()), 170)), lines
