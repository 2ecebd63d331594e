"""Questions on what the vectors mean, and on how they were learned."""

import math

from transformer.labs import neighbours
from transformer.labs.marking import Choice, Number
from transformer.labs.teaching import steepest
from transformer.trace.address import attention_step, gradient_of
from transformer.trace.arithmetic import Constant
from transformer.trace.operations import Linear
from transformer.views import blocks, working
from transformer.views.backward.sheet import scored
from transformer.views.course.questions.question import Question, figure
from transformer.views.digits import isolated, number
from transformer.views.page import first_stack
from transformer.views.sections.backward import scored_run
from transformer.views.visit import Visit

RATE = 0.1
PROBABILITIES = (1e-30, 0.9999)  # beyond these, float32 has too few digits of p or of 1 − p


def a_word(visit: Visit) -> int:
    """The id of the sentence's last word."""
    tokens = visit.trace.tokens_along(f"{first_stack(visit)}.tokens", "token")
    words = [at for at, label in enumerate(tokens.labels) if not tokens.control[at] and label[-1:].isalnum()]
    return tokens.ids[(words or [0])[-1]]


def nearest(visit: Visit) -> Question:
    """Its nearest neighbour, among tokens from a quarter, a half and three quarters of the way down the list."""
    own, label = a_word(visit), visit.model.vocabulary.label
    ranked = neighbours.nearest_tokens(visit.trace, own, visit.model.config.vocab_size)
    cosines = dict(sorted(ranked[len(ranked) * quarter // 4] for quarter in range(4)))
    options = {token: isolated(label(token)) for token in cosines}
    entries = [{"label": options[token], "values": [cosine]} for token, cosine in cosines.items()]
    return Question(
        {"token": isolated(label(own))},
        Choice(options, frozenset([ranked[0][0]])),
        picture=blocks.bars("cosines", visit.say("glossary.cosine"), [visit.say("learning.cosine")], entries, limit=1),
    )


def cosine(visit: Visit) -> Question:
    trace, own, label = visit.trace, a_word(visit), visit.model.vocabulary.label
    other = neighbours.nearest_tokens(trace, own, 2)[-1][0]  # the nearest would answer the other question
    first, second = trace.tensor(neighbours.TABLE)[[own, other]].detach()
    dot, lengths = (first @ second).item(), [first.norm().item(), second.norm().item()]
    names = {"first": isolated(label(own)), "second": isolated(label(other))}
    line = working.Line(
        "cos[{first}, {second}]".format(**names), neighbours.cosine_of_tokens(trace, own, other), visit.run
    )
    return Question(
        names | {"dot": figure(dot), "first_length": figure(lengths[0]), "second_length": figure(lengths[1])},
        Number(line.expression.value, {"no_lengths": dot, "lengths_added": dot / sum(lengths)}),
        arithmetic=[line],
    )


class Hardest:
    """The right token to which the model gave the least probability."""

    def __init__(self, visit: Visit) -> None:
        self.run = scored_run(visit)
        self.trace = trace = visit.library.trace(self.run)
        self.answer = int(trace["token_loss"][0].nan_to_num().argmax())
        self.cell = (0, scored(trace).positions[self.answer], scored(trace).tokens[self.answer])
        self.p = trace["probabilities"][self.cell].item()
        self.can_be_asked = PROBABILITIES[0] < self.p < PROBABILITIES[1]
        digits = max(1, -math.floor(math.log10(max(1 - self.p, 1e-9))))  # enough for 1 − p
        self.values = {"token": isolated(trace.transcript.answers.labels[self.answer]), "p": number(self.p, digits)}


def loss(visit: Visit) -> Question | None:
    hardest = Hardest(visit)
    if not hardest.can_be_asked:
        return None
    line = working.cell_line(visit, hardest.run, "token_loss", (0, hardest.answer))
    value = line.expression.value
    line = line._replace(subject=f"ℓ[{hardest.values['token']}]", run=None)
    return Question(
        hardest.values, Number(value, {"sign": -value, "base_ten": value / math.log(10)}), arithmetic=[line]
    )


def logit_gradient(visit: Visit) -> Question | None:
    hardest = Hardest(visit)
    if not hardest.can_be_asked:
        return None
    expression = hardest.trace.explain(gradient_of("logits"), hardest.cell).expression
    count = hardest.trace["token_loss"].numel()
    mistakes = {"sign": -expression.value, "no_mean": expression.value * count, "wrong_token": hardest.p / count}
    line = working.Line(f"∇L[{hardest.values['token']}]", expression)
    return Question(hardest.values | {"count": count}, Number(expression.value, mistakes), arithmetic=[line])


def descent(visit: Visit) -> Question:
    trace = Hardest(visit).trace
    values = trace.step(attention_step(first_stack(visit), 0, "v")).operation
    assert isinstance(values, Linear)
    gradient = trace[gradient_of(trace.name_of(values.layer.weight))]
    slope = gradient[steepest(gradient)].item()
    step = -(Constant(RATE) * slope)
    answer = Number(step.value, {"uphill": -step.value, "no_rate": -slope})
    return Question({"gradient": figure(slope), "rate": RATE}, answer, arithmetic=[working.Line("w′ − w", step)])
