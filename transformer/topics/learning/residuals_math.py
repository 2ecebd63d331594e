"""How large the gradient is at each sublayer, from the loss down."""

from transformer.trace.address import Address, gradient_of
from transformer.trace.arithmetic import Constant, Expression, Operand, apply, total
from transformer.trace.trace import Trace

MOST_CELLS = 20_000  # a larger gradient's arithmetic has a term for each token, not for each cell


def residuals_by_stack(trace: Trace) -> dict[str, list[Address]]:
    """The sum that ends each sublayer, the last first."""
    found: dict[str, list[Address]] = {}
    for address in (step.address for step in trace.steps.values()):
        if address.gradient and address.role == "residual":
            found.setdefault(address.stack, []).append(address.forward)
    return found


def gradient_size(trace: Trace, step: Address) -> float:
    """√Σg², over all its cells."""
    return float(trace[gradient_of(step.name)].double().norm())


def size_in_digits(trace: Trace, step: Address) -> Expression:
    name = gradient_of(step.name)
    if trace[name].numel() > MOST_CELLS:
        return apply("sqrt", total(map(Constant, trace[name][0].double().square().sum(dim=1).tolist())))
    rows = enumerate(trace[name][0].tolist())
    return apply("sqrt", total(Operand(name, (0, i, f), g) ** 2 for i, row in rows for f, g in enumerate(row)))
