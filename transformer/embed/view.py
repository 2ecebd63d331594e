"""One view on a page or in a notebook. It answers requests, whichever carrier brings them."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

from transformer.catalogue import phrase
from transformer.embed import qr_code
from transformer.embed.files import all_weights, file_of
from transformer.embed.model_store import ServerModels
from transformer.embed.own_page import OWN, OwnPage
from transformer.embed.requests import (
    AssetRequest,
    FileRequest,
    QrCodeRequest,
    Reply,
    ScreenRequest,
    ViewState,
    decoded,
)
from transformer.embed.screen import Bar, respond
from transformer.embed.turns import AT_THE_MODEL, turn_of
from transformer.errors import InputError
from transformer.export import assets
from transformer.trace.trace import Trace

MAX_FILE_BYTES = 180_000_000  # Streamlit sends no message of more than 200 MB


@dataclass(frozen=True)
class View:
    start: ViewState
    models: ServerModels
    bar: Bar
    trace: Trace | None = None  # shown on the page that the view starts on
    own_page: OwnPage | None = None

    @cached_property
    def _showing_trace(self) -> ServerModels:
        """Results are cached by model, so a trace that may have been edited gets a copy of its own."""
        return replace(self.models, own=self.models.own and replace(self.models.own), shown=self.trace)

    def reply(self, text: str, language: str) -> tuple[Reply, bytes]:
        """`language` is for an error. A fault of ours is logged, and leaves the screen as it was."""
        try:
            request = decoded(text)
            if isinstance(request, AssetRequest):
                return Reply(), assets.gzipped(request.name)
            if isinstance(request, QrCodeRequest):
                return Reply(), qr_code.png_of(request.link)
            with turn_of(request.run), AT_THE_MODEL.request():
                return self._reply(request)
        except InputError as error:
            return Reply(error=error.message(language)), b""
        except Exception as error:
            logging.getLogger(__name__).exception("A request failed")
            return Reply(error=phrase("errors.request_failed", language, reason=type(error).__name__)), b""

    def _reply(self, request: ScreenRequest | FileRequest) -> tuple[Reply, bytes]:
        if self.own_page and request.page == OWN:
            if isinstance(request, FileRequest):
                return Reply(), all_weights(self.own_page.trace(request, self.models))
            return Reply(self.own_page.respond(request, request.actions, self.models)), b""
        models = self._showing_trace if self.trace is not None and request.page == self.start.page else self.models
        if isinstance(request, FileRequest):
            content = file_of(request, models)
            if len(content) > MAX_FILE_BYTES:
                raise InputError("file_too_large", size=len(content) / 1e6, limit=MAX_FILE_BYTES / 1e6)
            return Reply(), content
        return Reply(respond(request, request.actions, models, self.bar)), b""
