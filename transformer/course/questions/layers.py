"""Questions on the norms and the feed-forward layer, then and now."""

import math
from itertools import product

import torch
from torch import Tensor

from transformer.analysis.attention import given_vectors
from transformer.analysis.norms import new_norm, normalize, recorded
from transformer.course.questions.marking import Choice, Number
from transformer.course.questions.nudges_math import nudged
from transformer.course.questions.question import (
    MOST_OPTIONS,
    Question,
    change,
    first_few,
    labels_along,
    middle,
    movers,
    which_move,
)
from transformer.model.variants.rms_norm import RMSNorm
from transformer.trace.address import Address, attention_step
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.digits import number
from transformer.ui.page import first_stack

TOKENS, FEATURES = 3, 4
EPS = 1e-5


def corner(context: PageContext) -> tuple[Tensor, list[str], Block]:
    """The first numbers that the first Add gives, rounded for a pencil: [token, feature], their tokens, and a table."""
    step = Address(first_stack(context), 0, "self_attention", role="residual").name
    x, labels = (
        context.trace[step][0, :TOKENS, :FEATURES].double().round(decimals=2),
        labels_along(context, step)[:TOKENS],
    )
    rows = [[label, *map(number, row)] for label, row in zip(labels, x.tolist(), strict=True)]
    return x, labels, blocks.table([context.say("browser.feature"), *map(str, range(x.shape[1]))], rows)


def layer_norm(context: PageContext) -> Question:
    x, labels, table = corner(context)
    trace, row = normalize(x.tolist(), EPS), x[0]
    feature = int((row - row.mean()).abs().argmax())
    expression, centred = trace.explain("layer.normalized", (0, 0, feature)).expression, row[feature] - row.mean()
    mistakes = {
        "n_less_one": (centred / (row.var(correction=1) + EPS).sqrt()).item(),
        "batch_axis": trace["batch.normalized"][0, 0, feature].item(),
        "no_root": (centred / (row.var(correction=0) + EPS)).item(),
    }
    line = cell_explanation.Line(f"X̂[{labels[0]}, {feature}]", expression)
    return Question(
        {"token": labels[0], "feature": feature, "eps": EPS}, Number(expression.value, mistakes), table, None, [line]
    )


def batch_moves(context: PageContext) -> Question | None:
    x, labels, table = corner(context)
    if len(labels) < TOKENS:  # two samples always become −1 and 1
        return None
    before, after = (normalize(each.tolist(), EPS) for each in (x, nudged(x, (0, 0))))
    moved = {norm: (after[f"{norm}.output"] - before[f"{norm}.output"])[0, :, :2] for norm in ("batch", "layer")}
    cells = [f"{label} · {feature}" for label in labels for feature in range(2)]
    mistakes = {"layer_axis": movers(moved["layer"].flatten())}
    question = which_move(context, cells, moved["batch"].abs().flatten(), 0, range(0, len(cells), 2), **mistakes)
    return question and Question({"token": labels[0]}, question.answer, table, question.picture)


def shared_mean(context: PageContext) -> Question:
    """The answer is the cells that the mean's arithmetic reads."""
    x = torch.tensor([[[1, 4], [3, 10]], [[2, 5], [6, 1]]], dtype=torch.float64)
    trace = recorded({"batch": new_norm("batch", 2)}, x, torch.ones(2, 2, dtype=torch.bool))
    mean = trace.explain("batch.mean", (0, 0, 0))
    first, *others = product(range(2), repeat=3)

    def spanning(*axes: int) -> frozenset[int]:
        fixed = [axis for axis in range(3) if axis not in axes]
        return frozenset(at for at, cell in enumerate(others) if all(cell[axis] == first[axis] for axis in fixed))

    mistakes = {
        "layer_axis": spanning(2),
        "one_sentence": spanning(1),
        "one_position": spanning(0),
        "whole_sentence": spanning(1, 2),
    }
    read = frozenset(others.index(each.index) for each in mean.operands if each.index != first)
    rows = [[f"[{s}, {t}, ·]", *map(number, x[s, t].tolist())] for s, t in product(range(2), repeat=2)]
    return Question(
        {},
        Choice({at: str(list(cell)) for at, cell in enumerate(others)}, read, mistakes, several=True),
        blocks.table([context.say("browser.feature"), "0", "1"], rows),
        arithmetic=[cell_explanation.Line("μ", mean.expression)],
    )


def feed_forward_moves(context: PageContext) -> Question | None:
    address = Address(first_stack(context), 0, "feed_forward", role="hidden")
    widening = context.trace.step(address.name).operation
    labels, read = labels_along(context, address.name), context.trace.name_of(widening.tensors()[0])
    sizes = change(context, read, (0, middle(labels), 0), address.beside("output").name)
    return which_move(
        context, labels, sizes.amax(dim=1), middle(labels), [middle(labels)], as_attention=first_few(labels)
    )


def cache_moves(context: PageContext) -> Question | None:
    if not context.trace.target_ids:
        return None
    labels, layers = labels_along(context, "decoder.input")[-MOST_OPTIONS:], context.model.config.decoder_layers
    newest, last = len(context.trace.target_ids) - 1, len(labels) - 1
    sizes = change(context, "decoder.input", (0, newest, 0), attention_step("decoder", layers - 1, "k"))
    mistakes = {"no_mask": first_few(labels)} if layers > 1 else {}  # a first layer's keys come before any mask
    return which_move(context, labels, sizes.amax(dim=(0, 2))[-MOST_OPTIONS:], last, [last], **mistakes)


def cache_size(context: PageContext) -> Question | None:
    if not (layers := context.model.config.decoder_layers):
        return None
    kept = [context.trace[attention_step("decoder", layer, role)] for layer in range(layers) for role in "kv"]
    count, (_, heads, tokens, d) = sum(each.numel() for each in kept), kept[0].shape
    mistakes = {"keys_alone": count // 2, "queries_too": count * 3 // 2, "one_layer": count // layers}
    return Question({"layers": layers, "heads": heads, "tokens": tokens, "d": d}, Number(count, mistakes))


@torch.no_grad()
def rms_norm(context: PageContext) -> Question:
    (x, labels, table), tape = corner(context), Tape()
    record, norm = Recorder(tape), RMSNorm(x.shape[1], EPS).double()
    norm(given_vectors(x, record), torch.ones(1, len(x)), record)
    feature = int(x[0].abs().argmax())
    expression = Trace(tape.steps, norm).explain("normalized", (0, 0, feature)).expression
    mistakes = {
        "mean_subtracted": normalize(x.tolist(), EPS)["layer.normalized"][0, 0, feature].item(),
        "sum_for_mean": expression.value / math.sqrt(x.shape[1]),
    }
    line = cell_explanation.Line(f"X̂[{labels[0]}, {feature}]", expression)
    return Question(
        {"token": labels[0], "feature": feature, "eps": EPS}, Number(expression.value, mistakes), table, None, [line]
    )
