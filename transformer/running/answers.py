"""The tokens that a target names, and the positions at which they are scored."""

from collections.abc import Sequence
from typing import NamedTuple

from transformer.errors import InputError
from transformer.model.config import Config
from transformer.running.decoding import require
from transformer.text.vocabulary import Tokens, Vocabulary

Target = str | Sequence[int]  # text, a label, or ids
Word = str | int  # one token: as text, as a label, or as its id


class Answers(NamedTuple):
    """The right tokens, and the positions that should predict them."""

    positions: list[int]
    tokens: Tokens


def next_tokens(given: Tokens, new: Tokens) -> Answers:
    if not new:
        raise InputError("nothing_to_score")
    return Answers(list(range(len(given) - 1, len(given) + len(new) - 1)), new)


def tokens_of(config: Config, vocabulary: Vocabulary, target: Target, after: Sequence[int] = ()) -> Tokens:
    if isinstance(target, list | tuple):
        for token in target:
            require("target", token, 0, (config.classes or config.vocab_size) - 1, whole=True)
        return vocabulary.outputs.tokens(target, after)
    if not isinstance(target, str):
        raise InputError("not_text")
    if vocabulary.classes is not None:
        return _label(vocabulary.classes, config.classes, target)
    return vocabulary.encode(target, framed=False) if config.encoder_layers else vocabulary.continuation(target, after)


def _label(classes: Vocabulary, count: int, name: str) -> Tokens:
    for label in range(count):
        if classes.decode([label]).strip().casefold() == name.strip().casefold():
            return classes.tokens([label])
    raise InputError("unknown_label", labels=", ".join(classes.tokens(range(count)).labels[:20]))


def word_alone(vocabulary: Vocabulary, word: str) -> Tokens:
    """Not as a whole text would be read: there, 。 alone is respelled, and a space in front may become a token."""
    token = vocabulary.tokenizer.token_to_id(word) if word.isprintable() and not word.isalnum() else None
    if token is not None and vocabulary.label(token) == word:
        return vocabulary.tokens([token])
    tokens = vocabulary.encode(word, framed=False)
    return tokens[1:] if len(tokens) > 1 and tokens.labels[0] == "␣" else tokens


def one_token(config: Config, vocabulary: Vocabulary, word: Word) -> int:
    if isinstance(word, str) and config.encoder_layers and not config.classes:
        tokens = word_alone(vocabulary, word.strip())
    else:
        tokens = tokens_of(config, vocabulary, word if isinstance(word, str) else [word])
    if len(tokens) != 1 or (isinstance(word, str) and tokens.ids[0] == vocabulary.outputs.unknown):
        raise InputError("not_one_token", word=str(word).strip()[:40], tokens=" | ".join(tokens.labels[:12]))
    return tokens.ids[0]
