"""One plain spelling for the many ways in which a sentence gets typed."""

import re
import unicodedata
from collections.abc import Callable

from opencc import OpenCC

_TO_SIMPLIFIED = OpenCC("t2s")
HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_CHINESE = f"[{HAN}，。、？！：；]"
_STRAIGHT_QUOTES = str.maketrans("‘’“”「」", '\'\'""""')
_FULL_WIDTH = str.maketrans(",.?!:;", "，。？！：；")
_HALF_WIDTH = str.maketrans("。、", ".,")


def simplified(text: str) -> str:
    return text if text.isascii() else str(_TO_SIMPLIFIED.convert(text))


def plain(text: str) -> str:
    """Evens out character width, quotes and spaces, and gives each script its own punctuation."""
    text = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)
    if not text.isprintable():
        text = "".join(each for each in text if each.isspace() or unicodedata.category(each) not in ("Cc", "Cf"))
    text = re.sub(r" (?=[,.?!:;](?: |$))", "", " ".join(text.split()))
    if not has_chinese(text):
        return text.translate(_HALF_WIDTH)
    # Marks inside 2:30, 1,000, 3.14 and "..." are not the sentence's punctuation.
    marks = rf"[?!;]|(?<!\d)[,:]|[,:](?!\d)|(?<=[{HAN}])\.(?!\.)"
    text = re.sub(marks, lambda mark: mark[0].translate(_FULL_WIDTH), text)
    return re.sub(f"(?<={_CHINESE}) | (?={_CHINESE})", "", text)


def has_chinese(text: str) -> bool:
    return re.search(f"[{HAN}]", text) is not None


SPELLINGS: dict[str, Callable[[str], str]] = {
    "as_typed": lambda text: text,
    "plain": plain,
    "simplified": lambda text: plain(simplified(plain(text))),
}
