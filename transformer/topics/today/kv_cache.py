"""The key-value cache, token by token: what is reused, what that saves, and what it costs."""

from collections.abc import Iterator

import pandas as pd

from transformer.topics.today.kv_cache_math import KEYS, VALUES, Pass, Turn, Writing, both_ways
from transformer.trace.address import Address
from transformer.trace.arithmetic import Constant, total
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated, number
from transformer.ui.naming import distinct
from transformer.ui.page import see_in_walkthrough
from transformer.ui.panel import Axis, Panel
from transformer.ui.protocol import Plotly

FEATURES_SHOWN = 8  # few enough for digits, which can be seen to stay the same from token to token
OPENING_TURN = 3
WAYS = ("uncached", "cached")


def kv_cache(context: PageContext) -> Iterator[Block]:
    say, trace = context.say, context.trace
    if not trace.target_ids or "logits" not in trace:
        yield blocks.text(say("today.nothing_to_cache", model=context.run.model), "notice")
        return
    given, labels = trace.transcript.given, distinct(trace.target_tokens)
    writing = context.once(both_ways, context.model, tuple(trace.source_ids), tuple(trace.target_ids), given)
    newest = [labels[each.length - 1] for each in writing.turns]
    chosen, picker = controls.token_picker(context.params, "newest", say("today.newest"), newest, OPENING_TURN)
    turn = writing.turns[chosen]

    lines = []
    panels = [panel for address in (KEYS, VALUES) for panel in rows_of(context, writing, turn, address, labels)]
    for panel in panels:
        if panel.result:
            lines.append(cell_explanation.cell_line(context, context.run, panel.name, panel.index))
    if cell := cell_explanation.picked(context, "cost", (len(writing.turns), len(WAYS))):
        lines.append(multiplications(context, getattr(writing.turns[cell[0]], WAYS[cell[1]]), newest[cell[0]]))

    yield blocks.text(say("today.cache_text"))
    yield picker
    yield blocks.columns(
        blocks.panels("cached-rows", panels, 235),
        blocks.group(
            blocks.text(say("today.reuses" if turn.reused else "today.fills", token=isolated(newest[chosen]))),
            comparison(context, turn),
            blocks.text(how_equal(context, turn), "notice"),
        ),
        widths=(6, 5),
    )
    yield blocks.columns(cost_chart(context, writing), blocks.group(*in_all(context, writing)), widths=(6, 5))
    yield cell_explanation.working(context, lines)


def rows_of(context: PageContext, writing: Writing, turn: Turn, address: Address, labels: list[str]) -> Iterator[Panel]:
    """The rows that the cache already had, and under them the new ones."""
    say, values = context.say, writing.rows[address]
    shown = values[:, :FEATURES_SHOWN]
    features = Axis(say("browser.feature"), list(range(shown.shape[1])), values.shape[1], dimension=3)
    cell = cell_explanation.picked(context, address.name, (1, 1, *shown.shape))
    for kind, rows in (("reused", range(turn.reused)), ("new", range(turn.reused, turn.length))):
        if rows:
            yield Panel(
                say(f"today.rows_{kind}", matrix=address.role.upper()),
                shown[rows],
                Axis(say("browser.token") * (len(rows) > 1), list(rows), len(rows), labels[rows.start : rows.stop], 2),
                features,
                role=address.role,
                name=address.name,
                index=cell or (0, 0, 0, 0),
                result=cell is not None and cell[2] in rows,
                below=rows.start > 0,
                limit=shown.abs().max().item() or None,
            )


def comparison(context: PageContext, turn: Turn) -> Block:
    say, passes = context.say, (turn.uncached, turn.cached)
    kept = say("today.kept", count=turn.numbers_kept, size=turn.bytes_kept / 1000)
    return blocks.table(
        [say("today.this_pass"), *(say(f"today.{way}") for way in WAYS)],
        [
            [say("today.tokens_computed"), turn.length, turn.length - turn.reused],
            [say("today.multiplications"), *(f"{each.multiplications:,}" for each in passes)],
            [say("today.numbers_kept"), 0, kept],
            [say("today.largest_logit"), *(number(each.largest_logit, 3) for each in passes)],
        ],
    )


def how_equal(context: PageContext, turn: Turn) -> str:
    key = "today.logits_close" if turn.logit_difference else "today.logits_same"
    return context.say(key, count=context.model.config.vocab_size, difference=turn.logit_difference)


def cost_chart(context: PageContext, writing: Writing) -> Block:
    say = context.say
    numbers = pd.DataFrame(
        [[turn.uncached.multiplications, turn.cached.multiplications] for turn in writing.turns],
        pd.Index([turn.length for turn in writing.turns], name=say("today.tokens_so_far")),
        [say(f"today.{way}") for way in WAYS],
    )
    axes: Plotly = {"xaxis": {"dtick": 1}, "yaxis": {"rangemode": "tozero"}}
    return figures.curves(
        "cache-cost", say("today.cost"), numbers, say("today.multiplications"), (1, 0), tag="cost", height=270, **axes
    )


def in_all(context: PageContext, writing: Writing) -> Iterator[Block]:
    say, trace, turns = context.say, context.trace, writing.turns
    uncached, cached = (sum(getattr(turn, way).multiplications for turn in turns) for way in WAYS)
    yield blocks.text(say("today.in_all", uncached=uncached, cached=cached, ratio=uncached / cached))
    if turns[-1].length < len(trace.target_ids):
        yield blocks.text(say("today.first_passes", count=len(turns)), "aside")
    yield blocks.text(say("today.what_is_counted"), "aside")
    if trace.source_ids:
        yield blocks.text(say("today.source_is_cached"), "aside")
    yield see_in_walkthrough(context, KEYS.name)


def multiplications(context: PageContext, counted: Pass, token: str) -> cell_explanation.Line:
    """For each shape of product: how many there were × rows × inner width × columns."""
    terms = [Constant(times) * rows * inner * columns for (rows, inner, columns), times in counted.products.items()]
    return cell_explanation.Line(f"{context.say('today.multiplications')}[{isolated(token)}]", total(terms))
