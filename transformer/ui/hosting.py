"""Which models this server offers, and to whom."""

from collections.abc import Sequence

import streamlit as st

import transformer

LOOPBACK = ("127.0.0.1", "localhost", "::1")

OFFERED: dict[str, "transformer.Model"] = {}  # named by the host with --model, and kept loaded


def offer(names: Sequence[str]) -> None:
    OFFERED.update({name: transformer.load(name) for name in names})


def visitor_is_host() -> bool:
    """Only then may a visitor open folders and download models. A proxy's headers give other visitors away."""
    proxied = any(header in st.context.headers for header in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    return st.get_option("server.address") in LOOPBACK and not proxied
