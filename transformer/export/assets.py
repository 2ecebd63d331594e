"""The browser's code with its strings and styles, and the copy of Plotly that ships inside the `plotly` package."""

import gzip
import threading
from importlib.resources import files
from pathlib import Path

import msgspec
from cachetools import LRUCache, cached

from transformer.catalogue import ENTRIES, LANGUAGES
from transformer.course import glossary
from transformer.ui.run_params import FIELDS

PACKAGE = Path(__file__).parents[1]


def text_of(*paths: str) -> str:
    """Files of the package, joined. A path may be a pattern."""
    return "".join(file.read_text(encoding="utf-8") for path in paths for file in sorted(PACKAGE.glob(path)))


def as_script(data: object) -> str:
    """JSON in which no token can close a <script>."""
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


STYLE = text_of("ui/browser/style.css")

# What the scripts know as `FROM_PYTHON`.
_DATA = {
    "words": {key.removeprefix("browser."): entry for key, entry in ENTRIES.items() if key.startswith("browser.")},
    "glossary": {language: glossary.entries(language) for language in LANGUAGES},
    "runFields": FIELDS,
    "style": STYLE + text_of("ui/browser/app.css", "topics/*/*.css", "course/*.css"),
}
_BUNDLE = text_of("glass.bundle.js")  # `npm run build` makes it from our scripts
SCRIPT = f"const FROM_PYTHON = {as_script(_DATA)};\n{_BUNDLE}export default Glass;"


@cached(LRUCache(2), condition=threading.Condition())
def gzipped(name: str) -> bytes:
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    return gzip.compress(plotly.read_bytes() if name == "plotly.js" else SCRIPT.encode(), compresslevel=6)


def filled(template: str, **blanks: str) -> str:
    """One of the HTML files, with markup in its blanks."""
    return text_of(template).format(**blanks)
