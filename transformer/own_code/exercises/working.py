"""The right arithmetic of one cell, from the inputs to the result, as the trace explains it."""

from dataclasses import replace

from torch import Tensor

from transformer.catalogue import phrase
from transformer.own_code.exercises.feedback import Block, Lines, Sentence, number
from transformer.own_code.exercises.reference import Answer
from transformer.trace.arithmetic import Constant, Explanation, Formula, Index
from transformer.trace.operations.norms import PER_FEATURE
from transformer.trace.storage import Stored
from transformer.trace.trace import Trace


def working(answer: Answer, cell: Index, x: Tensor | None, language: str) -> list[Block]:
    if answer.trace is None:
        assert x is not None
        source = (x == answer.value[cell]).nonzero()[0].tolist()
        line = f"result{list(cell)} = x{source} = {number(answer.value[cell].item())}"
        return [Sentence(phrase("write.moved", language)), Lines([line])]

    trace = answer.trace
    added = trace[answer.step].dim() - len(cell)  # leading axes that the student's numbers do not have
    last = trace.explain(answer.step, (0,) * added + cell)
    if trace.step(answer.step).operation.kind == "causal_mask":
        key = "write.key_allowed" if last.value else "write.key_hidden"
        return [Sentence(phrase(key, language, query=cell[0], key=cell[1]))]

    lines = []
    for each in _with_earlier_steps(trace, last):
        shown = replace(each, name="result" if each is last else each.name, index=_shown_index(trace, each, added))
        if not isinstance(each.expression, Formula):  # a running statistic
            lines.append(repr(replace(shown, expression=Constant(each.value))))
        elif each.expression.operator != "keep_if":
            lines.append(repr(shown))
        elif each.value != each.operands[0].value:
            lines.append(phrase("write.score_hidden", language, cell=list(shown.index)))
    return [Sentence(phrase("write.arithmetic", language)), Lines(lines)]


def _with_earlier_steps(trace: Trace, last: Explanation) -> list[Explanation]:
    """The cell, and every computed cell that it depends on, in the order computed."""
    computed = [name for name, step in trace.steps.items() if not (step.edited or isinstance(step.operation, Stored))]
    found, waiting = {(last.name, last.index): last}, last.operands
    while waiting:
        operand = waiting.pop()
        if operand.name in computed and (operand.name, operand.index) not in found:
            found[operand.name, operand.index] = explanation = trace.explain(operand.name, operand.index)
            waiting += explanation.operands
    return sorted(found.values(), key=lambda each: (computed.index(each.name), each.index))


def _shown_index(trace: Trace, explanation: Explanation, added: int) -> Index:
    """A statistic is named by its token alone, or by its feature alone."""
    axes = trace.axes(explanation.name)
    if axes == PER_FEATURE:
        return explanation.index[-1:]
    return explanation.index[added : -1 if axes[-1] == "statistic" else None]
