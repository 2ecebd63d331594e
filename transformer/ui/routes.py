"""What the server offers besides Streamlit: screens, files to save, and the browser's modules.

Each route matches under any prefix, so it does not matter whether a proxy strips its own.
"""

import gc
import threading
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING

from anyio import CapacityLimiter, to_thread
from cachetools import LRUCache, cached
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from transformer.ui.hosting import is_host
from transformer.ui.requests import checked_body
from transformer.ui.right_of_way import TRAFFIC
from transformer.views import assets

if TYPE_CHECKING:
    from transformer.ui.answers import Answers
    from transformer.views.page import Page

MOST_AT_ONCE = 128  # so that passes waiting for their turn leave threads for clicks

Pages = Callable[[], Mapping[str, "Page"]]


@cached(LRUCache(1), condition=threading.Condition())
def answers(pages: Pages) -> "Answers":
    """Importing torch takes seconds, so it is done late, and by one thread while the others wait."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    from transformer.ui.answers import Answers

    loaded = Answers(pages())
    register_module_forward_pre_hook(TRAFFIC.give_way)
    gc.freeze()  # or each full collection would stall every visitor while it walks all of torch
    return loaded


def routes(pages: Pages) -> list[Route]:
    threads = CapacityLimiter(MOST_AT_ONCE)

    async def answered(answer: Callable[[], Response]) -> Response:
        with TRAFFIC.answering():
            return await to_thread.run_sync(answer, limiter=threads)

    async def screen(request: Request) -> Response:
        sent, host = await checked_body(request), is_host(request.headers)
        return await answered(lambda: answers(pages).screen(sent, host))

    async def file(request: Request) -> Response:
        sent, host = await checked_body(request), is_host(request.headers)
        return await answered(lambda: answers(pages).file(sent, host, request.path_params["name"]))

    return [
        Route("/{prefix:path}glass/screen", screen, methods=["POST"]),
        Route("/{prefix:path}glass/file/{name}", file, methods=["POST"]),
        Route("/{prefix:path}glass/assets/{version}/{name}", asset),
    ]


async def asset(request: Request) -> Response:
    """The version changes with the content, so browsers may keep it for good. A retry adds a suffix to it."""
    name, current = request.path_params["name"], request.path_params["version"].startswith(assets.VERSION)
    headers = {"Cache-Control": "public, max-age=31536000, immutable" if current else "no-store"}
    if name == "plotly.js":
        return FileResponse(assets.PLOTLY, headers=headers, media_type="text/javascript")
    if name not in assets.TEXTS:
        raise HTTPException(404)
    return Response(assets.TEXTS[name], headers=headers, media_type=assets.MEDIA_TYPES[PurePath(name).suffix])
