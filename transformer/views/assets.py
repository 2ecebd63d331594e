"""The browser's code with its strings and styles, and the copy of Plotly that ships inside the `plotly` package."""

import gzip
import json
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from transformer.catalogue import ENTRIES, LANGUAGES
from transformer.views import glossary
from transformer.views.run_link import FIELDS

FOLDER = Path(__file__).parent / "browser"
PACKAGE = Path(__file__).parents[1]


def text_of(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def as_script(data: object) -> str:
    """JSON in which no token can close a <script>."""
    return json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")


STYLE = text_of("style.css")

# What the scripts know as `FROM_PYTHON`.
_DATA = {
    "words": {key.removeprefix("browser."): entry for key, entry in ENTRIES.items() if key.startswith("browser.")},
    "glossary": {language: glossary.entries(language) for language in LANGUAGES},
    "runFields": FIELDS,
    "style": STYLE + text_of("app.css"),
}
_BUNDLE = (PACKAGE / "glass.bundle.js").read_text(encoding="utf-8")  # `npm run build` makes it from our scripts
SCRIPT = f"const FROM_PYTHON = {as_script(_DATA)};\n{_BUNDLE}export default Glass;"


@lru_cache(2)
def gzipped(name: str) -> bytes:
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    return gzip.compress(plotly.read_bytes() if name == "plotly.js" else SCRIPT.encode(), compresslevel=6)


def filled(template: str, **blanks: str) -> str:
    """One of the HTML files, with markup in its blanks."""
    return text_of(template).format(**blanks)
