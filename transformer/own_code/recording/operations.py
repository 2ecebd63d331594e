"""PyTorch's functions, under one name each, sorted by what they do to a tensor."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

ALIASES = {
    **dict.fromkeys(["truediv", "itruediv", "idiv", "true_divide", "divide"], "div"),
    **dict.fromkeys(["rmul", "imul", "multiply"], "mul"),
    **dict.fromkeys(["radd", "iadd"], "add"),
    **dict.fromkeys(["isub", "subtract"], "sub"),
    **dict.fromkeys(["bmm", "mm"], "matmul"),
    **dict.fromkeys(["concat", "concatenate"], "cat"),
    **dict.fromkeys(["linalg_norm", "linalg_vector_norm"], "norm"),
    **dict.fromkeys(["clip", "clamp_min"], "clamp"),
    "rtruediv": "rdiv",
    "ipow": "pow",
    "special_softmax": "softmax",
}

# These leave each number as it is, and where it is.
COPIES = {"contiguous", "clone", "detach", "data", "to", "type", "type_as", "cpu", "cuda", "dropout"}
COPIES |= {"float", "double", "half", "bfloat16", "long", "int"}
# These change each number on its own.
CELLWISE = COPIES | {"add", "sub", "mul", "div", "neg", "masked_fill", "where", "setitem", "tril", "triu"}
CELLWISE |= {"tanh", "clamp", "maximum", "nan_to_num"}
# These keep the order of the numbers, and give them another shape.
RESHAPES = {"view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "squeeze", "unsqueeze"}
# These move, pick or repeat numbers, and change none.
MOVES = RESHAPES | {"transpose", "permute", "t", "T", "mT", "swapaxes", "swapdims", "movedim", "moveaxis"}
MOVES |= {"getitem", "chunk", "split", "tensor_split", "unbind", "narrow", "select", "cat", "stack"}
MOVES |= {"expand", "expand_as", "repeat", "repeat_interleave", "tile", "view_as_complex", "view_as_real"}

PRODUCTS = {"matmul", "baddbmm", "einsum"}
CONVOLUTIONS = {"conv1d", "conv2d", "conv3d"}
LINEARS = {"linear", "addmm"}
FUSED_ATTENTION = "scaled_dot_product_attention"
FUSED_NORMS = {"layer_norm", "rms_norm", "batch_norm"}
SPREADS = {"var", "std", "var_mean", "std_mean"}
REDUCTIONS = SPREADS | {"mean", "sum", "norm", "max", "amax"}


@lru_cache(maxsize=4096)
def name_of(function: Callable[..., Any]) -> str:
    """`a / b`, `a /= b`, `a.div_(b)` and `torch.div(a, b)` are all "div"."""
    name = getattr(function, "__name__", "")
    if name == "__get__":  # a property, such as `x.mT`
        name = getattr(getattr(function, "__self__", None), "__name__", "")
    name = name.strip("_")
    return ALIASES.get(name, name)


def argument(args: tuple[Any, ...], kwargs: dict[str, Any], position: int, *names: str, default: Any = None) -> Any:
    """An argument that may have been given by position or by name."""
    if position < len(args):
        return args[position]
    return next((kwargs[name] for name in names if name in kwargs), default)
