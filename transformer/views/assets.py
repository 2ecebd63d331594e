"""The browser's script and styles, and the copy of Plotly that ships inside the `plotly` package."""

import json
import re
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from transformer.catalogue import ENTRIES

FOLDER = Path(__file__).parent / "browser"
PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


def read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


@lru_cache(maxsize=1)
def script() -> str:
    """`mount.js` and all it imports as one script, which also works inside a single HTML file."""
    words = {key.removeprefix("browser."): entry for key, entry in ENTRIES.items() if key.startswith("browser.")}
    modules = {"catalogue.js": f"const CATALOGUE = {json.dumps(words)};"}

    def add(name: str) -> None:
        if name not in modules:
            source = read(name)
            for imported in _IMPORT.findall(source):
                add(imported)
            modules[name] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)

    add("mount.js")
    return "\n".join(modules.values())
