"""Questions on the norms and the feed-forward layer, then and now."""

import math

import torch
from torch import Tensor

from transformer.labs.attention_by_hand import given_vectors
from transformer.labs.marking import Number
from transformer.labs.norm_by_hand import normalize
from transformer.labs.nudges import nudged
from transformer.model.variants.rms_norm import RMSNorm
from transformer.trace.address import Address, attention_step
from transformer.trace.recorder import Recorder, Tape
from transformer.trace.trace import Trace
from transformer.views import blocks, working
from transformer.views.blocks import Block
from transformer.views.course.questions.question import (
    MOST_OPTIONS,
    Question,
    change,
    first_few,
    labels_along,
    middle,
    movers,
    which_move,
)
from transformer.views.digits import number
from transformer.views.page import first_stack
from transformer.views.visit import Visit

TOKENS, FEATURES = 3, 4
EPS = 1e-5


def corner(visit: Visit) -> tuple[Tensor, list[str], Block]:
    """The first numbers that the first Add gives, rounded for a pencil: [token, feature], their tokens, and a table."""
    step = Address(first_stack(visit), 0, "self_attention", role="residual").name
    x, labels = visit.trace[step][0, :TOKENS, :FEATURES].double().round(decimals=2), labels_along(visit, step)[:TOKENS]
    rows = [[label, *map(number, row)] for label, row in zip(labels, x.tolist(), strict=True)]
    return x, labels, blocks.table([visit.say("browser.feature"), *map(str, range(x.shape[1]))], rows)


def layer_norm(visit: Visit) -> Question:
    x, labels, table = corner(visit)
    trace, row = normalize(x.tolist(), EPS), x[0]
    feature = int((row - row.mean()).abs().argmax())
    expression, centred = trace.explain("layer.normalized", (0, 0, feature)).expression, row[feature] - row.mean()
    mistakes = {
        "n_less_one": (centred / (row.var(correction=1) + EPS).sqrt()).item(),
        "batch_axis": trace["batch.normalized"][0, 0, feature].item(),
        "no_root": (centred / (row.var(correction=0) + EPS)).item(),
    }
    line = working.Line(f"X̂[{labels[0]}, {feature}]", expression)
    return Question(
        {"token": labels[0], "feature": feature, "eps": EPS}, Number(expression.value, mistakes), table, None, [line]
    )


def batch_moves(visit: Visit) -> Question | None:
    x, labels, table = corner(visit)
    if len(labels) < TOKENS:  # two samples always become −1 and 1
        return None
    before, after = (normalize(each.tolist(), EPS) for each in (x, nudged(x, (0, 0))))
    moved = {norm: (after[f"{norm}.output"] - before[f"{norm}.output"])[0, :, :2] for norm in ("batch", "layer")}
    cells = [f"{label} · {feature}" for label in labels for feature in range(2)]
    mistakes = {"layer_axis": movers(moved["layer"].flatten())}
    question = which_move(visit, cells, moved["batch"].abs().flatten(), 0, range(0, len(cells), 2), **mistakes)
    return question and Question({"token": labels[0]}, question.answer, table, question.picture)


def feed_forward_moves(visit: Visit) -> Question | None:
    address = Address(first_stack(visit), 0, "feed_forward", role="hidden")
    widening = visit.trace.step(address.name).operation
    labels, read = labels_along(visit, address.name), visit.trace.name_of(widening.tensors()[0])
    sizes = change(visit, read, (0, middle(labels), 0), address.beside("output").name)
    return which_move(
        visit, labels, sizes.amax(dim=1), middle(labels), [middle(labels)], as_attention=first_few(labels)
    )


def cache_moves(visit: Visit) -> Question | None:
    if not visit.trace.target_ids:
        return None
    labels, layers = labels_along(visit, "decoder.input")[-MOST_OPTIONS:], visit.model.config.decoder_layers
    newest, last = len(visit.trace.target_ids) - 1, len(labels) - 1
    sizes = change(visit, "decoder.input", (0, newest, 0), attention_step("decoder", layers - 1, "k"))
    mistakes = {"no_mask": first_few(labels)} if layers > 1 else {}  # a first layer's keys come before any mask
    return which_move(visit, labels, sizes.amax(dim=(0, 2))[-MOST_OPTIONS:], last, [last], **mistakes)


def cache_size(visit: Visit) -> Question | None:
    if not (layers := visit.model.config.decoder_layers):
        return None
    kept = [visit.trace[attention_step("decoder", layer, role)] for layer in range(layers) for role in "kv"]
    count, (_, heads, tokens, d) = sum(each.numel() for each in kept), kept[0].shape
    mistakes = {"keys_alone": count // 2, "queries_too": count * 3 // 2, "one_layer": count // layers}
    return Question({"layers": layers, "heads": heads, "tokens": tokens, "d": d}, Number(count, mistakes))


@torch.no_grad()
def rms_norm(visit: Visit) -> Question:
    (x, labels, table), tape = corner(visit), Tape()
    record, norm = Recorder(tape), RMSNorm(x.shape[1], EPS).double()
    norm(given_vectors(x, record), torch.ones(1, len(x)), record)
    feature = int(x[0].abs().argmax())
    expression = Trace(tape.steps, norm).explain("normalized", (0, 0, feature)).expression
    mistakes = {
        "mean_subtracted": normalize(x.tolist(), EPS)["layer.normalized"][0, 0, feature].item(),
        "sum_for_mean": expression.value / math.sqrt(x.shape[1]),
    }
    line = working.Line(f"X̂[{labels[0]}, {feature}]", expression)
    return Question(
        {"token": labels[0], "feature": feature, "eps": EPS}, Number(expression.value, mistakes), table, None, [line]
    )
