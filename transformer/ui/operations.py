"""One view for each kind of operation: its formula, and which matrices stand left of the result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from transformer.catalogue import phrase
from transformer.trace import operations as op
from transformer.trace.operations.attention import shared_head
from transformer.ui import naming
from transformer.ui.matrix_slices import MatrixSlices
from transformer.ui.panel import Panel

MOST_HEADS_SHOWN = 4


@dataclass(frozen=True)
class View:
    """Written for tokens in rows. In a formula, {0}, {1}… are the symbols of the panels in `operands`."""

    formula: str
    operands: list[Panel | str] = field(default_factory=list)
    in_columns: str | None = None  # the formula of a matrix product with tokens in columns, where its factors swap
    sign: str = "="


def given(operation: op.Given, slices: MatrixSlices) -> View:
    return View("")


def lookup(operation: op.Lookup, slices: MatrixSlices) -> View:
    ids = slices.operand(operation.ids, "bi", "ib")
    table = slices.operand(operation.table, "if", symbol="E", pick={"i": operation.ids[0].tolist()})
    table = replace(table, rows=replace(table.rows, name="id", labels=[str(row) for row in table.rows.indices]))
    if operation.scaled:
        return View("{1}[{0}] × √d_model", [ids, "→", table], sign=f"× √{operation.table.shape[1]} =")
    return View("{1}[{0}]", [ids, "→", table])


def sinusoid(operation: op.Sinusoid, slices: MatrixSlices) -> View:
    angle = f"pos / {operation.base:g}^(2i/d)"
    return View(f"sin({angle}) @ 2i,   cos({angle}) @ 2i+1".replace(" @", phrase("steps.at_feature", slices.language)))


def padding_mask(operation: op.PaddingMask, slices: MatrixSlices) -> View:
    return View(phrase("steps.padding_formula", slices.language))


def causal_mask(operation: op.CausalMask, slices: MatrixSlices) -> View:
    return View(phrase("steps.causal_formula", slices.language))


def linear(operation: op.Linear, slices: MatrixSlices) -> View:
    weight, bias = operation.layer.weight, operation.layer.bias
    token = slices.letters[-2]
    first = slices.selected["h"] * operation.d_k if operation.d_k else 0
    rows = {"f": [first + feature for feature in slices.features()]}
    subscript = naming.subscript(slices.trace.address(slices.name))
    symbol = "E" if weight is slices.trace.parameters.get("embedding.weight") else f"W{subscript}"
    operands: list[Panel | str] = [
        slices.operand(operation.x, f"b{token}n"),
        "×",
        slices.operand(weight, "fn", "nf", f"{symbol}ᵀ", rows),
    ]
    if bias is None:
        return View("{0} {1}", operands, "{1} {0}")
    added = replace(slices.operand(bias, "f", symbol=f"+ b{subscript}", pick=rows), below=True)
    return View("{0} {1} {2}", [*operands, added], "{1} {0} {2}")


def add(operation: op.Add, slices: MatrixSlices) -> View:
    operands: list[Panel | str] = [slices.operand(operation.x), "+", slices.operand(operation.y)]
    if operation.z is None:
        return View("{0} + {1}", operands)
    return View("{0} + {1} + {2}", [*operands, "+", slices.operand(operation.z)])


def multiply(operation: op.Multiply, slices: MatrixSlices) -> View:
    return View("{0} ⊙ {1}", [slices.operand(operation.x), "⊙", slices.operand(operation.y)])


def copy(operation: op.Copy, slices: MatrixSlices) -> View:
    if operation.x.shape != slices.trace[slices.name].shape:  # of the first token alone
        return View("{0}[0]", [slices.operand(operation.x)], sign="→")
    return View("{0}", [slices.operand(operation.x)])


def activation(operation: op.Activate, slices: MatrixSlices) -> View:
    formulas = {
        "relu": "max(0, {0})",
        "gelu": "GELU({0})",
        "gelu_tanh": "GELU_tanh({0})",
        "silu": "SiLU({0})",
        "tanh": "tanh({0})",
    }
    return View(formulas[operation.function], [slices.operand(operation.x)], sign="→")


def dot(operation: op.Dot, slices: MatrixSlices) -> View:
    head = {"h": shared_head(slices.selected["h"], operation.q, operation.k)}
    k = slices.operand(operation.k, "bhjn", "nj", fix=head)
    return View("{0} {1}", [slices.operand(operation.q, "bhin"), "×", replace(k, title=f"{k.title}ᵀ")], "{1} {0}")


def scale(operation: op.DivideByRoot, slices: MatrixSlices) -> View:
    width = "d_k" if "h" in slices.letters else "d_model"
    return View(f"{{0}} / √{width}", [slices.operand(operation.x)], sign=f"÷ √{operation.width} =")


def rotate(operation: op.Rotate, slices: MatrixSlices) -> View:
    x = slices.operand(operation.x, slices.letters[:-1] + "n")
    speed = f" × {phrase('steps.pair_speed', slices.language)}" * (min(operation.speeds) != 1)
    return View(f"{{0}} cos θ ∓ {{0}}_pair sin θ,   θ = pos / {operation.base:g}^(2i/d){speed}", [x], sign="→")


def relative_bias(operation: op.RelativeBias, slices: MatrixSlices) -> View:
    table = slices.operand(operation.table, "rh", symbol="E")
    table = replace(table, columns=replace(table.columns, name=phrase("browser.head", slices.language)))
    return View(phrase("steps.bucket_formula", slices.language, table="{0}"), [table], sign="→")


def mask(operation: op.Mask, slices: MatrixSlices) -> View:
    x, padding = slices.operand(operation.x), slices.operand(operation.padding, "bj")
    if operation.causal is None:
        return View(phrase("steps.mask_formula", slices.language, x="{0}", masks="{1}"), [x, "", padding], sign="→")
    operands: list[Panel | str] = [x, "", slices.operand(operation.causal, "bij"), replace(padding, below=True)]
    return View(phrase("steps.mask_formula", slices.language, x="{0}", masks="{1} × {2}"), operands, sign="→")


def softmax(operation: op.Softmax, slices: MatrixSlices) -> View:
    x = slices.operand(operation.x)
    if x.title == "A″" and not operation.x.isneginf().any():  # a mask that hides nothing needs no symbol of its own
        x = replace(x, title="A′")
    return View("softmax({0})", [replace(x, columns=replace(x.columns, link=""))], sign="→")


def weighted_sum(operation: op.WeightedSum, slices: MatrixSlices) -> View:
    head = {"h": shared_head(slices.selected["h"], operation.weights, operation.v)}
    operands: list[Panel | str] = [
        slices.operand(operation.weights, "bhij"),
        "×",
        slices.operand(operation.v, "bhjf", fix=head),
    ]
    return View("{0} {1}", operands, "{1} {0}")


def concat(operation: op.Concat, slices: MatrixSlices) -> View:
    _, count, _, d_k = operation.heads.shape
    first = slices.selected["f"] // d_k // MOST_HEADS_SHOWN * MOST_HEADS_SHOWN
    panels: list[Panel | str] = []
    for head in range(first, min(first + MOST_HEADS_SHOWN, count)):
        panel = slices.operand(operation.heads, "bhin", symbol=f"O_{head}", fix={"h": head})
        keys = [head * d_k + feature for feature in panel.columns.indices]
        panels.append(replace(panel, columns=replace(panel.columns, link="f", keys=keys), below=head % 2 == 1))
    heads = [f"O_{head}" for head in range(count)]
    return View(f"concat({', '.join(heads if count <= 2 else [heads[0], '…', heads[-1]])})", panels, sign="→")


def mean(operation: op.Mean, slices: MatrixSlices) -> View:
    return View("Σ {0} / n", [slices.operand(operation.x, slices.letters[:-1] + "n")], sign="→")


def mean_square(operation: op.MeanSquare, slices: MatrixSlices) -> View:
    return View("Σ {0}² / n", [slices.operand(operation.x, slices.letters[:-1] + "n")], sign="→")


def variance(operation: op.Variance, slices: MatrixSlices) -> View:
    return View(
        "Σ ({0} − {1})² / n",
        [slices.operand(operation.x, slices.letters[:-1] + "n"), "", slices.operand(operation.mean)],
        sign="→",
    )


def running(operation: op.Running, slices: MatrixSlices) -> View:
    symbol = naming.symbol_in(slices.trace, slices.trace.name_of(operation.kept))
    return View("{0}", [slices.operand(operation.kept, "f", symbol=symbol)])


def normalize(operation: op.Normalize, slices: MatrixSlices) -> View:
    x, spread = slices.operand(operation.x), slices.operand(operation.variance)
    if operation.mean is None:
        return View("{0} / √({1} + ε)", [x, "", spread], sign="→")
    spread = replace(spread, below=spread.rows.total == 1 and spread.columns.total > 1)
    return View("({0} − {1}) / √({2} + ε)", [x, "", slices.operand(operation.mean), spread], sign="→")


def rescale(operation: op.Rescale, slices: MatrixSlices) -> View:
    operands: list[Panel | str] = [slices.operand(operation.x), "⊙", slices.operand(operation.gamma, "f", symbol="γ")]
    if operation.beta is None:
        return View("{1} ⊙ {0}", operands)
    return View("{1} ⊙ {0} {2}", [*operands, replace(slices.operand(operation.beta, "f", symbol="+ β"), below=True)])


def token_loss(operation: op.TokenLoss, slices: MatrixSlices) -> View:
    p = slices.operand(operation.probabilities, "biv")
    answers = [operation.positions.index(each) if each in operation.positions else -1 for each in p.rows.indices]
    formula = phrase("steps.surprise_formula", slices.language, p="{0}")
    return View(formula, [replace(p, rows=replace(p.rows, link="a", keys=answers))], sign="→")


def average(operation: op.Average, slices: MatrixSlices) -> View:
    return View("Σ {0} / n", [slices.operand(operation.x, "ba")], sign="→")


# By the operation's `kind`.
VIEWS: dict[str, Callable[[Any, MatrixSlices], View]] = {
    view.__name__: view
    for view in (
        given, lookup, sinusoid, padding_mask, causal_mask, linear, add, multiply, copy, activation, dot, scale, rotate,
        relative_bias, mask, softmax, weighted_sum, concat, mean, mean_square, variance, running, normalize, rescale,
        token_loss, average,
    )
}  # fmt: skip
