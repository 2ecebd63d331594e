"""Text to tokens, and back."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tokenizers import Encoding, Tokenizer, decoders, models

from transformer.errors import InputError
from transformer.text.chat import ChatTemplate
from transformer.text.labels import readable
from transformer.text.spelling import HAN, SPELLINGS

MAX_CHARACTERS = 10_000
_WORD = re.compile(rf"[^\W\d_{HAN}]+(?:'[A-Za-z]+)?")
_SPACE_IN_CHINESE = re.compile(f" (?=[{HAN}\u3001-\u301f\uff01-\uff5e])|(?<=[{HAN}\u3001-\u301f\uff01-\uff5e]) ")
_STAND_IN = "\ue000"  # for the text, in a chat template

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


class TokenizerOptions(NamedTuple):
    """Other ways to read a pretrained model's text."""

    control_tokens: bool = False  # typed ones count as such
    chat: bool = False  # as the user's turn in its chat template
    pair: str | None = None  # a second text, which an encoder reads after it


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
    classes: Vocabulary | None = None  # a classifier's labels
    with_controls: Callable[[], Tokenizer] | None = None  # the same tokenizer, but reading control tokens
    template: ChatTemplate | None = None
    reads_pairs: bool = False
    reading: TokenizerOptions = field(default_factory=TokenizerOptions)

    @staticmethod
    def of_names(names: Sequence[str]) -> Vocabulary:
        numbered = {name if names.count(name) == 1 else f"{name} {at}": at for at, name in enumerate(names)}
        return Vocabulary(Tokenizer(models.WordLevel(numbered, names[0])), {})

    @property
    def outputs(self) -> Vocabulary:
        """What the logits score."""
        return self.classes or self

    def encode(self, text: str, framed: bool = True) -> Tokens:
        """`framed` adds the control tokens that the model expects around its input, and any second text."""
        text = self._checked(text)
        if framed and self.reading.chat:
            return self._as_a_turn(text)
        pair = self._checked(self.reading.pair) if framed and self.reading.pair is not None else None
        encoding = self._reader.encode(self.in_known_case(text) if framed else text, pair, add_special_tokens=framed)
        if all(encoding.special_tokens_mask):
            raise InputError("empty_text")
        return self._labelled(encoding, [text, pair or ""])

    def as_read(self, text: str) -> str:
        """What the tokenizer is given, when this text is the model's input."""
        return self.in_known_case(self._checked(text))

    def _checked(self, text: str) -> str:
        """In the model's spelling."""
        if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
            raise InputError("not_text")
        if len(text) > MAX_CHARACTERS:
            raise InputError("too_many_characters", count=len(text), limit=MAX_CHARACTERS)
        text = SPELLINGS[self.spelling](text)
        if self.mask is not None:
            text = re.sub(re.escape(mask := self.special[self.mask]), lambda _: mask, text, flags=re.IGNORECASE)
        if not text.strip():
            raise InputError("empty_text")
        return text

    def continuation(self, text: str, after: Sequence[int]) -> Tokens:
        """Without the space that some tokenizers put in front of a new text."""
        alone, anchor = self.encode(text, framed=False), self._reader.encode("\n", add_special_tokens=False).ids
        joined = self._reader.encode(f"\n{SPELLINGS[self.spelling](text)}", add_special_tokens=False).ids
        is_apart = joined[: len(anchor)] == anchor and self.unknown not in alone.ids
        return self.tokens(joined[len(anchor) :], after) if is_apart else alone

    def controls_in(self, text: str) -> list[str]:
        """What is typed like a control token, and is read as text."""
        if self.with_controls is None or self.reading.control_tokens:
            return []
        return [name for token, name in self.special.items() if name in text and token != self.mask]

    @property
    def _reader(self) -> Tokenizer:
        return self.with_controls() if self.with_controls and self.reading.control_tokens else self.tokenizer

    def _labelled(self, encoding: Encoding, texts: list[str]) -> Tokens:
        tokens = self.tokens(encoding.ids)
        for position, ((first, last), which) in enumerate(zip(encoding.offsets, encoding.sequence_ids, strict=True)):
            if tokens.ids[position] == self.unknown:
                tokens.labels[position] = readable([texts[which or 0][first:last].encode()])[0] + "(?)"
        return tokens

    def _as_a_turn(self, text: str) -> Tokens:
        """The template's control tokens always count. The text's own count only if that is asked for."""
        assert self.template is not None and self.with_controls is not None
        pieces = [(self.with_controls(), self.template.around(text))]
        if self.controls_in(text):
            before, _, after = self.template.around(_STAND_IN).partition(_STAND_IN)
            pieces = [(self.with_controls(), before), (self.tokenizer, text), (self.with_controls(), after)]
        return self.tokens(
            [token for reader, piece in pieces for token in reader.encode(piece, add_special_tokens=False).ids]
        )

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

    def spelled_out(self, ids: Sequence[int]) -> list[str]:
        """The very text of each token, its space included: "␣un", "b"."""
        return readable([self._piece(each) for each in ids], verbatim=True)

    def label(self, token: int, after: Sequence[int] = ()) -> str:
        return self.tokens([token], after).labels[0]

    def decode(self, ids: Sequence[int]) -> str:
        text = b"".join(self._piece(each) for each in ids if each not in self.special).decode(errors="ignore")
        return SPELLINGS[self.spelling](_SPACE_IN_CHINESE.sub("", text) if self._scheme == "words" else text)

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
