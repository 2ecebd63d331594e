"""One gradient on screen: what each reader hands back, their sum and, for a weight, the step that follows from it."""

from dataclasses import replace

from transformer.analysis.teaching import Move
from transformer.catalogue import phrase
from transformer.topics.walkthrough.backward.matrix_slices import BackwardSlices
from transformer.topics.walkthrough.backward.rules import gradient_step, lesson_of, rule_of, share
from transformer.trace.arithmetic import Constant, Formula, total
from transformer.ui import naming
from transformer.ui.digits import Writer
from transformer.ui.gradient_step import step_line
from transformer.ui.operations import View
from transformer.ui.panel import Panel, payloads
from transformer.ui.protocol import Scene
from transformer.ui.scene import cell_name, lesson_text, right_side, source_of, turned

MOST_READERS_SHOWN = 4


def gradient_scene(slices: BackwardSlices, head: int, columns: bool, whole: bool, rate: float) -> Scene:
    trace, name, language = slices.trace, slices.name, slices.language
    gradient, lesson = gradient_step(trace, name), lesson_of(trace, name)
    slices.selected.setdefault("h", head)
    readings = gradient.readings
    views = [share(each, gradient.of, slices) for each in readings[:MOST_READERS_SHOWN]]
    result = slices.result()
    if columns and views:
        is_stored_matrix = gradient.is_parameter and gradient.of.ndim == 2
        views = [_retitled(view) if is_stored_matrix and len(view.operands) == 3 else turned(view) for view in views]
        result = result if is_stored_matrix else result.transposed()

    formula = [(result.title, result.role), (" = " if views else " = 1", "")]
    for place, view in enumerate(views):
        formula += [(" + ", "")] * bool(place) + right_side(view)
    formula += [(" + …", "")] * (len(readings) > len(views))

    writer = Writer(trace, language, whole, columns)
    expression = trace.explain(name, slices.cell).expression
    lines = []
    if len(readings) > 1:
        assert isinstance(expression, Formula)
        for (step, _), part in zip(readings, expression.arguments, strict=True):
            reader = naming.symbol(step.address) + (
                f" [{step.name}]" if lesson in ("memory", "shared", "embedding") else ""
            )
            lines.append(writer.line(phrase("backward.from_reader", language, reader=reader), part))
        expression = total(Constant(part.value) for part in expression.arguments)
    lines.insert(0, writer.line(cell_name(result), expression))
    if gradient.is_parameter:
        values = (each[slices.cell].item() for each in (gradient.of, trace[name]))
        lines.insert(1, step_line(writer, "w − η × g", Move(trace.name_of(gradient.of), slices.cell, *values), rate))
    operands = _operands(views, columns)
    drawn = [each.name for each in operands if isinstance(each, Panel) and each.name in trace]
    has_own_head = any(rule_of(each, gradient.of) == ("linear", "weight") for each in readings)  # that of its row
    return Scene(
        turns=bool(views),
        reads_head=not has_own_head and any("head" in trace.axes(each) for each in drawn),
        title=phrase(f"backward.{lesson}_title", language),
        text=lesson_text(f"backward.{lesson}_text", language, columns),
        formula=formula,
        source=source_of(readings[0].step if readings else trace.step("loss")),
        panels=payloads([*operands, result]),
        arithmetic=lines,
        note=phrase("backward.step_note", language, rate=rate) if gradient.is_parameter else "",
    )


def _operands(views: list[View], columns: bool) -> list[Panel | str]:
    """All of a lone reader's matrices; of several readers, the gradient at each."""
    if len(views) != 1:
        arrived = [view.operands[0] for view in views if isinstance(view.operands[0], Panel)]
        return [*arrived, "→"] if views else []
    (view,) = views
    return [*(view.operands[::-1] if columns and view.in_columns else view.operands), view.sign]


def _retitled(view: View) -> View:
    """A weight's gradient stands as the weight is stored, so its factors are drawn alike in both notations."""
    left, sign, right = view.operands
    assert isinstance(left, Panel) and isinstance(right, Panel)
    factors = replace(left, title=left.title.removesuffix("ᵀ")), replace(right, title=f"{right.title}ᵀ")
    return replace(view, operands=[factors[0], sign, factors[1]])
