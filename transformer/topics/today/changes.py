"""From 2017 to today, one change at a time: a pass of `pocket` beside one of `pocket-llama`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from transformer.running.run import Run
from transformer.topics.today import rotary_math
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls, naming
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.page import see_in_walkthrough
from transformer.ui.panel import Axis, Panel

# Both are given the translation, since what an untrained model writes means nothing.
SOURCE, TARGET = "我有猫", "I have a cat"
RUNS = {"then": Run("pocket", SOURCE, TARGET), "now": Run("pocket-llama", SOURCE, f" {TARGET}")}
CORNER = 4  # of a step's vectors, so many tokens and features are shown
POSITIONS = 5
HEIGHT = 150


class Shown(NamedTuple):
    title: str
    step: str
    head: int | None = None


class Side(NamedTuple):
    """One model's way. The last matrix is the result, and the link leads to it."""

    formula: str
    matrices: list[Shown]


ENCODER, DECODER = "encoder.0.self_attention", "decoder.0.self_attention"
CHANGES = {
    "decoder_only": (
        Side(
            "P(yₜ | Encoder(x), y₁ … yₜ₋₁)",
            [Shown("Â", f"{each}.weights", 0) for each in (ENCODER, DECODER, "decoder.0.cross_attention")],
        ),
        Side("P(yₜ | x, y₁ … yₜ₋₁)", [Shown("Â", f"{DECODER}.weights", 0)]),
    ),
    "pre_norm": (
        Side(
            "y = Norm(x + Attention(x))",
            [
                Shown("x", "encoder.input"),
                Shown("s = x + Attention(x)", f"{ENCODER}.residual"),
                Shown("y = Norm(s)", f"{ENCODER}.norm.output"),
            ],
        ),
        Side(
            "y = x + Attention(Norm(x))",
            [
                Shown("x", "decoder.input"),
                Shown("n = Norm(x)", f"{DECODER}.norm.output"),
                Shown("y = x + Attention(n)", f"{DECODER}.residual"),
            ],
        ),
    ),
    "rms_norm": (
        Side(
            "y = γ x̂ + β, x̂ = (x − μ) / √(σ² + ε)",
            [
                Shown("x", f"{ENCODER}.residual"),
                Shown("μ", f"{ENCODER}.norm.mean"),
                Shown("σ²", f"{ENCODER}.norm.variance"),
                Shown("x̂", f"{ENCODER}.norm.normalized"),
            ],
        ),
        Side(
            "y = γ x̂, x̂ = x / √(mean(x²) + ε)",
            [
                Shown("x", "decoder.input"),
                Shown("mean(x²)", f"{DECODER}.norm.mean_square"),
                Shown("x̂", f"{DECODER}.norm.normalized"),
            ],
        ),
    ),
    "rotary": (
        Side(
            "x′ = x + PE(pos)",
            [Shown("x", "encoder.embedding"), Shown("PE", "encoder.positions"), Shown("x′", "encoder.input")],
        ),
        Side(
            "q′ = Rotate(q, pos), k′ = Rotate(k, pos)",
            [Shown("q", f"{DECODER}.q", 0), Shown("q′", f"{DECODER}.q_rotated", 0)],
        ),
    ),
    "grouped_keys": (
        Side(
            "A₀ = Q₀ K₀ᵀ, A₁ = Q₁ K₁ᵀ",
            [Shown(f"{role.upper()}_{head}", f"{ENCODER}.{role}", head) for head in (0, 1) for role in "qk"],
        ),
        Side(
            "A₀ = Q′₀ K′ᵀ, A₁ = Q′₁ K′ᵀ",
            [
                *(Shown(f"Q′_{head}", f"{DECODER}.q_rotated", head) for head in (0, 1)),
                Shown("K′", f"{DECODER}.k_rotated", 0),
            ],
        ),
    ),
    "swiglu": (
        Side(
            "max(0, x W₁ + b₁) W₂ + b₂",
            [
                Shown("H = x W_1 + b_1", "encoder.0.feed_forward.hidden"),
                Shown("H′ = max(0, H)", "encoder.0.feed_forward.activation"),
            ],
        ),
        Side(
            "(SiLU(x W₁) ⊙ x W₃) W₂",
            [
                Shown("H′ = SiLU(x W_1)", "decoder.0.feed_forward.activation"),
                Shown("U = x W_3", "decoder.0.feed_forward.content"),
                Shown("G = H′ ⊙ U", "decoder.0.feed_forward.gated"),
            ],
        ),
    ),
}
TABS = ("decoder_only", "pre_norm", "rms_norm", "rotary", "pairing", "grouped_keys", "swiglu")


def changes(context: PageContext) -> Iterator[Block]:
    say = context.say
    change, tabs = controls.tabs(
        context.params, "change", say("today.change"), {tab: say(f"today.{tab}") for tab in TABS}
    )
    yield tabs
    yield blocks.text(say(f"today.{change}_why"))
    yield from pairings(context) if change == "pairing" else side_by_side(context, change)
    yield blocks.text(say("today.pockets", source=SOURCE, target=TARGET), "aside")


def side_by_side(context: PageContext, change: str) -> Iterator[Block]:
    """Until a cell of this change is clicked, the same cell of both results is worked out."""
    columns, lines = [], []
    is_clicked = context.params.get("why").startswith(change)
    for (era, run), side in zip(RUNS.items(), CHANGES[change], strict=True):
        panels = []
        for at, shown in enumerate(side.matrices):
            opens = not is_clicked and shown is side.matrices[-1]
            panels.append(panel := matrix(context, run, shown, f"{change}-{era}-{at}", opens))
            if panel.result:
                line = cell_explanation.cell_line(context, run, shown.step, panel.index)
                symbol, cell = shown.title.partition(" =")[0], line.subject.partition("[")[2]
                lines.append(line._replace(subject=f"{run.model}: {symbol}[{cell}"))
        columns.append(
            blocks.group(
                blocks.output(context.say(f"today.{era}", model=run.model), unbroken(side.formula)),
                blocks.panels(f"{change}-{era}", panels, HEIGHT),
                see_in_walkthrough(context, side.matrices[-1].step, run),
            )
        )
    yield blocks.columns(*columns)
    yield cell_explanation.working(context, lines)


def matrix(context: PageContext, run: Run, shown: Shown, tag: str, opens: bool) -> Panel:
    """The step as the walkthrough draws it: an attention map whole, and of anything else the top left corner."""
    trace, model = context.models.trace(run), context.models.model(run.model)
    front = (0,) if shown.head is None else (0, shown.head)
    panel = MatrixSlices(trace, model.vocabulary, shown.step, (*front, 0, 0), context.language).result()
    if panel.attention:
        address = trace.address(shown.step)
        title = context.say(f"today.map_{address.stack}_{address.sublayer}")
    else:
        title = shown.title
        panel = replace(panel, values=panel.values[:CORNER, :CORNER], rows=cut(panel.rows), columns=cut(panel.columns))
    shape = (*trace[shown.step].shape[:-2], *panel.values.shape)
    cell = cell_explanation.picked(context, tag, shape, (*front, 1, 0) if opens else None)
    index = (*front, *(cell[-2:] if cell else (0, 0)))
    rows, columns = replace(panel.rows, link=""), replace(panel.columns, link="")
    return replace(panel, title=title, caption="", name=tag, index=index, result=bool(cell), rows=rows, columns=columns)


def unbroken(formula: str) -> str:
    """On a narrow screen it then breaks only after a comma."""
    return re.sub("(?<!,) ", "\u00a0", formula)


def cut(axis: Axis) -> Axis:
    return replace(axis, indices=axis.indices[:CORNER], labels=axis.labels and axis.labels[:CORNER])


def pairings(context: PageContext) -> Iterator[Block]:
    """The query of 猫 and the key of 我, turned in each way."""
    say, run = context.say, RUNS["now"]
    trace, network = context.models.trace(run), context.models.model(run.model).network
    query, key = trace[f"{DECODER}.q"][0, 0, len(SOURCE)], trace[f"{DECODER}.k"][0, 0, 1]
    columns, lines, spread = [], [], 0.0
    for pairing in rotary_math.PAIRINGS:
        turned = rotary_math.at_every_position(network, query, key, pairing, POSITIONS)
        spread = max(spread, rotary_math.spread_along_diagonals(turned["scores"][0, 0]))
        panels, worked = turned_and_scored(context, turned, pairing)
        lines += worked
        heading = blocks.output(say(f"today.{pairing}"), say(f"today.{pairing}_pairs"))
        columns.append(blocks.group(heading, blocks.panels(pairing, panels, HEIGHT)))
    yield blocks.columns(*columns)
    yield blocks.text(say("today.distance_only", spread=spread), "notice")
    yield cell_explanation.working(context, lines)
    yield see_in_walkthrough(context, f"{DECODER}.q_rotated", run)


def turned_and_scored(
    context: PageContext, turned: Trace, pairing: str
) -> tuple[list[Panel], list[cell_explanation.Line]]:
    """The two matrices, and the arithmetic of the cell that is picked in either."""
    say, d_k = context.say, turned["q"].shape[-1]
    queries, keys = (Axis.counting(say(f"today.position_of_{each}"), POSITIONS) for each in ("query", "key"))
    places = [
        rotary_math.feature_order(pairing, d_k).index(feature) for feature in range(d_k)
    ]  # back in their own order
    panels, lines = [], []
    for step, title, across, stored_at in (
        ("q_rotated", "q′", Axis.counting(say("browser.feature"), d_k), places),
        ("scores", "q′ · k′", keys, keys.indices),
    ):
        panel = Panel(title, turned[step][0, 0][:, stored_at], queries, across, role=naming.colour(turned, step))
        panels.append(panel := cell_explanation.pickable(context, f"{pairing}-{step}", panel))
        if panel.result:
            row, column = panel.index
            expression = turned.explain(step, (0, 0, row, stored_at[column])).expression
            lines.append(cell_explanation.Line(f"{title}[{row}, {column}]", expression))
    return panels, lines
