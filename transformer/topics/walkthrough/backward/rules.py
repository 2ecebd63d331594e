"""What each kind of operation hands back to an operand, as a formula and its matrices."""

from dataclasses import replace

import torch
from torch import Tensor

from transformer.topics.walkthrough.backward.matrix_slices import BackwardSlices, scored
from transformer.trace import operations as op
from transformer.trace.gradients import Gradient, GradientTerm
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.operations import View
from transformer.ui.panel import Panel

# By the reader's kind and the operand that it read: a lesson, and a formula in which {0} is the gradient at the reader.
# The other operands of the reader that it names follow, as {1} and {2}.
CELL_BY_CELL: dict[tuple[str, str], tuple[str, str, tuple[str, ...]]] = {
    ("average", "x"): ("average", "{0} / n", ()),
    ("token_loss", "probabilities"): ("surprise", "−{0} y / {1}", ("probabilities",)),
    ("token_loss", "logits"): ("fork", "{0} (P − y)", ()),
    ("softmax", "x"): ("softmax", "{1} ⊙ ({0} − Σ {1} ⊙ {0})", ("result",)),
    ("linear", "bias"): ("bias", "Σ {0}", ()),
    **{("add", each): ("add", "{0}", ()) for each in "xyz"},
    ("copy", "x"): ("copy", "{0}", ()),
    ("concat", "heads"): ("concat", "{0}[h]", ()),
    ("multiply", "x"): ("multiply", "{0} ⊙ {1}", ("y",)),
    ("multiply", "y"): ("multiply", "{0} ⊙ {1}", ("x",)),
    ("activation", "x"): ("activation", "{0} ⊙ f′({1})", ("x",)),
    ("scale", "x"): ("scale", "{0} / √d", ()),
    ("mask", "x"): ("mask", "{0} ⊙ M", ()),
    ("rotate", "x"): ("rotate", "{0} cos θ ± {0}_pair sin θ", ()),
    ("lookup", "table"): ("table", "Σ_id {0}", ()),
    ("relative_bias", "table"): ("table", "Σ_bucket {0}", ()),
    ("rescale", "x"): ("rescale", "{0} ⊙ {1}", ("gamma",)),
    ("rescale", "gamma"): ("gamma", "Σ {0} ⊙ {1}", ("x",)),
    ("rescale", "beta"): ("bias", "Σ {0}", ()),
    ("normalize", "x"): ("norm_input", "{0} / √({1} + ε)", ("variance",)),
    ("normalize", "mean"): ("statistic", "−Σ {0} / √({1} + ε)", ("variance",)),
    ("normalize", "variance"): ("statistic", "−Σ {0} ⊙ {1} / (2({2} + ε))", ("result", "variance")),
    ("mean", "x"): ("norm_input", "{0} / n", ()),
    ("mean_square", "x"): ("norm_input", "2 {0} X / n", ()),
    ("variance", "x"): ("norm_input", "2 {0} (X − μ) / n", ()),
    ("variance", "mean"): ("statistic", "−2 {0} Σ(X − μ) / n", ()),
}
PRODUCTS = {
    ("linear", "x"): "linear",
    ("linear", "weight"): "weight",
    ("dot", "q"): "q",
    ("dot", "k"): "k",
    ("weighted_sum", "weights"): "weights",
    ("weighted_sum", "v"): "v",
}


def gradient_step(trace: Trace, name: str) -> Gradient:
    operation = trace.step(name).operation
    assert isinstance(operation, Gradient)
    return operation


def operands_of(reading: GradientTerm) -> dict[str, Tensor]:
    step, operation = reading
    found = vars(operation) | {"result": step.value}
    if isinstance(operation, op.Linear):
        found |= {"weight": operation.layer.weight, "bias": operation.layer.bias}
    return {role: each for role, each in found.items() if isinstance(each, Tensor)}


def rule_of(reading: GradientTerm, of: Tensor) -> tuple[str, str]:
    return reading.operation.kind, next(role for role, each in operands_of(reading).items() if each is of)


def lesson_of(trace: Trace, name: str) -> str:
    """The key, in the catalogue of the backward pass, of the text that is true of this gradient."""
    gradient, forward = gradient_step(trace, name), trace.address(name).forward
    rules = [rule_of(each, gradient.of) for each in gradient.readings]
    gradient_steps = [PRODUCTS.get(rule) or CELL_BY_CELL[rule][0] for rule in rules]
    if rules == [("normalize", "x")]:
        return "fixed_norm"
    if len(set(gradient_steps)) == 1 and (len(gradient_steps) == 1 or gradient_steps[0] in ("norm_input", "statistic")):
        return "logits" if forward.name == "logits" else gradient_steps[0]
    if not gradient_steps:
        return "start"
    if gradient.is_parameter:
        return (
            "embedding"
            if set(gradient_steps) == {"table", "weight"} or forward.role == "embedding.weight"
            else "shared"
        )
    if any(step.address.role == "residual" for step, _ in gradient.readings):
        return "residual"
    return "memory" if forward.name == "encoder.output" else "fork"


def share(reading: GradientTerm, of: Tensor, slices: BackwardSlices) -> View:
    """What comes back from one reader."""
    rule, operands = rule_of(reading, of), operands_of(reading)
    arrived = slices.gradient(reading.step.value)
    if reading.step.name == "probabilities" and not scored(slices.trace).lost:
        return _at_logits(reading.step.value, slices)
    if isinstance(reading.operation, op.Linear) and rule in PRODUCTS:
        return _through_linear(reading, rule[1], slices)
    if rule in PRODUCTS:
        return _through_attention(PRODUCTS[rule], arrived, operands, slices)
    _, formula, named = CELL_BY_CELL[rule]
    if isinstance(reading.operation, op.Lookup) and reading.operation.scaled:
        formula = f"√d_model {formula}"
    panels: list[Panel | str] = [slices.own(arrived, _unlinked(reading, of, slices))]
    for role in named:
        tensor = operands[role]
        panels += ["", slices.operand(tensor, "f", symbol="γ") if role == "gamma" else slices.own(tensor)]
    return View(formula, panels, sign="=" if formula == "{0}" and arrived.shape == of.shape else "→")


def _unlinked(reading: GradientTerm, of: Tensor, slices: BackwardSlices) -> str:
    """Letters for a reader whose features are numbered otherwise than the result's."""
    if isinstance(reading.operation, op.Concat):
        return "bin"
    return "bhin" if reading.step.value.ndim == 4 and of.ndim == 1 else ""


def _at_logits(probabilities: Tensor, slices: BackwardSlices) -> View:
    p = slices.own(probabilities)
    y = replace(p, title="y", values=slices.right_cells(p).to(torch.float32), name="", caption="")
    count = len(scored(slices.trace).positions)
    return View("({0} − {1}) / n", [p, "−", y], sign=f"÷ {count} =" if count == probabilities.shape[1] else "→")


def _through_linear(reading: GradientTerm, role: str, slices: BackwardSlices) -> View:
    """With heads, one head's part of the product is drawn."""
    step, linear = reading
    assert isinstance(linear, op.Linear)
    weight, arrived, d_k = linear.layer.weight, slices.gradient(step.value), linear.d_k
    outputs = "v" if step.name == "logits" else "o"
    letters = f"b{'h' * bool(d_k)}i{outputs}"
    if role == "x":
        head = min(slices.selected["h"], arrived.shape[1] - 1)
        rows = {"o": list(range(head * d_k, (head + 1) * d_k))} if d_k else {}
        symbol = naming.symbol_in(slices.trace, slices.trace.name_of(weight))
        panels = [slices.own(arrived, letters), slices.operand(weight, f"{outputs}f", symbol=symbol, pick=rows)]
        is_whole = not d_k and len(panels[1].rows.indices) == len(weight)
        total = "Σ_h " * bool(d_k)
        return View(total + "{0} {1}", [panels[0], "×", panels[1]], total + "{1} {0}", "=" if is_whole else "→")
    if d_k:
        slices.selected["h"] = head = slices.selected["o"] // d_k
        slices.picked["o"] = list(range(head * d_k, (head + 1) * d_k))
    left = slices.own(arrived, letters.replace("o", "n" if d_k else "o"), transposed=True)
    if d_k:
        left = replace(left, rows=replace(left.rows, link="o", keys=slices.picked["o"]))
    return View("{0} {1}", [left, "×", slices.operand(linear.x, "bif")])


def _through_attention(lesson: str, arrived: Tensor, operands: dict[str, Tensor], slices: BackwardSlices) -> View:
    """Where several heads share their keys and values, the first one's part is drawn."""
    keys = operands["k" if "k" in operands else "v"]
    group, head = arrived.shape[1] // keys.shape[1], slices.selected["h"]
    if lesson == "q":
        right = slices.own(keys, "bhjf", head=head // group)
        return View("{0} {1}", [slices.own(arrived, "bhij"), "×", right], "{1} {0}")
    if lesson == "weights":
        right = slices.own(keys, "bhjn", transposed=True, head=head // group)
        return View("{0} {1}", [slices.own(arrived, "bhin"), "×", right], "{1} {0}")
    by_pair, by_query = (arrived, operands["q"]) if lesson == "k" else (operands["weights"], arrived)
    left = slices.own(by_pair, "bhij", transposed=True, head=head * group)
    right = slices.own(by_query, "bhif", head=head * group)
    total = "Σ_h " * (group > 1)
    return View(total + "{0} {1}", [left, "×", right], total + "{1} {0}", "→" if group > 1 else "=")
