"""The browser's modules and styles, and the copy of Plotly that ships inside the `plotly` package."""

import base64
import json
import re
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from transformer.catalogue import ENTRIES, LANGUAGES
from transformer.views import glossary

FOLDER = Path(__file__).parent / "browser"
PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_WORDS = {key.removeprefix("browser."): entry for key, entry in ENTRIES.items() if key.startswith("browser.")}
_GLOSSARY = {language: glossary.entries(language) for language in LANGUAGES}
_IMPORT = re.compile(r'^(import .* from )"\./(.+)";$', re.MULTILINE)

TEXTS = {path.name: path.read_text(encoding="utf-8") for path in sorted(FOLDER.iterdir()) if path.suffix in MEDIA_TYPES}
TEXTS["catalogue.js"] = (
    f"export const CATALOGUE = {json.dumps(_WORDS)};\nexport const GLOSSARY = {json.dumps(_GLOSSARY)};\n"
)
VERSION = sha256(repr((TEXTS, version("plotly"))).encode()).hexdigest()[:12]


def imported_by(name: str) -> set[str]:
    """The module, and all that it needs."""
    return {name}.union(*(imported_by(each) for _, each in _IMPORT.findall(TEXTS[name])))


def inlined(name: str) -> dict[str, str]:
    """An import map that holds those modules themselves, for a single HTML file. Each is "glass/NAME" in it."""
    sources = {each: _IMPORT.sub(r'\1"glass/\2";', TEXTS[each]) for each in sorted(imported_by(name))}
    return {
        f"glass/{each}": f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
        for each, source in sources.items()
    }


def filled(template: str, **blanks: str) -> str:
    """One of the HTML files, with markup in its blanks."""
    return (FOLDER / template).read_text(encoding="utf-8").format(**blanks)
