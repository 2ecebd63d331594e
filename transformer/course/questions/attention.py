"""Questions on one head, on several, and on the decoder's masks."""

import math

from torch import Tensor

from transformer.course.following import followed_head
from transformer.course.questions.marking import Choice, Number
from transformer.course.questions.question import (
    Question,
    change,
    few,
    figure,
    first_few,
    labels_along,
    middle,
    which_move,
)
from transformer.course.whole import strongest_link
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import Index
from transformer.ui import blocks, cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.panel import Axis, Panel

LEAST_WEIGHT = 0.05
LEAST_LEAD = 0.01  # of one score over another, for their digits to differ
LARGEST_SCORE = 200  # a calculator overflows at exp(231)


class Spot:
    """A cell of the head that the chapter has followed: at first, its strongest link."""

    def __init__(self, context: PageContext) -> None:
        self.context, self.head = context, followed_head(context)
        self.query, self.key = strongest_link(context.trace, self.head)
        self.labels = labels_along(context, self.step("weights"), "key")

    @property
    def cell(self) -> Index:
        return (0, self.head.head, self.query, self.key)

    @property
    def names(self) -> dict[str, str]:
        return {"query": self.labels[self.query], "key": self.labels[self.key]}

    def step(self, role: str) -> str:
        return attention_step(self.head.kind, self.head.layer, role)

    def matrix(self, role: str) -> Tensor:
        return self.context.trace[self.step(role)][0, self.head.head].double()

    def line(self, role: str) -> cell_explanation.Line:
        return cell_explanation.cell_line(self.context, self.context.run, self.step(role), self.cell)


def scaled(context: PageContext) -> Question | None:
    spot, config = Spot(context), context.model.config
    if spot.step("scaled") not in context.trace:
        return None
    spot.head = spot.head._replace(head=(spot.head.head + 1) % config.heads)  # the next question shows this one's
    score, line = spot.matrix("scores")[spot.query, spot.key].item(), spot.line("scaled")
    if not math.isclose(line.expression.value, score / math.sqrt(config.d_k), rel_tol=1e-3):
        return None
    mistakes = {"d_for_root": score / config.d_k, "whole_width": score / math.sqrt(config.d_model)}
    values = spot.names | {"score": figure(score), "d": config.d_k, "width": config.d_model}
    return Question(values, Number(line.expression.value, mistakes), arithmetic=[line])


def favoured(context: PageContext) -> Question | None:
    spot = Spot(context)
    if len(spot.labels) < 2:
        return None
    spot.query = (spot.query + 1) % len(spot.labels)  # or the question before would give it away
    scores = spot.matrix("masked")
    spot.key = int(scores[spot.query].argmax())
    shown = few(len(spot.labels), spot.query, spot.key)
    labels, scores = [spot.labels[at] for at in shown], scores[shown][:, shown]
    best, second = scores[shown.index(spot.query)].topk(2).values
    if best - second < LEAST_LEAD:
        return None
    queries, keys = (Axis.of(context.say(f"browser.{axis}"), labels) for axis in ("query", "key"))
    panel = Panel("A″" if scores.isneginf().any() else "A′", scores, queries, keys, flags={"masked": scores.isneginf()})
    down_the_column = frozenset([shown[int(scores[:, shown.index(spot.query)].argmax())]])
    return Question(
        spot.names,
        Choice(dict(zip(shown, labels, strict=True)), frozenset([spot.key]), {"wrong_axis": down_the_column}),
        given=blocks.panels("scores", [panel], height=170),
        arithmetic=[spot.line("weights")],
    )


def softmax(context: PageContext) -> Question | None:
    spot = Spot(context)
    scores, weights = spot.matrix("masked"), spot.matrix("weights")
    if scores.amax(dim=1).abs().max() > LARGEST_SCORE:
        return None
    gaps = (weights - scores.softmax(dim=0)).abs() * (weights > LEAST_WEIGHT)
    spot.query, spot.key = divmod(int(gaps.argmax()), len(gaps))  # where the axis matters most
    score, line = scores[spot.query, spot.key].item(), spot.line("weights")
    row, column = scores[spot.query].exp().sum().item(), scores[:, spot.key].exp().sum().item()
    mistakes = {"wrong_axis": math.exp(score) / column, "no_exp": score / row}
    values = spot.names | {"score": figure(score), "row": figure(row), "column": figure(column)}
    return Question(values, Number(line.expression.value, mistakes), arithmetic=[line])


def weight_count(context: PageContext) -> Question:
    weights = context.trace[Spot(context).step("weights")]
    _, heads, tokens, _ = weights.shape
    mistakes = {"one_head": tokens * tokens, "one_row": heads * tokens}
    return Question({"heads": heads, "tokens": tokens}, Number(weights.numel(), mistakes))


def heads_move(context: PageContext) -> Question | None:
    spot = Spot(context)
    if len(spot.labels) < 2:
        return None
    labels = [context.say("browser.head_number", number=head) for head in range(context.model.config.heads)]
    sizes = change(context, spot.step("q"), (0, middle(labels), len(spot.labels) - 1, 0), spot.step("weights"))
    changed = middle(labels)
    return which_move(context, labels, sizes.flatten(1).amax(dim=1), changed, [changed], shared_heads=first_few(labels))


def blended(context: PageContext) -> Question | None:
    spot, config = Spot(context), context.model.config
    sizes = change(context, spot.step("heads"), (0, 0, spot.query, 0), spot.step("output"))[spot.query]
    if not sizes.all():  # rounding has swallowed a change
        return None
    values = spot.names | {"d": config.d_k, "width": config.d_model}
    return Question(values, Number(len(sizes), {"unblended": config.d_k, "one_number": 1}))


def masked_weight(context: PageContext) -> Question | None:
    trace, name = context.trace, attention_step("decoder", 0)
    if len(trace.target_ids) < 2:
        return None
    before = trace.name_of(trace.step(attention_step("decoder", 0, "masked")).operation.tensors()[0])
    labels, scores = labels_along(context, name, "key"), trace[before][0, 0, 0, :2]
    line = cell_explanation.cell_line(context, context.run, name, (0, 0, 0, 1))
    values = {"query": labels[0], "key": labels[1], "own": figure(scores[0].item()), "other": figure(scores[1].item())}
    answer = Number(line.expression.value, {"no_mask": scores.softmax(dim=0)[1].item()})
    return Question(values, answer, arithmetic=[line])


def masked_moves(context: PageContext) -> Question | None:
    if not context.trace.target_ids:
        return None
    labels = labels_along(context, "decoder.input")
    sizes = change(context, "decoder.input", (0, middle(labels), 0), attention_step("decoder", 0, "output"))
    mistakes = {"no_mask": first_few(labels), "mask_backwards": frozenset(range(middle(labels) + 1))}
    return which_move(
        context, labels, sizes.amax(dim=1), middle(labels), range(middle(labels), len(labels)), **mistakes
    )


def cross_keys(context: PageContext) -> Question | None:
    if (name := attention_step("cross", 0)) not in context.trace:
        return None
    _, _, queries, keys = context.trace[name].shape
    values = {"source": len(context.trace.source_ids), "target": len(context.trace.target_ids)}
    return Question(values, Number(keys, {"keys_from_decoder": queries, "cross_masked": 1}))
