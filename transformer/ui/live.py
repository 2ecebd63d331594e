"""Views that answer the browser directly. A step or a click then costs one small request, and no Streamlit rerun."""

import itertools
import secrets
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from transformer.views.panel import Payload

Respond = Callable[[list[Payload]], Payload]  # applies actions, and gives the view's data; it may not use Streamlit

_REVISIONS = itertools.count()


class LiveView:
    """One visitor's view. Only that visitor's page knows its token, and it ends with their session."""

    respond: Respond

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(16)
        self.answered = 0
        self.lock = threading.Lock()
        OPEN[self.token] = self

    def answer(self, actions: list[Payload]) -> Payload:
        with self.lock:
            fresh = [action for action in actions if action["id"] > self.answered]
            self.answered = max((action["id"] for action in fresh), default=self.answered)
            # The revision lets the page ignore an answer that a newer one has overtaken.
            return self.respond(fresh) | {"answered": self.answered, "token": self.token, "revision": next(_REVISIONS)}


OPEN: WeakValueDictionary[str, LiveView] = WeakValueDictionary()
