"""What the server offers besides Streamlit: screens, files to save, and the browser's modules.

Each route matches under any prefix, so it does not matter whether a proxy strips its own.
"""

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from transformer.errors import InputError
from transformer.ui.hosting import is_host
from transformer.ui.requests import checked_body
from transformer.views import assets

if TYPE_CHECKING:
    from transformer.views.page import Page

Pages = Callable[[], Mapping[str, "Page"]]  # called late, since it imports torch, which takes seconds


def routes(pages: Pages) -> list[Route]:
    async def screen(request: Request) -> Response:
        return await run_in_threadpool(_screen, await checked_body(request), is_host(request.headers), pages)

    async def file(request: Request) -> Response:
        name = request.path_params["name"]
        return await run_in_threadpool(_file, await checked_body(request), is_host(request.headers), name)

    return [
        Route("/{prefix:path}glass/screen", screen, methods=["POST"]),
        Route("/{prefix:path}glass/file/{name}", file, methods=["POST"]),
        Route("/{prefix:path}glass/assets/{version}/{name}", asset),
    ]


def _screen(sent: dict[str, Any], host: bool, pages: Pages) -> Response:
    from transformer.ui.library import ServerLibrary
    from transformer.views import screen

    return JSONResponse(screen.answer(screen.Request(**sent), pages(), ServerLibrary(host)))


def _file(sent: dict[str, Any], host: bool, name: str) -> Response:
    from transformer.ui.library import ServerLibrary
    from transformer.views import screen, standalone

    if name not in ("attention.html", "trace.safetensors"):
        raise HTTPException(404)
    visit = screen.arrive(screen.Request(**sent), ServerLibrary(host)).visit
    try:
        content = (
            standalone.page(visit.trace, visit.language).encode()
            if name == "attention.html"
            else visit.trace.to_bytes()
        )
    except InputError as error:
        raise HTTPException(422, error.message(visit.language)) from error
    return Response(content, media_type="application/octet-stream")


async def asset(request: Request) -> Response:
    """The version changes with the content, so browsers may keep it for good. A retry adds a suffix to it."""
    name, current = request.path_params["name"], request.path_params["version"].startswith(assets.VERSION)
    headers = {"Cache-Control": "public, max-age=31536000, immutable" if current else "no-store"}
    if name == "plotly.js":
        return FileResponse(assets.PLOTLY, headers=headers, media_type="text/javascript")
    if name not in assets.TEXTS:
        raise HTTPException(404)
    return Response(assets.TEXTS[name], headers=headers, media_type=assets.MEDIA_TYPES[PurePath(name).suffix])
