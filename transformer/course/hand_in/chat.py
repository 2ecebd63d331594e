"""Finds the entries in a pasted chat or a file, among time stamps, names, quotes and other messages."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_EXCERPT = 100

_WRAP = r"[\s>|\\]{0,40}"  # a line may be wrapped anywhere, also inside a quote
_START = re.compile(_WRAP.join(["G", "L", "A", "S", "S", "-", r"(\d{1,3})", "-"]), re.IGNORECASE)
_END = re.compile(_WRAP.join("-END"), re.IGNORECASE)
_TIME = r"(?<!\d)\d{1,2}[:.]\d\d(?!\d)"
_STAMPED = re.compile(rf"^.{{0,60}}?{_TIME}")
_HEADER = re.compile(rf"\n.{{0,60}}?{_TIME}(?:.{{0,80}}?: |.*)")  # "[10:02] Name: ", or a line of its own
_CODE = re.compile("[A-Z2-7]*", re.IGNORECASE | re.ASCII)


class Message(NamedTuple):
    line: int
    excerpt: str  # of an entry: what stands before it, which is usually its sender
    version: int | None = None  # none for an unrelated message
    code: str = ""
    is_whole: bool = False


def messages(text: str) -> Iterator[Message]:
    text = _plain(text)
    starts = list(_START.finditer(text))
    line, done = 1, 0
    for start, limit in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
        before = text[done : start.start()].split("\n")
        others = before[: -_header_lines(before)]
        yield from _unrelated(others, line)
        line += len(before) - 1
        if end := _END.search(text, start.end(), limit):
            code, done = "".join(_CODE.findall(_HEADER.sub("", text[start.end() : end.start()]))), end.end()
        else:
            code = _CODE.findall(text, start.end(), limit)[0]
            done = start.end() + len(code)
        done = _end_of_line(text, done, limit)
        yield Message(line, _excerpt(before[len(others) :]), int(start[1]), code.upper(), bool(end))
        line += text.count("\n", start.start(), done)
    yield from _unrelated(text[done:].split("\n"), line)


def _plain(text: str) -> str:
    """Without the invisible characters that chats put into long words, and with one kind of line break and hyphen."""
    text = unicodedata.normalize("NFKC", "\n".join(text.replace("\0", "").splitlines())).expandtabs(1)
    table = {ord(each): None for each in set(text) if unicodedata.category(each) in ("Cf", "Cc", "Cs") and each != "\n"}
    return text.translate(table | dict.fromkeys(map(ord, "‐–—−"), "-"))


def _end_of_line(text: str, at: int, limit: int) -> int:
    """Unless the next entry starts on this line."""
    return max(text.find("\n", at, limit), at)


def _header_lines(before: list[str]) -> int:
    """How many of the lines before an entry belong to it: its own, and a sender and a time stamp just above."""
    if _STAMPED.match(before[-1]):
        return 1
    for count, line in enumerate(reversed(before[-4:-1])):
        if _STAMPED.match(line):
            lacks_sender = not re.search(r"[^\W\d年月日上下午]", re.sub(r"\b[AP]M\b", "", line))
            return min(count + 2 + lacks_sender, len(before))
        if line.strip():
            break
    return 1


def _unrelated(lines: list[str], first: int) -> Iterator[Message]:
    """A message ends at an empty line, or where a time stamp starts another."""
    found: list[tuple[int, list[str]]] = []
    for at, line in enumerate(lines):
        if not (at and lines[at - 1].strip()) or (_STAMPED.match(line) and _STAMPED.match(found[-1][1][0])):
            found.append((first + at, []))
        found[-1][1].append(line)
    return (Message(at, _excerpt(own)) for at, own in found if re.search(r"[^\s>`*_~|]", "".join(own)))


def _excerpt(lines: list[str]) -> str:
    words = " ".join(" ".join(lines).split())
    return words if len(words) <= LONGEST_EXCERPT else f"{words[:LONGEST_EXCERPT]}…"
