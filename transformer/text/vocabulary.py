"""Text to tokens, and back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tokenizers import Tokenizer, decoders, models

from transformer.errors import InputError
from transformer.text.labels import readable
from transformer.text.spelling import HAN, SPELLINGS

MAX_CHARACTERS = 10_000
_WORD = re.compile(rf"[^\W\d_{HAN}]+(?:'[A-Za-z]+)?")

# Byte-level vocabularies write each of the 256 bytes as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {chr(byte): bytes([byte]) for byte in _PRINTABLE} | {
    chr(256 + number): bytes([byte]) for number, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}


@dataclass(frozen=True)
class Tokens:
    ids: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    control: list[bool] = field(default_factory=list)  # true at start, end and separator tokens

    def __add__(self, other: Tokens) -> Tokens:
        return Tokens(self.ids + other.ids, self.labels + other.labels, self.control + other.control)

    def __getitem__(self, part: slice) -> Tokens:
        return Tokens(self.ids[part], self.labels[part], self.control[part])

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    special: dict[int, str]  # tokens that stand for no text
    start: int | None = None
    ends: tuple[int, ...] = ()
    unknown: int | None = None
    mask: int | None = None
    spelling: str = "as_typed"
    folds_case: bool = False  # see `in_known_case`

    def encode(self, text: str, framed: bool = True) -> Tokens:
        """`framed` adds the control tokens that the model expects around its input."""
        if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
            raise InputError("not_text")
        if len(text) > MAX_CHARACTERS:
            raise InputError("too_many_characters", count=len(text), limit=MAX_CHARACTERS)
        text = SPELLINGS[self.spelling](text)
        encoding = self.tokenizer.encode(self.in_known_case(text) if framed else text, add_special_tokens=framed)
        if not text.strip() or all(encoding.special_tokens_mask):
            raise InputError("empty_text")
        tokens = self.tokens(encoding.ids)
        for position, (first, last) in enumerate(encoding.offsets):
            if tokens.ids[position] == self.unknown:
                tokens.labels[position] = readable([text[first:last].encode()])[0] + "(?)"
        return tokens

    def in_known_case(self, source: str) -> str:
        """A word is read in lower case where that makes fewer tokens: "MORNING" as "morning", not letter by letter."""
        if not self.folds_case or source == source.lower():
            return source

        def pieces(word: str) -> int:
            return len(self.tokenizer.model.tokenize(f"▁{word}"))

        return _WORD.sub(
            lambda word: word[0] if word[0].islower() else min(word[0], word[0].lower(), key=pieces), source
        )

    def lacks(self, text: str) -> list[str]:
        """The characters of a source that have no token of their own, once each."""
        read = self.in_known_case(SPELLINGS[self.spelling](text)).replace(" ", "")
        return [character for character in dict.fromkeys(read) if self.tokenizer.token_to_id(character) is None]

    def tokens(self, ids: Sequence[int], after: Sequence[int] = ()) -> Tokens:
        """`after` is what precedes them, which tells a new word from the rest of one."""
        before = after[-3:]
        pieces = [b" " if each in self.special else self._piece(each) for each in [*before, *ids]]
        labels = readable(pieces)[len(before) :]
        return Tokens(
            list(ids),
            [self.special.get(each, label) for each, label in zip(ids, labels, strict=True)],
            [each in self.special and each not in (self.unknown, self.mask) for each in ids],
        )

    def label(self, token: int, after: Sequence[int] = ()) -> str:
        return self.tokens([token], after).labels[0]

    def decode(self, ids: Sequence[int]) -> str:
        text = b"".join(self._piece(each) for each in ids if each not in self.special).decode(errors="ignore")
        return SPELLINGS[self.spelling](text)

    @cached_property
    def _scheme(self) -> str:
        if isinstance(self.tokenizer.decoder, decoders.ByteLevel):
            return "bytes"
        return "words" if isinstance(self.tokenizer.model, models.WordPiece | models.WordLevel) else "pieces"

    def _piece(self, token: int) -> bytes:
        """The bytes of text that a token stands for, with its leading space."""
        name: str = self.tokenizer.id_to_token(token) or f"[#{token}]"  # tables may have spare rows
        if self._scheme == "bytes":
            return b"".join(_BYTE_OF.get(character) or character.encode() for character in name)
        if self._scheme == "words":
            return (name[2:] if name.startswith("##") and len(name) > 2 else f" {name}").encode()
        if re.fullmatch("<0x[0-9A-F]{2}>", name):
            return bytes.fromhex(name[3:5])
        return name.replace("▁", " ").encode()
