"""The positional encoding: what it is, how it is added, and what is lost without it."""

from collections.abc import Iterator

import pandas as pd
from torch import Tensor

from transformer.analysis import positions as lab
from transformer.analysis.moved import Moved
from transformer.checkpoints.loading import TWINS
from transformer.running.model import Model
from transformer.running.predictor import CausalEdits
from transformer.running.switches import without
from transformer.trace.address import Address
from transformer.trace.arithmetic import Constant, products, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.caveats import has_learned
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.matrix_slices import WINDOW, MatrixSlices
from transformer.ui.page import first_stack, see_in_walkthrough
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Panels
from transformer.ui.run_params import WITH_THE_SENTENCE
from transformer.ui.scene import step_scene

BASES = (10, 100, 1000, 10_000, 100_000)
LOVERS = "Tom loves Mary."


def adjustable_encoding(context: PageContext) -> tuple[Trace, Block]:
    sliders = [
        controls.slider(context.params, "code_length", context.say("positions.length"), range(4, 129), 40),
        controls.slider(context.params, "code_width", context.say("positions.width"), range(2, 129, 2), 32),
        controls.slider(context.params, "code_base", context.say("positions.base"), BASES, 10_000),
    ]
    return lab.encoding(*(each.value for each in sliders)), blocks.row(*(each.block for each in sliders))


def link_to_positions(context: PageContext) -> Iterator[Block]:
    stack = first_stack(context)
    steps = (f"{stack}.positions", f"{stack}.0.self_attention.position_bias", f"{stack}.0.self_attention.q_rotated")
    if context.model.config.positions != "sinusoidal":
        yield blocks.text(context.say("positions.other_scheme", model=context.run.model), "notice")
    yield see_in_walkthrough(context, next((step for step in steps if step in context.trace), f"{stack}.input"))


def code(context: PageContext) -> Iterator[Block]:
    say, (encoding, sliders) = context.say, adjustable_encoding(context)
    values = encoding["positions"]
    _, length, width = values.shape
    cell = cell_explanation.picked(context, "positions", values.shape, (0, 3, 4)) or ()
    axes = Axis.counting(say("positions.position"), length, 1), Axis.counting(say("browser.feature"), width, 2)
    panel = Panel("PE", values[0], *axes, name="positions", index=cell, result=True, limit=1)
    features = dict.fromkeys([cell[2], 0, width // 4 * 2, width - 1])
    waves = pd.DataFrame({f"{say('browser.feature')} {each}": values[0, :, each].tolist() for each in features})
    waves = waves.rename_axis(say("positions.position"))
    yield blocks.text(say("positions.code_text"))
    yield sliders
    yield blocks.columns(
        blocks.panels("code", [panel], 250),
        figures.curves("waves", say("positions.waves"), waves, "PE", markers=False, height=350),
    )
    yield cell_explanation.working(
        context, [cell_explanation.Line(f"PE[{cell[1]}, {cell[2]}]", encoding.explain("positions", cell).expression)]
    )
    yield from link_to_positions(context)


def added(context: PageContext) -> Iterator[Block]:
    stack, trace = first_stack(context), context.trace
    if f"{stack}.positions" in trace:
        name = f"{stack}.input"
        cell = cell_explanation.picked(context, name, trace[name].shape, (0, 1, 0)) or ()
        scene = step_scene(
            MatrixSlices(trace, context.model.vocabulary, name, cell, context.language), columns=False, whole=False
        )
        yield blocks.text(context.say("positions.added_text"))
        yield Panels("added", scene.panels, height=260)
        yield cell_explanation.working(context, [cell_explanation.cell_line(context, context.run, name, cell)])
    yield from link_to_positions(context)


def distance(context: PageContext) -> Iterator[Block]:
    say, (encoding, sliders) = context.say, adjustable_encoding(context)
    values = encoding["positions"][0]
    length, width = values.shape
    pair, pair_box = controls.number(context.params, "code_pair", say("positions.pair"), 0, width // 2 - 1, 2)
    offset, offset_box = controls.number(
        context.params, "code_offset", say("positions.offset"), 1, min(32, length - 1), 2
    )
    angle = lab.turns(values, pair, offset).median().item()
    turned = say("positions.turn_text", pair=pair, offset=offset, angle=number(angle, 1))
    axis = Axis.counting(say("positions.position"), length)
    similarity = cell_explanation.pickable(
        context, "cosine", Panel(say("positions.similarity"), lab.similarity(values), axis, axis, limit=1)
    )
    yield blocks.text(say("positions.distance_text"))
    yield sliders
    yield blocks.columns(
        blocks.panels("similarity", [similarity], 300),
        rotation(context, values, pair, offset),
        blocks.group(pair_box, offset_box, blocks.text(turned)),
        widths=(5, 5, 3),
    )
    yield cell_explanation.working(context, [cosine(values, *similarity.index)] if similarity.result else [])
    yield from link_to_positions(context)


def cosine(code: Tensor, first: int, second: int) -> cell_explanation.Line:
    one, other = ([Constant(each) for each in code[position].tolist()] for position in (first, second))
    lengths = [Constant(code[position].norm().item()) for position in (first, second)]
    return cell_explanation.Line(f"cos[{first}, {second}]", total(products(one, other)) / (lengths[0] * lengths[1]))


def rotation(context: PageContext, values: Tensor, pair: int, offset: int) -> Block:
    shown = range(0, min(len(values), 6 * offset + 1), offset)
    cosines, sines = values[shown, 2 * pair + 1].tolist(), values[shown, 2 * pair].tolist()
    hand = {"mode": "lines+markers+text", "textposition": "top center", "line": {"color": figures.COLOURS[0]}}
    hands = [
        hand | {"x": [0, x], "y": [0, y], "text": ["", str(position)], "name": str(position)}
        for position, x, y in zip(shown, cosines, sines, strict=True)
    ]
    span = {"range": [-1.2, 1.2], "constrain": "domain"}
    look = figures.layout(
        context.say("positions.rotation"),
        f"cos: PE[pos, {2 * pair + 1}]",
        f"sin: PE[pos, {2 * pair}]",
        370,
        shapes=[{"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": "#888", "dash": "dot"}}],
        showlegend=False,
        margin={"t": 30},
        xaxis=span,
        yaxis=span | {"scaleanchor": "x"},
    )
    points = pd.DataFrame({context.say("positions.position"): shown, "cos": cosines, "sin": sines})
    return figures.chart("rotation", hands, look, points)


def reorderings(model: Model, source: tuple[int, ...], swapped: tuple[int, ...]) -> dict[str, Moved]:
    runs = {"off": without(model.switches, ["positions"]), "on": {}}
    return {name: lab.reordering(model.network, source, swapped, edits) for name, edits in runs.items()}


def translations(model: Model, source: tuple[int, ...]) -> list[str]:
    """As it is, and without the encoder's positions. The decoder keeps its own."""
    edits = without(model.switches, ["positions"])
    blind = CausalEdits({step: edit for step, edit in edits.items() if Address.parse(step).stack == "encoder"})
    tokens, given = model.vocabulary.tokens(source), model.vocabulary.tokens([model.vocabulary.start or 0])
    return [model.spell(model.write(tokens, given, each).ids) for each in (None, blind)]


def in_words_first(context: PageContext, swapped: tuple[int, ...]) -> Iterator[Block]:
    say, model, ids = context.say, context.model, context.trace.source_ids
    sources = [tuple(ids), tuple(ids[position] for position in swapped)]
    rows = [[model.spell(source), *context.once(translations, model, source)] for source in sources]
    yield blocks.table(["", say("positions.with_positions"), say("positions.without_positions")], rows)
    (_, on, off), (_, swapped_on, swapped_off) = rows
    if on == swapped_on:
        yield blocks.text(say("positions.order_unseen"), "notice")
    elif off == swapped_off:
        yield blocks.text(say("positions.order_seen"), "notice")


def order(context: PageContext) -> Iterator[Block]:
    say, params, source = context.say, context.params, context.trace.transcript.source
    if not source:
        yield blocks.text(say("positions.needs_encoder", model=context.run.model), "notice")
        return
    in_words = [
        position
        for position, label in enumerate(source.labels)
        if not source.control[position] and any(map(str.isalnum, label))
    ] or [0]
    first, first_picker = controls.token_picker(params, "swap", say("positions.swap"), source.labels, in_words[0])
    second, picker = controls.token_picker(params, "swap_with", say("positions.swap_with"), source.labels, in_words[-1])
    swaps = {} if source.ids[first] == source.ids[second] else {first: second, second: first}
    swapped = tuple(swaps.get(position, position) for position in range(len(source)))
    lovers = WITH_THE_SENTENCE | {"text": LOVERS, "swap": None, "swap_with": None}
    offered = context.model.name in TWINS.values() and context.run.text != LOVERS
    yield blocks.row(
        first_picker, picker, blocks.button(say("positions.try_lovers"), lovers) if offered else None, key="swaps"
    )

    outputs = context.once(reorderings, context.model, tuple(source.ids), swapped)
    changes = {name: each.change for name, each in outputs.items()}
    largest = {name: change.abs().max().item() for name, change in changes.items()}
    tokens = Axis.of(say("positions.new_order"), [source.labels[position] for position in swapped])
    width = changes["on"].shape[1]
    features = Axis(say("browser.feature"), list(range(min(width, WINDOW))), width)
    limit = max(0.01, *largest.values())
    panels = [
        cell_explanation.pickable(
            context, name, Panel(say(f"positions.change_{name}"), change[:, :WINDOW], tokens, features, limit=limit)
        )
        for name, change in changes.items()
    ]
    if not swaps:
        yield blocks.text(say("positions.same_tokens"), "notice")
    else:
        if context.trace.target_ids and has_learned(context):
            yield from in_words_first(context, swapped)
        yield blocks.text(say("positions.order_text", on=number(largest["on"]), off=largest["off"]))
        if largest["off"] < lab.ROUNDING < largest["on"]:
            yield blocks.text(say("positions.only_places"))
    yield blocks.panels("reordered", panels, 170)
    yield cell_explanation.working(
        context, [cell_explanation.moved(context, outputs[each.name], each.index) for each in panels if each.result]
    )
    yield see_in_walkthrough(context, "encoder.input")
