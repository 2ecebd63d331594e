"""Every user-facing string, in English and Simplified Chinese.

Strings stand in TOML files, beside the code that says them. The key "errors.empty_text" names the entry `empty_text`
of a file called `errors.toml`. Several folders may have a file of the same name.
"""

import os
import tomllib
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "简体中文"}

FILES = [path for path in Path(__file__).parents[1].rglob("*.toml") if path.parent.name != ".streamlit"]
ENTRIES: dict[str, dict[str, str]] = {
    f"{path.stem}.{name}": entry
    for path in FILES
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def phrase(key: str, language: str, /, **values: object) -> str:
    return ENTRIES[key][language].format(**values)


def terminal_language() -> str:
    return "zh" if os.environ.get("LANG", "").startswith("zh") else "en"
