"""The sentence's tokens among their neighbours in the embedding table."""

from collections.abc import Iterator

import pandas as pd

from transformer.analysis import neighbours as lab
from transformer.running.answers import word_alone
from transformer.text.vocabulary import Tokens, Vocabulary
from transformer.trace.arithmetic import Constant, products, total
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation, controls, figures
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.nearest import nearest_bars
from transformer.ui.page import first_stack, see_in_walkthrough

MOST_WORDS = 12
POINTS = 44
SIZE = (640, 350)  # of the plot, at the least, in pixels
CORNERS = {"top center": (0, -13), "bottom center": (0, 13), "middle right": (1, 0), "middle left": (-1, 0)}


def words_of(tokens: Tokens) -> list[int]:
    found = [
        token
        for token, label, control in zip(tokens.ids, tokens.labels, tokens.control, strict=True)
        if not control and any(map(str.isalnum, label))
    ]
    return found or tokens.ids[:1]


def looked_up(vocabulary: Vocabulary, word: str) -> Tokens:
    """As inside a sentence, after a space, unless it makes fewer tokens without one."""
    word = vocabulary.in_known_case(word)
    alone, spaced = word_alone(vocabulary, word), vocabulary.encode(f" {word}", framed=False)
    return spaced if word[0].isascii() and word[0].isalnum() and len(spaced) <= len(alone) else alone


def around(trace: Trace, own: tuple[int, ...]) -> tuple[list[int], lab.Flattened]:
    near = [other for token in own for other, _ in lab.nearest_tokens(trace, token, min(POINTS // len(own) - 1, 8))]
    tokens = list(dict.fromkeys([*own, *near]))
    return tokens, lab.flattened(trace.tensor(lab.TABLE)[tokens])


def word_map(context: PageContext) -> Iterator[Block | None]:
    say, transcript, vocabulary = context.say, context.trace.transcript, context.model.vocabulary
    box = controls.textbox(
        context.params,
        "look_up",
        say("meaning.look_up"),
        placeholder=say("meaning.look_up_hint"),
        clears=["token", "why"],
    )
    yield blocks.row(box.block, key="inline")
    asked = looked_up(vocabulary, box.value.strip()) if box.value.strip() else Tokens()
    if len(asked) > 1 or vocabulary.unknown in asked.ids:
        yield blocks.text(say("meaning.several_tokens", tokens=" | ".join(asked.labels[:MOST_WORDS])), "notice")
    first = words_of(transcript.source or transcript.target[: transcript.given])
    written = words_of(transcript.target) if transcript.source else []
    own = tuple(dict.fromkeys([*asked.ids, *first[: MOST_WORDS // 2], *written, *first]))[:MOST_WORDS]
    tokens, flat = context.once_a_run(around, own)
    token = context.params.number("token", 0, context.model.config.vocab_size - 1, (asked.ids or first[-1:])[0])

    lines: list[cell_explanation.Line] = []
    labels = [vocabulary.label(each, own[:1]) for each in tokens]
    if (cell := cell_explanation.picked(context, "point", [len(tokens)])) is not None:
        for axis, direction in zip("xy", flat.directions.tolist(), strict=True):
            terms = products(map(Constant, flat.centred[cell[0]].tolist()), map(Constant, direction))
            lines.append(cell_explanation.Line(f"{axis}[{isolated(labels[cell[0]])}]", total(terms)))
    beside = blocks.group(
        nearest_bars(context, context.run, token, 8, lines),
        blocks.text(say("meaning.map_text" if has_learned(context) else "meaning.untrained")),
        blocks.text(say("meaning.map_aside", width=context.model.config.d_model, kept=flat.kept), "aside"),
        see_in_walkthrough(context, f"{first_stack(context)}.embedding"),
    )
    yield blocks.columns(scatter(context, tokens, labels, len(own), token, flat), beside, widths=(2, 1))
    yield cell_explanation.working(context, lines)


def has_learned(context: PageContext) -> bool:
    """Snapshot 0 holds the weights from before training."""
    return context.model.trained and context.run.snapshot != 0


def scatter(
    context: PageContext, tokens: list[int], labels: list[str], own: int, picked: int, flat: lab.Flattened
) -> Block:
    points = pd.DataFrame(flat.points.tolist(), columns=["x", "y"]).assign(token=labels)
    corners = label_corners(points)
    series = [
        {
            "name": context.say(f"meaning.{name}"),
            "x": points.x[rows].tolist(),
            "y": points.y[rows].tolist(),
            "mode": "markers+text",
            "text": [figures.literal(labels[at]) if corners[at] else "" for at in rows],
            "textposition": [corners[at] or "top center" for at in rows],
            "textfont": {"size": 15, "color": figures.COLOURS[1]} if name == "your_tokens" else {"size": 13},
            "hovertext": [figures.literal(labels[at]) for at in rows],
            "hoverinfo": "text",
            "cliponaxis": False,
            "marker": {
                "color": figures.COLOURS[colour],
                "symbol": symbol,
                "size": [14 if tokens[at] == picked else 7 for at in rows],
            },
            "customdata": [blocks.as_values({"token": tokens[at], "why": f"point,{at}"}) for at in rows],
        }
        for name, rows, colour, symbol in (
            ("their_neighbours", list(range(own, len(tokens))), 0, "circle"),
            ("your_tokens", list(range(own)), 1, "square"),
        )
    ]
    title = context.say("meaning.map_title", kept=flat.kept)
    look = figures.layout(title, "x", "y", SIZE[1] + 120, xaxis={"zeroline": False}, yaxis={"zeroline": False})
    return figures.chart("word-map", series, look, points[["token", "x", "y"]], SIZE[0] + 60)


def label_corners(points: pd.DataFrame) -> list[str]:
    """On which side of each point its label is clear of the earlier ones. "" if on none: a hover then shows it."""
    spans = [max(each.max() - each.min(), 1e-9) for each in (points.x, points.y)]
    taken: list[tuple[float, float, float]] = []
    corners = []
    for x, y, label in zip(points.x * SIZE[0] / spans[0], -points.y * SIZE[1] / spans[1], points.token, strict=True):
        half = sum(7 if character > "\u2e7f" else 4 for character in label) + 2
        boxes = {name: (x + across * (half + 5), y + down, half) for name, (across, down) in CORNERS.items()}
        free = [
            name
            for name, (left, top, _) in boxes.items()
            if all(abs(left - other) > half + width or abs(top - height) > 16 for other, height, width in taken)
        ]
        corners.append(free[0] if free else "")
        taken += [boxes[name] for name in free[:1]]
    return corners
