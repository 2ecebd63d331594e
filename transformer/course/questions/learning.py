"""Questions on what the vectors mean, and on how they were learned."""

import math

from transformer.analysis import neighbours
from transformer.analysis.teaching import steepest
from transformer.course.questions.marking import Choice, Number
from transformer.course.questions.question import Question, figure
from transformer.topics.walkthrough.backward.matrix_slices import scored
from transformer.trace.address import attention_step, gradient_of
from transformer.trace.arithmetic import Constant
from transformer.trace.operations import Linear
from transformer.ui import cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated, number
from transformer.ui.gradient_step import scored_run
from transformer.ui.page import first_stack
from transformer.ui.protocol import Bar, Bars

RATE = 0.1
PROBABILITIES = (1e-30, 0.9999)  # beyond these, float32 has too few digits of p or of 1 − p


def a_word(context: PageContext) -> int:
    """The id of the sentence's last word."""
    tokens = context.trace.tokens_along(f"{first_stack(context)}.tokens", "token")
    words = [at for at, label in enumerate(tokens.labels) if not tokens.control[at] and label[-1:].isalnum()]
    return tokens.ids[(words or [0])[-1]]


def nearest(context: PageContext) -> Question:
    """Its nearest neighbour, among tokens from a quarter, a half and three quarters of the way down the list."""
    own, label = a_word(context), context.model.vocabulary.label
    ranked = neighbours.nearest_tokens(context.trace, own, context.model.config.vocab_size)
    cosines = dict(sorted(ranked[len(ranked) * quarter // 4] for quarter in range(4)))
    options = {token: isolated(label(token)) for token in cosines}
    entries = [Bar(options[token], [cosine]) for token, cosine in cosines.items()]
    return Question(
        {"token": isolated(label(own))},
        Choice(options, frozenset([ranked[0][0]])),
        picture=Bars("cosines", context.say("glossary.cosine"), [context.say("learning.cosine")], entries, limit=1),
    )


def cosine(context: PageContext) -> Question:
    trace, own, label = context.trace, a_word(context), context.model.vocabulary.label
    other = neighbours.nearest_tokens(trace, own, 2)[-1][0]  # the nearest would answer the other question
    first, second = trace.tensor(neighbours.TABLE)[[own, other]].detach()
    dot, lengths = (first @ second).item(), [first.norm().item(), second.norm().item()]
    names = {"first": isolated(label(own)), "second": isolated(label(other))}
    line = cell_explanation.Line(
        "cos[{first}, {second}]".format(**names), neighbours.cosine_of_tokens(trace, own, other), context.run
    )
    return Question(
        names | {"dot": figure(dot), "first_length": figure(lengths[0]), "second_length": figure(lengths[1])},
        Number(line.expression.value, {"no_lengths": dot, "lengths_added": dot / sum(lengths)}),
        arithmetic=[line],
    )


class Hardest:
    """The right token to which the model gave the least probability."""

    def __init__(self, context: PageContext) -> None:
        self.run = scored_run(context)
        self.trace = trace = context.models.trace(self.run)
        self.answer = int(trace["token_loss"][0].nan_to_num().argmax())
        self.cell = (0, scored(trace).positions[self.answer], scored(trace).tokens[self.answer])
        self.p = trace["probabilities"][self.cell].item()
        self.can_be_asked = PROBABILITIES[0] < self.p < PROBABILITIES[1]
        digits = max(1, -math.floor(math.log10(max(1 - self.p, 1e-9))))  # enough for 1 − p
        self.values = {"token": isolated(trace.transcript.answers.labels[self.answer]), "p": number(self.p, digits)}


def loss(context: PageContext) -> Question | None:
    hardest = Hardest(context)
    if not hardest.can_be_asked:
        return None
    line = cell_explanation.cell_line(context, hardest.run, "token_loss", (0, hardest.answer))
    value = line.expression.value
    line = line._replace(subject=f"ℓ[{hardest.values['token']}]", run=None)
    return Question(
        hardest.values, Number(value, {"sign": -value, "base_ten": value / math.log(10)}), arithmetic=[line]
    )


def logit_gradient(context: PageContext) -> Question | None:
    hardest = Hardest(context)
    if not hardest.can_be_asked:
        return None
    expression = hardest.trace.explain(gradient_of("logits"), hardest.cell).expression
    count = hardest.trace["token_loss"].numel()
    mistakes = {"sign": -expression.value, "no_mean": expression.value * count, "wrong_token": hardest.p / count}
    line = cell_explanation.Line(f"∇L[{hardest.values['token']}]", expression)
    return Question(hardest.values | {"count": count}, Number(expression.value, mistakes), arithmetic=[line])


def descent(context: PageContext) -> Question:
    trace = Hardest(context).trace
    values = trace.step(attention_step(first_stack(context), 0, "v")).operation
    assert isinstance(values, Linear)
    gradient = trace[gradient_of(trace.name_of(values.layer.weight))]
    slope = gradient[steepest(gradient)].item()
    step = -(Constant(RATE) * slope)
    answer = Number(step.value, {"uphill": -step.value, "no_rate": -slope})
    return Question(
        {"gradient": figure(slope), "rate": RATE}, answer, arithmetic=[cell_explanation.Line("w′ − w", step)]
    )
