"""Text on the page, in the visitor's language. What a visitor typed is never read as Markdown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape

import streamlit as st

from transformer.catalogue import phrase
from transformer.errors import InputError


def language() -> str:
    return str(st.session_state.get("lang", "en"))


def say(key: str, /, **values: object) -> str:
    return phrase(key, language(), **values)


def sayer(prefix: str) -> Callable[[object], str]:
    """A widget's `format_func`, which keeps the language of the run that drew the widget."""
    spoken = language()
    return lambda option: phrase(f"{prefix}{option}", spoken)


def text(content: str, style: str = "") -> None:
    role = ' role="alert"' if style == "problem" else ""
    st.html(f'<p class="gt-text {style}"{role}>{escape(content)}</p>')


def explain(key: str, /, **values: object) -> None:
    text(say(key, **values))


def notice(key: str, /, **values: object) -> None:
    text(say(key, **values), "notice")


def aside(key: str, /, **values: object) -> None:
    text(say(key, **values), "aside")


def labelled(label: str, content: str, remark: str = "") -> None:
    """A model's output, with what it is in front and a remark behind."""
    parts = f"<small>{escape(label)}</small> <b>{escape(content)}</b> <small>{escape(remark)}</small>"
    st.html(f'<p class="gt-text output">{parts}</p>')


def heading(key: str) -> None:
    st.html(f'<h2 class="gt-heading">{escape(say(key))}</h2>')


def table(header: Sequence[str], rows: Sequence[Sequence[object]], marked: int | None = None) -> None:
    def line(tag: str, cells: Sequence[object], style: str = "") -> str:
        return f'<tr class="{style}">' + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row, "marked" if number == marked else "") for number, row in enumerate(rows))
    st.html(f'<table class="gt-table">{line("th", header)}{body}</table>')


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        text(error.message(language()), "problem")
