"""One head's attention map, to stand beside other pictures."""

from transformer.running.run import Run
from transformer.trace.address import Head
from transformer.ui import cell_explanation
from transformer.ui.context import PageContext
from transformer.ui.page import head_label
from transformer.ui.panel import Axis, Panel


def head_panel(
    context: PageContext, tag: str, title: str, run: Run, step: str, head: int, lines: list[cell_explanation.Line]
) -> Panel:
    """Its colours run from 0 to 1, so that such maps compare. If a cell is picked, its arithmetic joins `lines`."""
    trace = context.models.trace(run)
    queries, keys = (
        Axis.of(context.say(f"browser.{axis}"), trace.tokens_along(step, axis).labels) for axis in ("query", "key")
    )
    address = trace.address(step)
    caption = head_label(context, Head(address.attention_kind, address.layer or 0, head))
    flags = {"masked": trace[address.beside("masked").name][0, head].isneginf()}
    panel = Panel(
        title, trace[step][0, head], queries, keys, "weights", caption=caption, limit=1, flags=flags, attention=True
    )
    panel = cell_explanation.pickable(context, tag, panel)
    if panel.result:
        lines.append(cell_explanation.cell_line(context, run, step, (0, head, *panel.index)))
    return panel
