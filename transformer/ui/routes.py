"""Serves the browser's script, its styles and Plotly from this server, so that nothing loads from another host."""

from hashlib import sha256
from importlib.metadata import version

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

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


ROUTES = [Route(ASSETS + "/{name}", asset)]
