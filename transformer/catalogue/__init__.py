"""Every user-facing string, in English and Simplified Chinese.

The key "errors.empty_text" names the entry `empty_text` of `errors.toml`.
"""

import os
import tomllib
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "简体中文"}

ENTRIES: dict[str, dict[str, str]] = {
    f"{path.stem}.{name}": entry
    for path in Path(__file__).parent.glob("*.toml")
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def phrase(key: str, language: str, /, **values: object) -> str:
    return ENTRIES[key][language].format(**values)


def terminal_language() -> str:
    return "zh" if os.environ.get("LANG", "").startswith("zh") else "en"
