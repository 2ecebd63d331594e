"""A checked request in, a response out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from transformer.errors import InputError
from transformer.ui.library import ServerLibrary
from transformer.views import screen
from transformer.views.files import FILES
from transformer.views.link import Link
from transformer.views.page import Page


@dataclass(frozen=True)
class Answers:
    pages: Mapping[str, Page]

    def screen(self, sent: dict[str, Any], is_host: bool) -> Response:
        return JSONResponse(screen.answer(screen.Request(**sent), self.pages, ServerLibrary(is_host)))

    def file(self, sent: dict[str, Any], is_host: bool, name: str) -> Response:
        if name not in FILES:
            raise HTTPException(404)
        request = screen.Request(**sent)
        visit = screen.arrive(request, ServerLibrary(is_host)).visit
        # Another page's layer and head are not this view's.
        if name == "attention.html" and request.page != "attention":
            visit.place = Link()
        try:
            return Response(FILES[name](visit), media_type="application/octet-stream")
        except InputError as error:
            raise HTTPException(422, error.message(visit.language)) from error
