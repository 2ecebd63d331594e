"""`transformer.show`: a page, a trace or what `watch` saw, on whichever carrier the caller is."""

import sys

from transformer.embed.show_arguments import view_of
from transformer.errors import InputError
from transformer.trace.trace import Trace


def show(what: str | Trace = "course", /, *, key: str | None = None, bar: bool | None = None, **link: object) -> None:
    """Shows a page with the parameters of its link, or the walkthrough of a trace. See docs/show.md.

    `model` may be a `Model`. `bar` adds the sentence bar, or takes it away. In Streamlit, a view keeps its state while
    its arguments stay the same, or while its `key` does.
    """
    # A carrier is imported only where it runs. Importing Streamlit would change how a notebook's own plots look.
    if (streamlit := sys.modules.get("streamlit")) and streamlit.runtime.exists():
        from transformer.embed.show_in_streamlit import shown

        return shown(what, link, key, bar)
    view = view_of(what, link, bar)
    if (ipython := sys.modules.get("IPython")) and hasattr(ipython.get_ipython(), "kernel"):
        from transformer.embed.notebook import displayed

        return displayed(view)
    raise InputError("nowhere_to_show")
