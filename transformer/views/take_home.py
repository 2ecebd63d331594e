"""The tour of one run as a single HTML file, which needs no server and no network."""

import base64
import gzip
import json
from html import escape

import numpy as np

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.labs.bounds import Slots
from transformer.running.model import Model
from transformer.trace.trace import Trace
from transformer.views import assets
from transformer.views.standalone import credit
from transformer.views.stored.tour import StoredTour
from transformer.views.visit import Visit

MAX_TOKENS = 32
MAX_MEGABYTES = 10
WORDS = ("not_in_file", "no_arithmetic", "parameter")

MAKING = Slots(2)


def require_short(trace: Trace) -> None:
    if (count := max(len(trace.source_ids), len(trace.target_ids))) > MAX_TOKENS:
        raise InputError("too_long_to_take_home", count=count, limit=MAX_TOKENS)


def tour_page(visit: Visit) -> str:
    require_short(visit.trace)
    return visit.once_a_run(document, visit.model, visit.language)


def document(trace: Trace, model: Model, language: str) -> str:
    about = credit(trace, language)
    with MAKING.held(), np.errstate(all="ignore"):  # an edited pass may overflow
        tour = StoredTour(trace, model, language).payload()
        words = {key: phrase(f"take_home.{key}", language) for key in WORDS}
        data = json.dumps(tour | {"credit": about, "pencil": not model.trained, "words": words}, separators=(",", ":"))
        packed = base64.b64encode(gzip.compress(data.encode(), compresslevel=6, mtime=0)).decode()
    page = assets.filled(
        "take_home.html",
        language=language,
        heading=escape(" · ".join(about.values())),
        about=escape(phrase("take_home.about", language)),
        opening=escape(phrase("take_home.opening", language)),
        style=assets.STYLE + assets.text_of("take_home.css"),
        script=assets.SCRIPT,
        data=packed,
    )
    if (size := len(page.encode()) / 1e6) >= MAX_MEGABYTES:
        raise InputError("too_large_to_take_home", size=size, limit=MAX_MEGABYTES)
    return page
