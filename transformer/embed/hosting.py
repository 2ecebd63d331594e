"""What the host asked for on the command line, and the secret that makes a browser the host's."""

import secrets
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread

import streamlit as st

from transformer.catalogue import phrase, terminal_language
from transformer.running.model import Model

OFFERED: dict[str, Model] = {}  # named with --model, and kept loaded
PAGE_FOLDERS: list[Path] = []  # named with --pages


@dataclass
class HostRights:
    """Only the host may open folders and download models."""

    enabled: bool = True
    secret: str = field(default_factory=secrets.token_urlsafe)
    # Other users of this computer can read a browser's command line, so the link that opens it works only once.
    single_use: str = field(default_factory=secrets.token_urlsafe)

    def admit(self, token: str) -> bool:
        if self.enabled and secrets.compare_digest(token.encode(), self.single_use.encode()):
            self.single_use = secrets.token_urlsafe()
            return True
        return self.enabled and secrets.compare_digest(token.encode(), self.secret.encode())

    def link(self, token: str) -> str:
        """A browser sends nothing after the # to a server, so the token reaches no log."""
        host, port, base = (st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath"))
        host = "127.0.0.1" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        address = f"{scheme}://{host}:{port}/{base.strip('/')}".rstrip("/")
        return f"{address}/#token={token}" if self.enabled else f"{address}/"


RIGHTS = HostRights()


def announce() -> None:
    """Prints the host's link, and opens it."""
    words = "shell.host_link" if RIGHTS.enabled else "shell.plain_link"
    print(phrase(words, terminal_language(), link=RIGHTS.link(RIGHTS.secret)), flush=True)
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=[RIGHTS.link(RIGHTS.single_use)], daemon=True).start()
