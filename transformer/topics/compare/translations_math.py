"""Translates many sentences, a batch at a time, and finds where two translations differ."""

import re
import threading
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from transformer.analysis.bounds import MAX_EXPERIMENT_TOKENS
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.text.spelling import HAN

BATCH_SENTENCES, BATCH_CHARACTERS = 100, 4000

TURNS = threading.Semaphore(2)  # however many visitors there are, only so many batches are in memory at once

_WORD = re.compile(rf"[{HAN}]|(?:(?![{HAN}])[\w'])+|\S")


class Translation(NamedTuple):
    output: str
    source_ids: tuple[int, ...]
    target_ids: tuple[int, ...]  # as the decoder reads them, from the start token on


Outcome = Translation | InputError


def require_translator(model: Model) -> None:
    if not (model.config.encoder_layers and model.config.decoder_layers):
        raise InputError("not_a_translator", model=model.name)
    model.require_output()


def in_batches(texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Each text once. Those of similar length go together, so that they need little padding."""
    batches: list[tuple[str, ...]] = []
    for text in sorted(dict.fromkeys(texts), key=lambda text: len(text.encode(errors="replace"))):
        if batches and len(batches[-1]) < min(BATCH_SENTENCES, BATCH_CHARACTERS // max(len(text), 1)):
            batches[-1] += (text,)
        else:
            batches.append((text,))
    return batches


def translate(model: Model, texts: tuple[str, ...]) -> dict[str, Outcome]:
    """Greedy. A text that the model cannot read gets its error, and the others still run."""
    outcomes: dict[str, Outcome] = {}
    readable = {}
    for text in texts:
        try:
            source, given = model.read(text)
            if len(source) > MAX_EXPERIMENT_TOKENS:
                raise InputError("long_sentence", count=len(source), limit=MAX_EXPERIMENT_TOKENS)
            readable[text] = source, given
        except InputError as error:
            outcomes[text] = error.with_traceback(None)  # it is cached, and must keep no frames alive
    with TURNS:
        written = model.write_batch(list(readable.values()))
    for (text, (source, given)), new in zip(readable.items(), written, strict=True):
        outcomes[text] = Translation(model.spell(new.ids), tuple(source.ids), tuple(model.fed(given, new).ids))
    return outcomes


def differences(first: str, second: str) -> list[tuple[str, str]]:
    """The stretches of words, or of Chinese characters, that the first has in place of the second's."""
    words = [list(_WORD.finditer(text)) for text in (first, second)]

    def stretch(side: int, start: int, end: int) -> str:
        return (first, second)[side][words[side][start].start() : words[side][end - 1].end()] if start < end else ""

    matcher = SequenceMatcher(None, [word[0] for word in words[0]], [word[0] for word in words[1]], autojunk=False)
    found = [(stretch(0, *at[:2]), stretch(1, *at[2:])) for kind, *at in matcher.get_opcodes() if kind != "equal"]
    return found or ([] if first == second else [(first, second)])  # they may differ in spaces alone
