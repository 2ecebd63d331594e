"""What a question is, and what several of them share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from torch import Tensor

from transformer.course.questions import nudges_math
from transformer.course.questions.marking import Choice, Number
from transformer.trace.arithmetic import Index
from transformer.ui.blocks import Block
from transformer.ui.cell_explanation import Line
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated, number
from transformer.ui.naming import distinct
from transformer.ui.protocol import Bar, Bars

MOST_OPTIONS = 6


@dataclass(frozen=True)
class Question:
    """Its words are "questions.NAME", and "questions.NAME_why" once it is answered. `values` fill their blanks."""

    values: Mapping[str, object]
    answer: Number | Choice
    given: Block | None = None
    picture: Block | None = None  # shown with the answer, as is the arithmetic
    arithmetic: Sequence[Line] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """Equal for two questions only if their blanks, their options and their right answers are."""
        answer = self.answer
        wanted = figure(answer.right) if isinstance(answer, Number) else (dict(answer.options), sorted(answer.right))
        return sha256(repr((sorted(self.values.items()), wanted)).encode()).hexdigest()[:12]


Asker = Callable[[PageContext], Question | None]


def figure(value: float) -> str:
    """With enough digits for a calculator to come to the answer."""
    return number(value, 1)


def labels_along(context: PageContext, step: str, axis: str = "token") -> list[str]:
    return [isolated(label) for label in distinct(context.trace.tokens_along(step, axis).labels)]


def few(count: int, *needed: int) -> list[int]:
    """A few of `count` positions, with those that are needed."""
    return sorted(list(dict.fromkeys([*needed, *range(count)]))[:MOST_OPTIONS])


def change(context: PageContext, step: str, cell: Index, watched: str) -> Tensor:
    return context.once_a_run(nudges_math.change, context.model.network, step, cell, watched)


def movers(sizes: Tensor) -> frozenset[int]:
    return frozenset(sizes.nonzero().flatten().tolist())


def which_move(
    context: PageContext,
    labels: Sequence[str],
    sizes: Tensor,
    changed: int,
    rule: Iterable[int],
    **mistakes: frozenset[int],
) -> Question | None:
    """Of the first few. `sizes` are how far each really moved, and `rule` those that the lesson says must move.

    It is not asked where the two differ, as when a softmax is so sharp that a change is rounded away.
    """
    labels, sizes = labels[:MOST_OPTIONS], sizes[:MOST_OPTIONS]
    if movers(sizes) != first_few(labels).intersection(rule):
        return None
    entries = [Bar(label, [size]) for label, size in zip(labels, sizes.tolist(), strict=True)]
    return Question(
        {"changed": labels[changed]},
        Choice(dict(enumerate(labels)), movers(sizes), mistakes, several=True),
        picture=Bars("moved", context.say("questions.moved"), [context.say("questions.largest_change")], entries),
    )


def middle(labels: Sequence[str]) -> int:
    return (min(len(labels), MOST_OPTIONS) - 1) // 2


def first_few(labels: Sequence[str]) -> frozenset[int]:
    return frozenset(range(min(len(labels), MOST_OPTIONS)))
