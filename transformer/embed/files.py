"""The files that a page can ask for."""

import json
from collections.abc import Callable

from transformer.course.ending import NOTEBOOKS
from transformer.embed.arrival import arrive
from transformer.embed.requests import FileRequest
from transformer.errors import InputError
from transformer.export import attention_file
from transformer.export.offline_tour import document as take_home
from transformer.folders import APP_FOLDER
from transformer.topics.attention import maps
from transformer.topics.attention.section import read_place
from transformer.trace.trace import Trace
from transformer.ui.context import ModelStore, PageContext
from transformer.ui.url_state import UrlState

MAX_WEIGHTS = 3_000_000


def all_weights(trace: Trace) -> bytes:
    if (count := maps.weight_count(trace)) > MAX_WEIGHTS:
        raise InputError("too_large_for_csv", count=count, limit=MAX_WEIGHTS)
    return json.dumps(maps.all_weights(trace)).encode()


def notebook(context: PageContext) -> bytes:
    return (APP_FOLDER / "examples" / NOTEBOOKS[context.language]).read_bytes()


FILES: dict[str, Callable[[PageContext], bytes]] = {
    "attention.html": lambda context: attention_file.page(
        context.trace, context.language, read_place(context)
    ).encode(),
    "trace.safetensors": lambda context: context.trace.to_bytes(),
    "tour.html": lambda context: take_home.tour_page(context).encode(),
    "weights.json": lambda context: all_weights(context.trace),
    **dict.fromkeys(NOTEBOOKS.values(), notebook),
}


def file_of(request: FileRequest, models: ModelStore) -> bytes:
    context = arrive(request, [], models).context
    if request.name == "attention.html" and request.page != "attention":  # another page's head is not this view's
        context.params = UrlState()
    return FILES[request.name](context)
