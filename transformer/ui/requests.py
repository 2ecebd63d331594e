"""Checks what the browser sends. Values of the link are checked where they are read; here, all that holds them."""

import json
import re
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest

from transformer.ui.hosting import is_same_origin

MAX_BYTES = 256_000
MAX_ACTIONS = 64
MAX_VALUES = 200
MAX_AXES = 8
LARGEST_NUMBER = 10_000_000

_ACTION_FIELDS = {
    str: ("to", "step", "name", "switch", "kind", "text", "block", "value"),
    int: ("move", "seek", "layer", "head", "token", "written", "finding", "row", "column", "rows", "columns"),
    bool: ("back", "hide", "history"),
    list: ("index",),
}
TYPE_OF = {field: kind for kind, fields in _ACTION_FIELDS.items() for field in fields}


async def checked_body(request: HttpRequest) -> dict[str, Any]:
    """The fields of a `views.screen.Request`."""
    if not is_same_origin(request.headers):
        raise HTTPException(403, "another origin")
    if request.headers.get("content-type", "").split(";")[0] != "application/json":
        raise HTTPException(415, "not application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise HTTPException(413, f"more than {MAX_BYTES} bytes")
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        raise HTTPException(400, "not JSON") from None

    checks = {"page": _is_text, "run": _is_link, "place": _is_link, "actions": _are_actions}
    if not isinstance(sent, dict) or "page" not in sent or not sent.keys() <= checks.keys():
        raise HTTPException(400, f"the fields are {', '.join(checks)}")
    for field, value in sent.items():
        if not checks[field](value):
            raise HTTPException(400, f"bad {field}")
    return sent


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not re.search("[\ud800-\udfff]", value)


def _is_number(value: object) -> bool:
    return type(value) is int and abs(value) <= LARGEST_NUMBER


def _is_link(value: object) -> bool:
    return isinstance(value, dict) and len(value) <= MAX_VALUES and all(map(_is_text, [*value, *value.values()]))


def _are_actions(value: object) -> bool:
    return isinstance(value, list) and len(value) <= MAX_ACTIONS and all(map(_is_action, value))


def _is_action(action: object) -> bool:
    return isinstance(action, dict) and "to" in action and all(_fits(field, value) for field, value in action.items())


def _fits(field: str, value: Any) -> bool:
    if type(value) is not TYPE_OF.get(field):
        return False
    if isinstance(value, list):
        return len(value) <= MAX_AXES and all(map(_is_number, value))
    return isinstance(value, bool) or _is_number(value) or _is_text(value)
