"""What the host asked for on the command line, and the secret that makes a browser the host's."""

import secrets
import socket
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread

import psutil
import streamlit as st

from transformer.catalogue import phrase, terminal_language
from transformer.running.model import Model

EVERY_NETWORK = (None, "0.0.0.0", "::")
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
        host = st.get_option("server.address")
        address = address_at("127.0.0.1" if host in EVERY_NETWORK else host)
        return f"{address}#token={token}" if self.enabled else address


RIGHTS = HostRights()


def address_at(host: str) -> str:
    port, base = st.get_option("server.port"), st.get_option("server.baseUrlPath")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{port}/{base.strip('/')}".rstrip("/") + "/"


def network_hosts() -> list[str]:
    """This computer's addresses on the networks that it has joined."""
    found = [each for network in psutil.net_if_addrs().values() for each in network if each.family == socket.AF_INET]
    return [each.address for each in found if not each.address.startswith(("127.", "169.254."))]


def announce() -> None:
    """Prints the host's link and those for a class, and opens the first."""
    words = "shell.host_link" if RIGHTS.enabled else "shell.plain_link"
    print(phrase(words, terminal_language(), link=RIGHTS.link(RIGHTS.secret)), flush=True)
    if st.get_option("server.address") in EVERY_NETWORK:
        for host in network_hosts():
            print(phrase("shell.network_link", terminal_language(), link=address_at(host)), flush=True)
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=[RIGHTS.link(RIGHTS.single_use)], daemon=True).start()
