"""The decoder, one token at a time: its input so far, its mask, where it looks, and what it chooses."""

from transformer.catalogue import phrase
from transformer.text.vocabulary import Vocabulary
from transformer.trace.address import attention_step
from transformer.trace.trace import Trace
from transformer.ui.candidates import candidate_bars
from transformer.ui.naming import distinct, labels_along
from transformer.ui.panel import Axis, Panel, payloads
from transformer.ui.protocol import Bars, Fed, Scene


def next_word_scene(
    trace: Trace, vocabulary: Vocabulary, position: int, layer: int, head: int, language: str, columns: bool
) -> Scene:
    def say(key: str, **values: object) -> str:
        return phrase(key, language, **values)

    transcript, seen = trace.transcript, position + 1
    so_far = transcript.target.labels[:seen]
    mask = Panel(
        say("steps.causal_mask_title"),
        trace["decoder.causal_mask"][0, :seen, :seen],
        Axis.of(say("browser.query"), so_far, 1),
        Axis.of(say("browser.key"), so_far, 2),
        "mask",
        name="decoder.causal_mask",
        index=(0, 0, 0),
    )
    name = attention_step("cross" if trace.source_ids else "decoder", layer)
    keys = trace.source_tokens or so_far
    looks = Panel(
        say("steps.where_it_looks", layer=layer, head=head),
        trace[name][0, head, :seen, : len(keys)],
        Axis.of(say("browser.query"), labels_along(trace, name, "query")[:seen], 2),
        Axis.of(say("browser.key"), keys, 3),
        "weights",
        name=name,
        index=(0, head, 0, 0),
        flags={"masked": trace[trace.address(name).beside("masked").name][0, head, :seen, : len(keys)].isneginf()},
        attention=True,
    )
    chosen = transcript.following.ids[position]
    probabilities = trace["probabilities"][0, position]
    lesson = "next_word" if probabilities[chosen] == probabilities.max() else "next_word_other"
    if transcript.forced or seen < transcript.given:
        lesson = "next_word_supplied"
    bars = candidate_bars(probabilities, chosen, vocabulary, trace.target_ids[:seen])
    return Scene(
        title=say("steps.next_word_title"),
        text=say(f"steps.{lesson}_text"),
        turns=True,
        fed=Fed(distinct(transcript.target.labels), position, transcript.following_labels[position]),
        panels=payloads([panel.transposed() if columns else panel for panel in (mask, looks)]),
        candidates=Bars("candidates", say("steps.likeliest"), [say("browser.probability")], bars, limit=1),
    )
