"""All the Python that leans on Streamlit's internals. `views/browser/streamlit.js` is its twin in the browser."""

import gc
import socket
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Our navigation stands where Streamlit's header is. Its theme menu stays.
STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 0 1.5rem 2rem; }
[data-testid="stMainBlockContainer"] > [data-testid="stVerticalBlock"] { gap: 0; }
[data-testid="stHeader"], [data-testid="stHeader"] * { background: none; pointer-events: none; }
[data-testid="stHeader"] [data-testid="stMainMenu"] * { pointer-events: auto; }
[data-testid="stStatusWidget"] { display: none; }
[data-stale="true"] { opacity: 1; }
@media (max-width: 640px) { [data-testid="stMainBlockContainer"] { padding-inline: 0.75rem; } }
</style>"""


def stop_delaying_answers() -> None:
    """Streamlit leaves Nagle's algorithm on, which holds each answer back 40 ms, and does not expose its socket."""
    for each in gc.get_objects():
        if type(each) is socket.socket:
            with suppress(OSError):  # closed, or not TCP
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class WithoutErrorDialogs:
    """Streamlit's "Connection error" covers the page for up to a minute after the server is back. We have our own."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def altered(message: Message) -> None:
            if "body" in message:  # the space keeps its length
                message["body"] = message["body"].replace(b'"blockErrorDialogs":false', b'"blockErrorDialogs": true')
            await send(message)

        await self.app(scope, receive, altered if scope.get("path", "").endswith("/_stcore/host-config") else send)
