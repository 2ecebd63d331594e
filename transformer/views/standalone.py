"""The attention view as self-contained HTML, for a notebook or a file. It needs no server and no network."""

import json
from dataclasses import asdict
from html import escape

from transformer.catalogue import LANGUAGES, phrase
from transformer.errors import InputError
from transformer.trace.trace import Trace
from transformer.views import assets, attention
from transformer.views.panel import Payload

MAX_NUMBERS = 20_000_000


def number_count(trace: Trace) -> int:
    shown = ("q", "k", "v", "masked", "weights", "heads")
    return sum(step.value.numel() for step in trace.steps.values() if step.address.role in shown)


def page(trace: Trace, language: str = "en") -> str:
    if language not in LANGUAGES:
        raise InputError("unknown_language", value=language)
    heads = attention.every_head(trace)
    if (count := number_count(trace)) > MAX_NUMBERS:
        raise InputError("too_large_for_html", count=count, limit=MAX_NUMBERS)
    data = {
        "run": "",
        "kinds": attention.overview(trace),
        "heads": {name: numbers for each in heads for name, numbers in attention.opened(trace, *each).items()},
        "selection": asdict(attention.clearest_head(trace)),
    }
    transcript = trace.transcript
    if transcript.model == "pocket":
        heading = f"{transcript.text} ({phrase('shell.pocket', language)})"
    else:
        heading = f"{transcript.text} → {transcript.output}" if transcript.output else transcript.text
    return document(data, heading, language, assets.PLOTLY.read_text(encoding="utf-8"))


def document(data: Payload, heading: str, language: str, plotly: str) -> str:
    template = (assets.FOLDER / "standalone.html").read_text(encoding="utf-8")
    return template.format(
        language=language,
        heading=escape(heading),
        style=assets.TEXTS["style.css"],
        plotly=plotly,
        imports=json.dumps({"imports": assets.inlined("standalone.js")}),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no token can close the <script>
    )


def inline(trace: Trace) -> str:
    """In a frame of its own, where it cannot disturb the notebook's page."""
    try:
        document = escape(page(trace))
    except InputError as error:
        return f"<p>{escape(str(error))}</p>"
    return f'<iframe title="Attention" style="width: 100%; height: 860px; border: 0" srcdoc="{document}"></iframe>'
