"""One class for each kind of operation: what it read, and how it combined it."""

from transformer.trace.operations.attention import (
    Concat,
    DivideByRoot,
    Dot,
    Mask,
    RelativeBias,
    Rotate,
    Softmax,
    WeightedSum,
)
from transformer.trace.operations.base import Operation
from transformer.trace.operations.inputs import CausalMask, Given, Lookup, PaddingMask, Sinusoid
from transformer.trace.operations.loss import Average, TokenLoss
from transformer.trace.operations.norms import Mean, MeanSquare, Normalize, Rescale, Running, Variance
from transformer.trace.operations.vectors import Activate, Add, Copy, Linear, Multiply, Weights

__all__ = [
    "Activate", "Add", "Average", "CausalMask", "Concat", "Copy", "DivideByRoot", "Dot", "Given", "Linear", "Lookup",
    "Mask", "Mean", "MeanSquare", "Multiply", "Normalize", "Operation", "PaddingMask", "RelativeBias", "Rescale",
    "Rotate", "Running", "Sinusoid", "Softmax", "TokenLoss", "Variance", "WeightedSum", "Weights",
]  # fmt: skip
