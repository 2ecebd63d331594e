"""`transformer.show`: a page, a trace or what `watch` saw, on whichever carrier the caller is."""

import sys

from transformer.errors import InputError
from transformer.own_code.findings import Finding, Report
from transformer.own_code.records import Seen
from transformer.trace.trace import Trace


def show(
    what: str | Trace | Seen | Report | Finding = "course",
    /,
    *,
    key: str | None = None,
    bar: bool | None = None,
    **link: object,
) -> None:
    """Shows a page with the parameters of its link, a trace, what `watch` saw, or a report. See docs/show.md.

    `model` may be a `Model`. `bar` adds the sentence bar, or takes it away. In Streamlit, a view keeps its state while
    its arguments stay the same, or while its `key` does.
    """
    # A carrier is imported only where it runs. Importing Streamlit would change how a notebook's own plots look.
    if (streamlit := sys.modules.get("streamlit")) and streamlit.runtime.exists():
        from transformer.embed.show_in_streamlit import shown

        return shown(what, link, key, bar)
    if (ipython := sys.modules.get("IPython")) and hasattr(ipython.get_ipython(), "kernel"):
        from transformer.embed.notebook import displayed

        return displayed(what, link, bar)
    raise InputError("nowhere_to_show")
