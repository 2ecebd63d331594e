"""What a student hands in, and its format. message.js writes it.

An entry is the text GLASS-1-CODE-END, where 1 is the format's version. CODE is a JSON array, compressed by zlib, whose
checksum reveals damage, and written in Base32, whose letters and digits no chat takes for Markdown or an emoji.
"""

import base64
import zlib
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from transformer.errors import InputError

FORMAT = 1
MAX_BYTES = 60_000  # before compression. A whole course takes about 1,500
MAX_QUESTIONS = 60

Short = Annotated[str, Meta(max_length=80)]
RunValues = Annotated[dict[str, str], Meta(max_length=30)]  # as in a link: the sentence, the model, and so on
Count = Annotated[int, Meta(ge=1, le=MAX_QUESTIONS)]


class Attempt(Struct, array_like=True, frozen=True):
    run: Annotated[int, Meta(ge=0)]  # its place among the entry's runs
    digest: Annotated[str, Meta(min_length=4, max_length=4)]  # the start of the digest of the question as it was asked
    answer: Short
    was_shown: int = 0  # 1 if the student had pressed "Show the answer"


class Answered(Struct, array_like=True, frozen=True):
    question: Annotated[str, Meta(pattern=r"^\w{1,40}\Z")]
    first: Attempt
    last: Attempt | None = None  # none if there was only one


class Entry(Struct, array_like=True, frozen=True):
    """Answers that are too many for one chat message come in parts. Each part is an entry that can be read alone."""

    name: Annotated[Short, Meta(pattern=r"\S")]
    browser: Short  # random. It tells a student who hands in again from another student of the same name
    made: int  # when the latest answer was given, in milliseconds by that browser's clock
    part: Count
    parts: Count
    runs: Annotated[list[RunValues], Meta(max_length=2 * MAX_QUESTIONS)]
    answers: Annotated[list[Answered], Meta(min_length=1, max_length=MAX_QUESTIONS)]

    def __post_init__(self) -> None:
        used = [attempt.run for each in self.answers for attempt in (each.first, each.last) if attempt]
        if max(used) >= len(self.runs) or self.part > self.parts:
            raise ValueError("it refers to what it does not hold")


def decoded(version: int, code: str) -> Entry:
    if version > FORMAT:
        raise InputError("hand_in_newer", version=version)
    try:
        inflater = zlib.decompressobj()
        content = inflater.decompress(base64.b32decode(code + "=" * (-len(code) % 8)), MAX_BYTES)
        if inflater.eof:  # only then has the checksum been compared
            return msgspec.json.decode(content, type=Entry)
    except (ValueError, zlib.error, RecursionError):
        pass
    raise InputError("hand_in_damaged")
