"""What the browser may ask, and what it gets back. Values of a link are checked where they are read."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Union

import msgspec
from msgspec import Meta, Struct

from transformer.errors import InputError
from transformer.ui.protocol import Action, Block, Credit, Poll

MAX_BYTES = 256_000
MAX_ACTIONS = 64

_ROOT = Path(__file__).parents[2]
PROTOCOLS = [
    import_module(".".join(path.relative_to(_ROOT).with_suffix("").parts))
    for path in _ROOT.glob("transformer/**/protocol.py")
]


def kinds_of(base: type[Struct]) -> list[type[Struct]]:
    """Every kind of block, or of action. A class that has subclasses is no kind itself."""
    return [kind for each in base.__subclasses__() for kind in kinds_of(each) or [each]]


if TYPE_CHECKING:
    AnyAction = Action
else:
    AnyAction = Union[*kinds_of(Action)]

Values = Annotated[dict[str, str], Meta(max_length=300)]


class ViewState(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a link holds. A screen is made from it alone, so any server can answer any request."""

    page: str
    run: Values = {}
    params: Values = {}


class ScreenRequest(ViewState, tag="screen", tag_field="kind"):
    actions: Annotated[list[AnyAction], Meta(max_length=MAX_ACTIONS)] = []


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


class QrCodeRequest(Struct, tag="qr_code", tag_field="kind", forbid_unknown_fields=True):
    link: Annotated[str, Meta(pattern="^[!-~]+$", max_length=2953)]  # as much ASCII as a code holds


Request = ScreenRequest | FileRequest | AssetRequest | QrCodeRequest


class Response(ViewState, kw_only=True):
    top: Block
    body: Block | None  # a page that is written in Streamlit has none, nor has a text that cannot run
    credit: Credit
    notes: list[str]
    prefetch: Action | None
    poll: Poll | None


class Reply(Struct):
    """It answers one request. The bytes of a file travel beside it."""

    response: Response | None = None
    error: str = ""


class Message(Struct):
    """From the browser."""

    id: int
    request: str
    language: Literal["en", "zh"] = "en"
    token: str = ""


class LoadedModel(Struct):
    """One that the host has just opened, with the sentence of an example."""

    id: str
    model: str
    text: str | None


class AppSettings(Struct):
    """For the view whose state is the address."""

    pages: list[str]
    secret: str
    loaded: LoadedModel | None


class Envelope(Struct):
    """To the browser. A view has either a `start` or an `app`. With neither, it comes from a page of the app."""

    script_run: str = ""  # when it changes, the browser sends any unanswered request again
    key: str = ""  # of the view
    start: ViewState | None = None
    app: AppSettings | None = None
    page: str = ""
    params: dict[str, str] = {}  # of a page that is written in Streamlit, for the address
    answers: int = 0  # the id of a message
    reply: Reply | None = None


def decoded(text: str) -> Request:
    if len(text) > MAX_BYTES:
        raise InputError("request_too_large")
    try:
        return msgspec.json.decode(text, type=Request)
    except (ValueError, RecursionError) as error:
        raise InputError("bad_request", reason=str(error)[:200]) from None
