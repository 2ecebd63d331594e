"""Finds heads by the weight between two tokens, or by a pattern."""

from collections.abc import Iterator
from statistics import median

from transformer.analysis import heads
from transformer.running.run import Run
from transformer.trace.address import Head, attention_step
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.examples import IT_AND_DOG, IT_AND_DOG_IN_CHINESE
from transformer.ui.page import head_label
from transformer.ui.protocol import Bar, Bars, Button, ChooseModel, DialogRequest

SHOWN = 8
FAR_LESS = 0.2  # than the half of its weight that makes a head strong

# Model → its sentence, the pronoun, and the noun that it stands for.
CLASSICS = {
    "google-bert/bert-base-uncased": (IT_AND_DOG, "it", "dog"),
    "google-bert/bert-base-chinese": (IT_AND_DOG_IN_CHINESE, "它", "狗"),
}


def open_classic(context: PageContext) -> None:
    """When a classic example's model and sentence arrive together, picks its two tokens and opens their best head.

    Switches, patches and decoding settings give way to the example. What the visitor taught the model stays,
    and its badge says so.
    """
    text, pronoun, noun = CLASSICS.get(context.run.model, ("", "", ""))
    if context.run.text == text and any(isinstance(each, ChooseModel) and each.text for each in context.actions):
        context.run = Run(context.run.model, text, gradient_steps=context.run.gradient_steps)
        query, key = map(context.trace.source_tokens.index, (pronoun, noun))
        best = context.once_a_run(ranking, "encoder", "pair", query, key)[0][0]
        context.params.write(find_by="pair", find_query=query, find_key=key, **_opening(best, query, key))


def _opening(head: Head, query: int, key: int | None) -> dict[str, object]:
    """The values that open a head at a pair of tokens, and bring it into view."""
    cell = None if key is None else ("weights", query, key)
    return head._asdict() | {"token": query, "why": cell, "ends": None, "by_words": None, "_reveal": True}


def ranking(trace: Trace, kind: str, by: str, query: int, key: int) -> list[tuple[Head, float]]:
    if by == "pair":
        return heads.ranked(trace, kind, heads.one_cell(trace, kind, query, key))
    return heads.ranked(trace, kind, heads.pattern_cells(by, trace.tokens_along(attention_step(kind, 0), "key").labels))


def find_head(context: PageContext) -> Iterator[Block]:
    trace, params, say = context.trace, context.params, context.say
    ways = {each: say(f"attention.by_{each}") for each in ("pair", *heads.PATTERNS)}
    by, by_control = controls.select(params, "find_by", say("attention.find_by"), ways)
    kinds = {kind: say(f"browser.{kind}") for kind in trace.attention_layers() if by == "pair" or kind != "cross"}
    kind, kind_control = controls.tabs(params, "find_in", say("attention.find_in"), kinds)
    chosen: list[Block] = [by_control, kind_control]
    query, key = 0, 0
    if by == "pair":
        queries, keys = (trace.tokens_along(attention_step(kind, 0), axis).labels for axis in ("query", "key"))
        asks = say("browser.query")
        if kind == "cross":  # a word means the row that it follows, as on the heatmap
            queries, asks = trace.transcript.following.labels, say("attention.row_before")
        query, query_picker = controls.token_picker(params, "find_query", asks, queries, default=1)
        key, key_picker = controls.token_picker(params, "find_key", say("browser.key"), keys)
        chosen += [query_picker, key_picker]
    results = _results(context, context.once_a_run(ranking, kind, by, query, key), query, key if by == "pair" else None)
    yield blocks.columns(blocks.group(*chosen, _classics(context)), blocks.group(*results))


def _classics(context: PageContext) -> Block:
    buttons = []
    for model, (text, pronoun, noun) in CLASSICS.items():
        label = context.say("attention.classic", pronoun=pronoun, noun=noun, model=model.split("/")[-1])
        if model in context.models.names():
            buttons.append(Button(label, action=ChooseModel(model, text)))
        else:
            buttons.append(Button(label, load_model=DialogRequest(model, text)))
    return blocks.row(*buttons)


def _results(context: PageContext, ranked: list[tuple[Head, float]], query: int, key: int | None) -> Iterator[Block]:
    say = context.say
    if not ranked:
        yield blocks.text(say("attention.nothing_to_find"), "notice")
        return
    entries = [
        Bar(head_label(context, head), [score], blocks.as_values(_opening(head, query, key)))
        for head, score in ranked[:SHOWN]
    ]
    yield Bars("found", say("attention.best_heads"), [say("browser.weight")], entries, limit=1)
    scores = [score for _, score in ranked]
    strong = sum(score > 0.5 for score in scores)
    spread = "attention.spread_on_average" if key is None else "attention.spread"
    yield blocks.text(say(spread, strong=strong, count=len(scores), median=median(scores)))
    if strong and median(scores) < FAR_LESS:
        yield blocks.text(say("attention.an_exception"))
