"""The files that a page can ask for."""

import json
from collections.abc import Callable

from transformer.embed.arrival import arrive
from transformer.embed.requests import FileRequest
from transformer.errors import InputError
from transformer.views import attention, standalone, take_home
from transformer.views.link import Link
from transformer.views.sections.attention import read_place
from transformer.views.visit import Library, Visit

MAX_WEIGHTS = 3_000_000


def all_weights(visit: Visit) -> bytes:
    if (count := attention.weight_count(visit.trace)) > MAX_WEIGHTS:
        raise InputError("too_large_for_csv", count=count, limit=MAX_WEIGHTS)
    return json.dumps(attention.all_weights(visit.trace)).encode()


FILES: dict[str, Callable[[Visit], bytes]] = {
    "attention.html": lambda visit: standalone.page(visit.trace, visit.language, read_place(visit)).encode(),
    "trace.safetensors": lambda visit: visit.trace.to_bytes(),
    "tour.html": lambda visit: take_home.tour_page(visit).encode(),
    "weights.json": all_weights,
}


def file_of(request: FileRequest, library: Library) -> bytes:
    visit = arrive(request, [], library).visit
    if request.name == "attention.html" and request.page != "attention":  # another page's head is not this view's
        visit.place = Link()
    return FILES[request.name](visit)
