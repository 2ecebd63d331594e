"""Beam search, as a tree."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from transformer.analysis import decoding as lab
from transformer.running.decoding import BeamSearch, Branch
from transformer.topics.decoding.choosing import writer
from transformer.trace.arithmetic import total
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.caveats import has_learned
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import NEXT_WORD
from transformer.ui.page import model_output, see_in_walkthrough
from transformer.ui.protocol import Plotly
from transformer.ui.run_params import WIDEST_BEAM

EXAMPLE = "时间到了。"
USUAL_WIDTH = 3
PRUNED_SHOWN = 3  # in each round
ROUNDS_SHOWN = 12
ROUNDING = 1e-4  # scores closer than this are equal
ROUND_WIDTH = 100  # pixels, so that labels do not meet
FAINT = "73"  # as the colour's alpha, since LibreOffice applies a trace's opacity twice
STYLES = {"pruned": (3, "dot", 1, "x"), "kept": (2, "solid", 1.5, "circle"), "best": (0, "solid", 4, "square")}


def beam_that_gains(context: PageContext) -> Iterator[Block]:
    """Where a beam changes nothing in the visitor's sentence, it opens on an example where it does."""
    writer(context)
    if context.model.family == "glass" and not gains(context, context.run.text) and gains(context, EXAMPLE):
        options = {
            "example": context.say("decoding.beam_example", text=EXAMPLE),
            "own": context.say("decoding.beam_own"),
        }
        sentence, tabs = controls.tabs(context.params, "beam_on", context.say("decoding.beam_sentence"), options)
        yield blocks.row(tabs, blocks.text(context.say("decoding.beam_why_example", width=USUAL_WIDTH), "aside"))
        if sentence == "example":
            context = replace(context, run=replace(context.run.free(), text=EXAMPLE))
    yield from beam(context)


def gains(context: PageContext, text: str) -> bool:
    """Whether a trained model's beam of the usual width finds a likelier output than greedy."""
    if not has_learned(context):
        return False
    greedy, best = (context.once(lab.search, context.model, text, width).best for width in (1, USUAL_WIDTH))
    return best.score > greedy.score + ROUNDING


def beam(context: PageContext) -> Iterator[Block]:
    model, say = writer(context), context.say
    width, slider = controls.slider(
        context.params, "beam_width", say("decoding.beam_width"), range(1, WIDEST_BEAM + 1), USUAL_WIDTH
    )
    search = context.once(lab.search, model, context.run.text, width)
    hidden = max(len(search.rounds) - ROUNDS_SHOWN, 0)
    first, rounds = controls.slider(context.params, "first_round", say("decoding.first_round"), range(hidden + 1))
    yield blocks.row(slider, rounds if hidden else None)
    winners = {"greedy": context.once(lab.search, model, context.run.text, 1).best, "beam_best": search.best}
    yield blocks.columns(
        *(
            model_output(
                context, say(f"decoding.{key}"), model.spell(best.tokens), say("decoding.score", score=best.score)
            )
            for key, best in winners.items()
        )
    )
    yield blocks.text(verdict(context, width, search.best, winners["greedy"]), "notice")
    if search.rounds:
        yield beam_tree(context, search, width, first)
    yield blocks.text(say("decoding.beam_text", count=PRUNED_SHOWN), "aside")
    yield see_in_walkthrough(context, NEXT_WORD, replace(context.run.free(), beams=width))
    yield cell_explanation.working(context, score_of_picked(context, search))


def verdict(context: PageContext, width: int, best: Branch, greedy: Branch) -> str:
    parts_at = lab.parting(best.tokens, greedy.tokens)
    if parts_at is None or abs(best.score - greedy.score) < ROUNDING:
        return context.say("decoding.beam_one" if width == 1 else "decoding.beam_same")
    if best.score < greedy.score:
        return context.say("decoding.beam_lost")
    taken, likelier = (
        isolated(context.model.vocabulary.label(each.tokens[parts_at], each.tokens[:parts_at]))
        for each in (best, greedy)
    )
    return context.say("decoding.beam_won", round=parts_at, taken=taken, greedy=likelier)


def beam_tree(context: PageContext, search: BeamSearch, width: int, first: int) -> Block:
    say = context.say
    rounds = [each[: width + PRUNED_SHOWN] for each in search.rounds[first : first + ROUNDS_SHOWN]]
    places = {
        branch.tokens: (first + column, rank) for column, each in enumerate(rounds) for rank, branch in enumerate(each)
    }
    rows = []
    for branch in (branch for each in rounds for branch in each):
        won = search.best.tokens[: len(branch.tokens)] == branch.tokens
        fate = "best" if won else "kept" if branch.kept else "pruned"
        label = context.model.vocabulary.label(branch.tokens[-1], branch.tokens[:-1])
        here = places[branch.tokens]
        rows.append((*here, label, branch.score, fate, places.get(branch.tokens[:-1], here)))

    traces: list[Plotly] = []
    for fate, (colour, dash, thickness, symbol) in STYLES.items():
        own = [row for row in rows if row[4] == fate]
        edges = [point for x, y, *_, parent in own for point in (parent, (x, y), (None, None))]
        traces += [
            {
                "x": [x for x, _ in edges],
                "y": [y for _, y in edges],
                "mode": "lines",
                "line": {"color": figures.COLOURS[colour] + FAINT, "dash": dash, "width": thickness},
                "showlegend": False,
                "hoverinfo": "skip",
            },
            {
                "x": [row[0] for row in own],
                "y": [row[1] for row in own],
                "text": [f"{figures.literal(label)} {score:.2f}" for _, _, label, score, *_ in own],
                "customdata": [{"why": f"branch,{x},{y}"} for x, y, *_ in own],
                "mode": "markers+text",
                "textposition": "top center",
                "marker": {"color": figures.COLOURS[colour], "symbol": symbol, "size": 9},
                "name": say(f"decoding.{fate}"),
                "hoverinfo": "text",
            },
        ]
    plain = {"dtick": 1, "showgrid": False, "zeroline": False}
    look = figures.layout(
        say("decoding.tree"),
        say("decoding.round"),
        say("decoding.rank"),
        340,
        xaxis=plain | {"range": [first - 0.6, first + len(rounds) - 0.4]},
        yaxis=plain | {"range": [max(map(len, rounds)) - 0.6, -0.8]},
    )
    columns = [say(f"decoding.{key}") for key in ("round", "rank", "token", "sum", "fate")]
    table = [(x, y, f"[{x}] {label}", score, say(f"decoding.{fate}")) for x, y, label, score, fate, _ in rows]
    return figures.chart(
        "beam-tree", traces, look, pd.DataFrame(table, columns=columns), ROUND_WIDTH * len(rounds) + 80
    )


def score_of_picked(context: PageContext, search: BeamSearch) -> list[cell_explanation.Line]:
    cell = (
        cell_explanation.picked(context, "branch", (len(search.rounds), WIDEST_BEAM + PRUNED_SHOWN))
        if search.rounds
        else None
    )
    if cell is None:
        return []
    tokens = search.rounds[cell[0]][: cell[1] + 1][-1].tokens
    run = replace(context.run.free(), picks=tokens)
    trace = context.models.trace(run)
    terms = cell_explanation.log_probabilities(trace, trace.transcript.given - 1, tokens)
    return [
        cell_explanation.Line(
            f"{context.say('decoding.sum')}[{isolated(context.model.spell(tokens))}]", total(terms), run
        )
    ]
