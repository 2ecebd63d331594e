"""One head's attention map, to stand beside other pictures."""

from transformer.running.run import Run
from transformer.trace.address import Head
from transformer.views import working
from transformer.views.page import head_label
from transformer.views.panel import Axis, Panel
from transformer.views.visit import Visit


def head_panel(visit: Visit, tag: str, title: str, run: Run, step: str, head: int, lines: list[working.Line]) -> Panel:
    """Its colours run from 0 to 1, so that such maps compare. If a cell is picked, its arithmetic joins `lines`."""
    trace = visit.library.trace(run)
    queries, keys = (
        Axis.of(visit.say(f"browser.{axis}"), trace.tokens_along(step, axis).labels) for axis in ("query", "key")
    )
    address = trace.address(step)
    caption = head_label(visit, Head(address.attention_kind, address.layer or 0, head))
    flags = {"masked": trace[address.beside("masked").name][0, head].isneginf()}
    panel = Panel(
        title, trace[step][0, head], queries, keys, "weights", caption=caption, limit=1, flags=flags, attention=True
    )
    panel = working.pickable(visit, tag, panel)
    if panel.result:
        lines.append(working.cell_line(visit, run, step, (0, head, *panel.index)))
    return panel
