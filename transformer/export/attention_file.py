"""The attention view as self-contained HTML, for a notebook or a file. It needs no server and no network."""

from html import escape

import msgspec

from transformer.analysis.heads import clearest_head
from transformer.catalogue import LANGUAGES, phrase
from transformer.checkpoints.pocket import POCKETS
from transformer.errors import InputError
from transformer.export import assets
from transformer.topics.attention import maps
from transformer.topics.attention.layout import layout
from transformer.topics.attention.protocol import Attention, Selection
from transformer.trace.address import attention_step
from transformer.trace.trace import Trace
from transformer.ui.protocol import Credit

MAX_NUMBERS = 20_000_000
MOST_TOKENS_AS_TEXT = 24


def require_small(trace: Trace) -> None:
    shown = ("q", "k", "v", "masked", "weights", "heads")
    if (count := sum(step.value.numel() for step in trace.steps.values() if step.address.role in shown)) > MAX_NUMBERS:
        raise InputError("too_large_for_html", count=count, limit=MAX_NUMBERS)


def require_language(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError("unknown_language", value=language)


def credit(trace: Trace, language: str) -> Credit:
    """Whose numbers these are, for a title."""
    transcript = trace.transcript
    sentence = transcript.text
    if transcript.model in POCKETS and not transcript.forced:
        sentence += f" ({phrase('shell.not_a_translation', language)})"
    elif transcript.output:
        sentence += f" → {transcript.output}" + f" ({phrase('shell.given_target', language)})" * transcript.forced
    if any(step.edited for step in trace.steps.values()):
        sentence += f" ({phrase('shell.edited_run', language)})"
    return Credit(transcript.model, sentence)


def page(trace: Trace, language: str = "en", selection: Selection | None = None) -> str:
    require_language(language)
    require_small(trace)
    heads = {name: numbers for each in maps.every_head(trace) for name, numbers in maps.opened(trace, *each).items()}
    shown = Attention(maps.overview(trace, with_words=True), heads, selection or Selection(*clearest_head(trace)))
    return document(shown, credit(trace, language), language)


def document(shown: Attention, about: Credit, language: str) -> str:
    return assets.filled(
        "export/attention_file.html",
        language=language,
        heading=escape(f"{about.model} · {about.sentence}"),
        style=assets.STYLE,
        script=assets.SCRIPT,
        data=assets.as_script(shown),
        credit=assets.as_script(about),
    )


def inline(trace: Trace) -> str:
    """In a frame, where it cannot disturb the notebook's page; and as text, for where frames are stripped."""
    try:
        return framed(page(trace)) + as_text(trace)
    except InputError as error:
        return f"<p>{escape(str(error))}</p>{as_text(trace)}"


def framed(content: str) -> str:
    return (
        f'<iframe title="Attention" style="width: 100%; height: 860px; border: 0" srcdoc="{escape(content)}"></iframe>'
    )


def as_text(trace: Trace, kind: str = "", by_words: bool = False) -> str:
    """The clearest head as a table. A `kind` stands in for the name of its step."""
    head = clearest_head(trace)
    name = attention_step(head.kind, head.layer)
    shown = layout(trace, head.kind, by_words=by_words)
    queries, keys = ([each.label for each in axis[:MOST_TOKENS_AS_TEXT]] for axis in shown)
    weights = shown.merged(trace[name][0, head.head])[: len(queries), : len(keys)].tolist()
    rows = [
        ["", *keys],
        *([query, *(f"{each:.2f}" for each in row)] for query, row in zip(queries, weights, strict=True)),
    ]
    table = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    summary = phrase(
        "shell.as_text",
        "en",
        step=f"{kind}.{head.layer}" if kind else name,
        head=head.head,
        count=MOST_TOKENS_AS_TEXT,
        **msgspec.structs.asdict(credit(trace, "en")),
    )
    return f"<details><summary>{escape(summary)}</summary><table>{table}</table></details>"
