"""The tour of one run as a single HTML file, which needs no server and no network."""

import base64
import gzip
import threading
from html import escape

import msgspec
import numpy as np

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.export import assets
from transformer.export.attention_file import credit
from transformer.export.offline_tour.tour import StoredTour
from transformer.running.model import Model
from transformer.trace.trace import Trace
from transformer.ui.context import PageContext

MAX_TOKENS = 32
MAX_MEGABYTES = 10

_one_at_a_time = threading.Lock()


def require_short(trace: Trace) -> None:
    if (count := max(len(trace.source_ids), len(trace.target_ids))) > MAX_TOKENS:
        raise InputError("too_long_to_take_home", count=count, limit=MAX_TOKENS)


def tour_page(context: PageContext) -> str:
    require_short(context.trace)
    return context.once_a_run(document, context.model, context.language)


def document(trace: Trace, model: Model, language: str) -> str:
    about = credit(trace, language)
    with _one_at_a_time, np.errstate(all="ignore"):  # an edited pass may overflow
        data = msgspec.json.encode(StoredTour(trace, model, language).saved(about))
        packed = base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()
    page = assets.filled(
        "export/offline_tour/tour.html",
        language=language,
        heading=escape(f"{about.model} · {about.sentence}"),
        about=escape(phrase("offline_tour.about", language)),
        opening=escape(phrase("offline_tour.opening", language)),
        style=assets.STYLE + assets.text_of("export/offline_tour/tour.css"),
        script=assets.SCRIPT,
        data=packed,
    )
    if (size := len(page.encode()) / 1e6) >= MAX_MEGABYTES:
        raise InputError("too_large_to_take_home", size=size, limit=MAX_MEGABYTES)
    return page
