"""The worksheet's five exercises: what is given, what is asked, and each answer with its working."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from transformer.analysis.attention import step
from transformer.catalogue import phrase
from transformer.export.worksheet import exercises_math as drawn
from transformer.export.worksheet.exercises_math import OUTPUT_WEIGHTS, TOKENS, WORDS
from transformer.export.worksheet.pencil_math import Pencil, rounded
from transformer.topics.norms.matrices import NAMES, steps_of
from transformer.trace.address import gradient_of
from transformer.trace.arithmetic import Constant, Expression, Formula, Index
from transformer.trace.trace import Trace
from transformer.ui.digits import Writer, number

Say = Callable[..., str]
Labels = Sequence[str]
Locate = Callable[[int, int], Index]  # from a row and a column on the paper to a cell of the tensor

ONE = ("",)  # the labels of an axis with a single entry


class Entry(NamedTuple):
    value: float  # on paper
    exact: float  # in the trace
    working: list[Expression]


@dataclass(frozen=True)
class Grid:
    symbol: str
    rows: Labels
    columns: Labels
    entries: list[list[Entry]]

    @property
    def drift(self) -> float:
        """The furthest that rounding has taken a number from the trace's."""
        return max(abs(each.value - each.exact) for row in self.entries for each in row if math.isfinite(each.exact))

    def lines(self, language: str) -> list[str]:
        writer, lines = Writer(Trace({}), language, whole=True), list[str]()

        def written(expression: Expression) -> str:
            pieces = (each if isinstance(each, str) else each.text for each in writer.write(expression))
            return f"{''.join(pieces)} = {number(rounded(expression.value))}"

        for row, entries in zip(self.rows, self.entries, strict=True):
            for column, (_, _, working) in zip(self.columns, entries, strict=True):
                where = ", ".join(filter(None, (row, column)))
                lines += map(written, working[:-1])
                lines += [f"{self.symbol}{f'[{where}]' * bool(where)} = {written(last)}" for last in working[-1:]]
        return list(dict.fromkeys(lines))


class Question(NamedTuple):
    text: str
    grids: Sequence[Grid] = ()
    answer: str = ""  # in words


@dataclass(frozen=True)
class Exercise:
    name: str
    text: str
    given: list[Grid]
    questions: list[Question]


def counted(count: int) -> Labels:
    return [str(each) for each in range(count)]


def grid(pencil: Pencil, name: str, symbol: str, rows: Labels, columns: Labels, at: Locate | None = None) -> Grid:
    """By default, the tensor's last two axes."""
    tensor = pencil.trace.tensor(name)

    def entry(row: int, column: int) -> Entry:
        cell = at(row, column) if at else (*[0] * tensor.ndim, row, column)[-tensor.ndim :]
        return Entry(pencil.value(name, cell), tensor[cell].item(), pencil.working(name, cell))

    return Grid(
        symbol, rows, columns, [[entry(row, column) for column in range(len(columns))] for row in range(len(rows))]
    )


def reworked(old: Grid, working: Callable[[list[Expression]], list[Expression]]) -> Grid:
    return replace(old, entries=[[each._replace(working=working(each.working)) for each in row] for row in old.entries])


def attention(traces: drawn.Attention, say: Say) -> Exercise:
    cut, features = partial(grid, Pencil(traces.plain)), counted(2)
    weights = [cut(f"w_{role}.weight", f"W_{role.upper()}", features, features, lambda *at: at[::-1]) for role in "qkv"]
    return Exercise(
        "attention",
        say("attention_text"),
        [cut(step("input"), "X", TOKENS, features), *weights],
        [
            Question(say("project"), [cut(step(role), role.upper(), TOKENS, features) for role in "qkv"]),
            Question(
                say("score"), [cut(step("scores"), "A", TOKENS, TOKENS), cut(step("scaled"), "A′", TOKENS, TOKENS)]
            ),
            Question(say("softmax"), [cut(step("weights"), "Â", TOKENS, TOKENS)]),
            Question(say("blend"), [cut(step("heads"), "O", TOKENS, features)]),
        ],
    )


def masks(traces: drawn.Attention, say: Say) -> Exercise:
    causal, padded = partial(grid, Pencil(traces.causal)), partial(grid, Pencil(traces.padded))
    masked = reworked(causal(step("masked"), "A″", TOKENS, TOKENS), lambda _: [])
    (unmoved,) = traces.unmoved
    return Exercise(
        "masks",
        say("masks_text"),
        [],
        [
            Question(say("hide"), [masked, causal(step("weights"), "Â", TOKENS, TOKENS)]),
            Question(
                say("blend_again"), [causal(step("heads"), "O", TOKENS, counted(2))], say("unmoved", token=unmoved)
            ),
            Question(say("pad"), [padded(step("weights"), "Â", TOKENS[:1], TOKENS)]),
        ],
    )


def positions(exercise: drawn.Positions, say: Say) -> Exercise:
    trace, asked = exercise
    cut, features = partial(grid, Pencil(trace)), counted(trace["input"].shape[-1])
    code, added = (
        cut(name, symbol, list(map(str, asked)), features, lambda row, column: (0, asked[row], column))
        for name, symbol in (("positions", "T"), ("input", "X′"))
    )
    return Exercise(
        "positions",
        say("positions_text", first=asked[0], second=asked[1]),
        [cut("embedding", "x", ONE, features)],
        [Question(say("code"), [code]), Question(say("add_code"), [added], say("why_code"))],
    )


def norms(trace: Trace, say: Say) -> Exercise:
    cut, (samples, features) = partial(grid, Pencil(trace)), map(counted, trace["input"].shape[1:])
    questions = []
    for norm in reversed(NAMES):
        mean, variance, normalized, _ = steps_of(norm)
        axes = (ONE, features) if norm == "batch" else (samples, ONE)
        statistics = [cut(mean, "μ", *axes), cut(variance, "σ²", *axes)]
        questions.append(Question(say(f"{norm}_norm"), [*statistics, cut(normalized, "Y", samples, features)]))
    return Exercise(
        "norms",
        say("norms_text", eps=drawn.EPSILON),
        [cut("input", "X", samples, features)],
        [*questions, Question(say("which_move"), answer=say("these_move"))],
    )


def descent(exercise: drawn.Descent, say: Say) -> Exercise:
    before, after, word, rate = exercise
    pencil, features = Pencil(before), counted(2)
    cut, gradient = partial(grid, pencil), gradient_of(OUTPUT_WEIGHTS)

    def moved(*cell: int) -> Entry:
        descended = Constant(pencil.value(OUTPUT_WEIGHTS, cell)) - Constant(rate) * pencil.value(gradient, cell)
        return Entry(rounded(descended.value), after[OUTPUT_WEIGHTS][cell].item(), [descended])

    def without_last_factor(working: list[Expression]) -> list[Expression]:
        """It is 1 / (the number of tokens), and there is one token."""
        return [product.arguments[0] for product in working if isinstance(product, Formula)]

    def scores(pencil: Pencil, mark: str) -> list[Grid]:
        return [
            grid(pencil, "logits", f"L{mark}", ONE, WORDS),
            grid(pencil, "probabilities", f"P{mark}", ONE, WORDS),
            grid(pencil, "token_loss", f"ℓ{mark}", ONE, ONE),
        ]

    new = [[moved(row, column) for column in range(len(features))] for row in range(len(WORDS))]
    on_paper: dict[tuple[str, Index], float] = {
        (OUTPUT_WEIGHTS, (row, at)): each.value for row, line in enumerate(new) for at, each in enumerate(line)
    }
    at_logits = reworked(cut(gradient_of("logits"), "∇L", ONE, WORDS), without_last_factor)
    return Exercise(
        "descent",
        say("descent_text", word=WORDS[word]),
        [cut("input", "x", ONE, features), cut(OUTPUT_WEIGHTS, "W", WORDS, features)],
        [
            Question(say("forward", word=WORDS[word]), scores(pencil, "")),
            Question(say("backward"), [at_logits, cut(gradient, "∇W", WORDS, features)]),
            Question(say("descend", rate=rate), [Grid("W′", WORDS, features, new)]),
            Question(say("forward_again"), scores(Pencil(after, on_paper), "′")),
        ],
    )


def exercises(seed: int, language: str) -> list[Exercise]:
    def say(key: str, **values: object) -> str:
        return phrase(f"worksheet.{key}", language, **values)

    numbers = drawn.draw(seed)
    return [
        attention(numbers.attention, say),
        masks(numbers.attention, say),
        positions(numbers.positions, say),
        norms(numbers.norms, say),
        descent(numbers.descent, say),
    ]
