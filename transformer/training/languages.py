"""Which language a column or a file holds, by its name or by its script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

NAMES = {
    "en": "eng|english|英[文语語]",
    "zh": "cn|zho|cmn|chinese|mandarin|中文|汉语|漢語",
    "fr": "french|français|法[文语語]",
    "de": "german|deutsch|德[文语語]",
    "es": "spanish|español|西班牙[文语語]",
    "it": "italian|意大利[文语語]",
    "pt": "portuguese|葡萄牙[文语語]",
    "ru": "russian|俄[文语語]",
    "ja": "japanese|日本?[文语語]",
    "ko": "korean|[韩韓][文语語]",
    "ar": "arabic|阿拉伯[文语語]",
    "nl": "dutch|荷兰[文语語]",
    "vi": "vietnamese|越南[文语語]",
    "th": "thai|泰[文语語]",
    "src": "source",
    "tgt": "trg|target",
}
LANGUAGE = "|".join(f"{code}|{names}" for code, names in NAMES.items())

_IN_FILE_NAME = re.compile(rf"(|.*?[._ -])({LANGUAGE}|(?<=\.)[a-z]{{2}})(?:[_-](?:cn|tw|us|gb))?(?:\.txt)?", re.I)
_ENDS_IN_A_LANGUAGE = re.compile(rf"(?:.*[._ -])?(?:{LANGUAGE})[_-]", re.I)


def in_file_name(path: Path) -> tuple[Path, str] | None:
    """Of train.zh, zh.txt or train_en.txt: what its partner's name has too, and its language. Not of en-zh.txt."""
    found = _IN_FILE_NAME.fullmatch(path.name)
    return (path.parent / found[1], found[2]) if found and not _ENDS_IN_A_LANGUAGE.fullmatch(found[1]) else None


def code_of(name: str) -> str:
    """One spelling for "English", "en" and "英文"."""
    first = re.split(r"[\W_]", name.casefold())[0]
    return next((code for code, names in NAMES.items() if re.fullmatch(f"{code}|{names}", first)), name.casefold())


def script_of(sentences: Iterable[str]) -> str:
    """The commonest among their first letters, such as "LATIN" or "CJK"."""
    firsts = (next((unicodedata.name(each, "?") for each in text if each.isalpha()), "?") for text in sentences)
    return Counter(name.split()[0] for name in firsts).most_common(1)[0][0]
