"""A checked request in, a response out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from transformer.errors import InputError
from transformer.ui.library import ServerLibrary
from transformer.views import screen, standalone
from transformer.views.page import Page


@dataclass(frozen=True)
class Answers:
    pages: Mapping[str, Page]

    def screen(self, sent: dict[str, Any], is_host: bool) -> Response:
        return JSONResponse(screen.answer(screen.Request(**sent), self.pages, ServerLibrary(is_host)))

    def file(self, sent: dict[str, Any], is_host: bool, name: str) -> Response:
        if name not in ("attention.html", "trace.safetensors"):
            raise HTTPException(404)
        visit = screen.arrive(screen.Request(**sent), ServerLibrary(is_host)).visit
        try:
            trace = visit.trace
            content = standalone.page(trace, visit.language).encode() if name == "attention.html" else trace.to_bytes()
        except InputError as error:
            raise HTTPException(422, error.message(visit.language)) from error
        return Response(content, media_type="application/octet-stream")
