"""What the host asked for on the command line, and who counts as the host."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import streamlit as st

import transformer

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")

OFFERED: dict[str, "transformer.Model"] = {}  # named with --model, and kept loaded
host_rights = True


def set_up(models: Sequence[str], with_host_rights: bool) -> None:
    global host_rights
    host_rights = with_host_rights
    OFFERED.update({model.name: model for model in map(transformer.load, models)})


def is_host(headers: Mapping[str, str]) -> bool:
    """Only the host may open folders and download models. A proxy or a relay shows in a visitor's headers."""
    if not host_rights or st.get_option("server.address") not in LOOPBACK:
        return False
    names = [host_of(f"//{headers.get('host', '')}")[0], host_of(headers.get("origin", "//localhost"))[0]]
    return all(name in LOOPBACK for name in names) and not any(header in headers for header in PROXY_HEADERS)


def is_same_origin(headers: Mapping[str, str]) -> bool:
    """A program that is not a browser sends neither header, and has no visitor to act for."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    if "origin" not in headers:
        return True
    name, port = host_of(headers["origin"])
    served = (host_of(f"//{headers.get(header, '')}") for header in ("host", "x-forwarded-host"))
    return name is not None and any(each in ((name, port), (name, None)) for each in served)  # proxies drop the port


def host_of(url: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname, parts.port
    except ValueError:
        return None, None
