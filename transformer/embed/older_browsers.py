"""Adds `older_browsers.js` to the head of Streamlit's page. We alter nothing else that Streamlit serves."""

from html import escape
from importlib.resources import files

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from transformer.catalogue import LANGUAGES, phrase
from transformer.export.assets import text_of

NOTICE = "".join(f'<p lang="{each}">{escape(phrase("older_browsers.too_old", each))}</p>' for each in LANGUAGES)
SCRIPT = f'<script data-too-old="{escape(NOTICE)}">{text_of("embed/browser/older_browsers.js")}</script>'
STREAMLITS_PAGE = (files("streamlit") / "static" / "index.html").read_bytes()
OUR_PAGE = STREAMLITS_PAGE.replace(b"</title>", b"</title>" + SCRIPT.encode(), 1)

# With these, the page could come compressed, or the browser could keep a copy without the script.
UNWANTED = (b"accept-encoding", b"if-none-match", b"if-modified-since")


def with_head_script(app: ASGIApp) -> ASGIApp:
    """ASGI middleware. Streamlit serves its page at many addresses, so the page is known by its content."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in Headers(scope=scope).get("accept", ""):
            return await app(scope, receive, send)
        held: list[Message] = []

        async def send_ours(message: Message) -> None:
            if message["type"] == "http.response.start":
                held.append(message)
            elif message.get("body") == STREAMLITS_PAGE:
                await HTMLResponse(OUR_PAGE, headers={"Cache-Control": "no-cache"})(scope, receive, send)
            else:
                if held:
                    await send(held.pop())
                await send(message)

        headers = [(name, value) for name, value in scope["headers"] if name not in UNWANTED]
        await app({**scope, "headers": headers}, receive, send_ours)

    return serve
