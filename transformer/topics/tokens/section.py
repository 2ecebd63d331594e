"""The sentence as tokens, and one word's way from characters to tokens."""

import re
from collections.abc import Iterator

from transformer.errors import InputError
from transformer.running.model import Model
from transformer.text.spelling import HAN
from transformer.text.vocabulary import Tokens
from transformer.topics.tokens import merges_math
from transformer.topics.tokens.merges_math import Merge, Rules
from transformer.topics.tokens.protocol import MergeRow, Merges, TokenRow
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block, Blocks
from transformer.ui.context import PageContext
from transformer.ui.naming import distinct
from transformer.ui.page import section

USUAL_WORD = "unbelievable"
LONGEST_WORD = 40


def tokens(context: PageContext) -> Blocks:
    say, transcript = context.say, context.trace.transcript
    yield blocks.columns(
        blocks.group(
            blocks.text(say("steps.tokens_text")),
            token_row("sentence", say("tokens.sentence"), transcript.source or transcript.target[: transcript.given]),
            blocks.heading(say("tokens.learned")),
            blocks.text(how_it_cuts(context)),
        ),
        section(word, context, "word"),
        widths=(2, 3),
    )


def how_it_cuts(context: PageContext) -> str:
    kind = type(context.model.vocabulary.tokenizer.model).__name__
    return context.say("tokens.how" if context.once(rules_of, context.model) else f"tokens.{kind}")


def word(context: PageContext) -> Blocks:
    say, vocabulary = context.say, context.model.vocabulary
    text, box = controls.textbox(context.params, "word", say("tokens.word"), own_word(context.run.text))
    yield blocks.row(box, key="inline")
    text = text.strip() or own_word(context.run.text)
    if len(text) > LONGEST_WORD:
        raise InputError("word_too_long", count=len(text), limit=LONGEST_WORD)
    result = vocabulary.encode(vocabulary.as_read(text), framed=False)
    if rules := context.once(rules_of, context.model):
        yield from merging(context, rules, text, result)
    yield token_row("result", say("tokens.result"), result)
    if any(label.startswith("·") and len(label) > 1 for label in result.labels):
        yield blocks.text(say("tokens.continues"), "aside")


def own_word(sentence: str) -> str:
    """The sentence's longest word of letters, if it has one."""
    words: list[str] = re.findall(rf"[^\W\d_{HAN}]{{2,{LONGEST_WORD}}}", sentence)
    return max(words, key=len, default=USUAL_WORD)


def rules_of(model: Model) -> Rules | None:
    return merges_math.rules_of(model.vocabulary.tokenizer)


def merging(context: PageContext, rules: Rules, text: str, result: Tokens) -> Iterator[Block]:
    """The merges are shown only if they end in the tokenizer's own result."""
    say, vocabulary = context.say, context.model.vocabulary
    words = merges_math.characters(vocabulary, rules, text)
    start, merges = [token for each in words for token in each], list(merges_math.merged(words, rules))
    if (merges[-1].ids if merges else start) != result.ids:
        yield blocks.text(say("tokens.beyond_merges"), "notice")
    elif not merges:
        yield blocks.text(say("tokens.no_merge"), "notice")
    else:
        yield blocks.text(say("tokens.merges", count=len(rules.merges)), "aside")
        yield Merges("merges", list(rows(context, start, merges)))


def rows(context: PageContext, start: list[int], merges: list[Merge]) -> Iterator[MergeRow]:
    spelled_out, spans = context.model.vocabulary.spelled_out, [1] * len(start)
    yield MergeRow(context.say("tokens.start"), spelled_out(start), spans)
    for rank, at, ids in merges:
        spans = [*spans[:at], spans[at] + spans[at + 1], *spans[at + 2 :]]
        yield MergeRow(context.say("tokens.rank", rank=rank + 1), spelled_out(ids), spans, at)


def token_row(key: str, title: str, shown: Tokens) -> Block:
    return TokenRow(key, title, distinct(shown.labels), shown.ids)
