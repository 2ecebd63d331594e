"""What the server offers besides Streamlit: the views' script, styles and Plotly, and answers for live views."""

import gc
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from importlib.metadata import version

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from transformer.errors import InputError
from transformer.ui import live
from transformer.views import assets

_TEXTS = {
    "views.js": (f"{assets.script()}\nexport {{ mount }};\n", "text/javascript"),
    "style.css": (assets.read("style.css"), "text/css"),
}

# The address changes with the content, so browsers may keep it for good.
ASSETS = "/glass/" + sha256(repr((_TEXTS, version("plotly"))).encode()).hexdigest()[:12]
_KEEP = {"Cache-Control": "public, max-age=31536000, immutable"}


async def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name == "plotly.js":
        return FileResponse(assets.PLOTLY, headers=_KEEP, media_type="text/javascript")
    if name not in _TEXTS:
        return Response(status_code=404)
    content, kind = _TEXTS[name]
    return Response(content, headers=_KEEP, media_type=kind)


async def answer(request: Request) -> Response:
    view = live.OPEN.get(request.path_params["token"])
    if view is not None:
        with suppress(InputError):  # its model is gone; a rerun will say so
            return JSONResponse(await run_in_threadpool(view.answer, await request.json()))
    return Response(status_code=404)


ROUTES = [Route(ASSETS + "/{name}", asset), Route("/glass/live/{token}", answer, methods=["POST"])]


@asynccontextmanager
async def without_delay(app: st.App) -> AsyncIterator[None]:
    """Streamlit leaves Nagle's algorithm on, which holds each answer back 40 ms, and does not expose its socket."""
    for each in gc.get_objects():
        if type(each) is socket.socket:
            with suppress(OSError):  # closed, or not TCP
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    yield
