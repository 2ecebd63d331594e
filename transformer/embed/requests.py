"""What the browser may ask, and what it gets back. Values of a link are checked where they are read."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from transformer.errors import InputError
from transformer.ui.blocks import Block
from transformer.ui.context import Poll

MAX_BYTES = 256_000
MAX_ACTIONS = 64
MAX_PREFETCHED = 2

Action = dict[str, Any]
Values = Annotated[dict[str, str], Meta(max_length=300)]


class ViewState(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a link holds. A screen is made from it alone, so any server can answer any request."""

    page: str
    run: Values = {}
    params: Values = {}


class ScreenRequest(ViewState, tag="screen", tag_field="kind"):
    actions: Annotated[list[Action], Meta(max_length=MAX_ACTIONS)] = []


class PrefetchRequest(ViewState, kw_only=True, tag="prefetch", tag_field="kind"):
    """Asks for one screen for each of the actions."""

    actions: Annotated[list[Action], Meta(max_length=MAX_PREFETCHED)]


class FileRequest(ViewState, kw_only=True, tag="file", tag_field="kind"):
    name: Literal[
        "attention.html",
        "trace.safetensors",
        "tour.html",
        "weights.json",
        "write_it_yourself.ipynb",
        "write_it_yourself.zh.ipynb",
    ]


class AssetRequest(Struct, tag="asset", tag_field="kind", forbid_unknown_fields=True):
    name: Literal["glass.js", "plotly.js"]


Request = ScreenRequest | PrefetchRequest | FileRequest | AssetRequest


class Response(ViewState, kw_only=True):
    top: Block
    body: Block | None  # a page that is written in Streamlit has none, nor has a text that cannot run
    credit: dict[str, str]
    notes: list[str]
    prefetch: list[Action]
    poll: Poll | None


class Reply(Struct):
    """It answers one request. The bytes of a file travel beside it."""

    response: Response | None = None
    prefetched: list[Response] = []
    error: str = ""


def decoded(text: str) -> Request:
    if len(text) > MAX_BYTES:
        raise InputError("request_too_large")
    try:
        return msgspec.json.decode(text, type=Request)
    except (ValueError, RecursionError) as error:
        raise InputError("bad_request", reason=str(error)[:200]) from None
