"""The notebook carrier: requests and replies are a widget's messages, so it needs no port and no network."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self
from uuid import uuid4
from zlib import crc32

import anywidget
import msgspec
import torch
import traitlets
from cachetools import LRUCache
from IPython import get_ipython
from IPython.display import DisplayHandle, display

from transformer.embed.notebook_still import still
from transformer.embed.show_arguments import view_of
from transformer.embed.view import View
from transformer.export import assets, report_html
from transformer.own_code.findings import Finding, Report

MOST_LIVE_VIEWS = 32  # an older one goes back to its static picture
WIDGET = "application/vnd.jupyter.widget-view+json"

# With no kernel, JupyterLab writes an error in the widget's place. The picture already says what to do.
HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.glass-still) + .jp-OutputArea-child:not(:has(.glass-notebook))"
    " { display: none }</style>"
)


class Carrier(anywidget.AnyWidget):
    _esm = (Path(__file__).parent / "browser" / "notebook.js").read_text(encoding="utf-8")
    version = traitlets.Unicode(str(crc32(assets.SCRIPT.encode()))).tag(sync=True)
    start = traitlets.Dict().tag(sync=True)
    still = traitlets.Unicode().tag(sync=True)

    def __init__(self, view: View, still: str, output: DisplayHandle) -> None:
        super().__init__(start=msgspec.to_builtins(view.start), still=still)
        self.view, self.output = view, output
        self.successor: Carrier | None = None
        self.on_msg(self.answer)
        self.send({"greeting": True})

    def answer(self, _: object, message: dict[str, Any], __: object) -> None:
        if "deaf" in message:
            # On a busy computer the script may take two seconds to load. anywidget then drops all that we send to it.
            self.successor = self.successor or Carrier(self.view, self.still, self.output).shown(self.output.update)
            return
        with torch.enable_grad():  # many notebooks turn gradients off, and some pages need them
            reply, file = self.view.reply(message["request"], message["language"])
        self.send({"id": message["id"]}, [msgspec.json.encode(reply), file])

    def shown(self, show: Callable[..., None]) -> Self:
        data, metadata = self._repr_mimebundle_() or ({}, {})
        show({WIDGET: data[WIDGET], "text/html": "<span></span>"}, metadata=metadata, raw=True)
        return self

    def close(self) -> None:
        if self.successor:
            self.successor.close()
        super().close()


class LiveViews(LRUCache[Carrier, tuple[str | None, int]]):
    """Each with its cell, and the run of that cell. A widget holds its tensors until it is closed."""

    def popitem(self) -> tuple[Carrier, tuple[str | None, int]]:
        carrier, place = super().popitem()
        carrier.close()
        return carrier, place

    def add(self, carrier: Carrier, cell: str | None, run: int) -> None:
        for earlier, (its_cell, its_run) in list(self.items()):
            if cell and its_cell == cell and its_run != run:
                earlier.close()
                del self[earlier]
        self[carrier] = cell, run


LIVE = LiveViews(MOST_LIVE_VIEWS)


def displayed(what: object, link: dict[str, object], bar: bool | None) -> None:
    if not isinstance(what, Report | Finding):
        view = view_of(what, link, bar)
        with torch.enable_grad():
            return _display(view, *still(view))
    for at, (markup, finding) in enumerate(report_html.parts(what)):
        display({"text/html": markup, "text/plain": "" if at else repr(what)}, raw=True)
        if finding:
            _display(view_of(finding, {"lang": finding.language}, None), report_html.lesson_as_call(finding), "")


def _display(view: View, picture: str, summary: str) -> None:
    """The picture is an output of its own, because JupyterLab shows nothing else of an output that has a widget."""
    name, output, shell = f"glass-still-{uuid4().hex[:12]}", DisplayHandle(), get_ipython()
    markup = f'<div class="glass-still {name}">{HIDE_DEAD_WIDGET}{picture}</div>'
    display({"text/html": markup, "text/plain": summary}, raw=True)
    carrier = Carrier(view, name, output).shown(output.display)
    LIVE.add(carrier, shell.get_parent().get("metadata", {}).get("cellId"), shell.execution_count)
