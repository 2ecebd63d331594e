"""The whole idea in one picture: what is read, what is written, and one head's attention between them."""

from collections.abc import Iterator
from functools import partial

from transformer.analysis.heads import clearest_head
from transformer.course.protocol import Whole
from transformer.trace.address import Head, attention_step
from transformer.trace.trace import Trace
from transformer.ui import blocks, cell_explanation
from transformer.ui.caveats import say_of_run
from transformer.ui.context import PageContext
from transformer.ui.digits import isolated
from transformer.ui.naming import distinct
from transformer.ui.panel import packed


def strongest_link(trace: Trace, head: Head) -> tuple[int, int]:
    """The query and key of the largest weight between two words, or else of the largest of all."""
    name = attention_step(head.kind, head.layer)
    weights = trace[name][0, head.head].nan_to_num().clone()
    queries = trace.transcript.following if head.kind == "cross" else trace.tokens_along(name, "query")
    for axis, tokens in enumerate((queries, trace.tokens_along(name, "key"))):
        for at, (label, is_control) in enumerate(zip(tokens.labels, tokens.control, strict=True)):
            if is_control or not any(map(str.isalnum, label)) or (head.kind, axis, at) == ("decoder", 0, 0):
                weights.select(axis, at).sub_(1)
    return divmod(int(weights.argmax()), weights.shape[1])


def link_line(context: PageContext, head: Head, query: int, key: int) -> cell_explanation.Line:
    """As on the attention maps, a query of cross-attention goes by the token that it leads to."""
    line = cell_explanation.cell_line(
        context, context.run, attention_step(head.kind, head.layer), (0, head.head, query, key)
    )
    if head.kind != "cross":
        return line
    written, read = context.trace.transcript.following_labels, distinct(context.trace.source_tokens)
    return line._replace(subject=f"Â[→ {isolated(written[query])}, {isolated(read[key])}]")


def whole(context: PageContext) -> Iterator[blocks.Block]:
    trace, say, head = context.trace, partial(say_of_run, context), context.once_a_run(clearest_head)
    name = attention_step(head.kind, head.layer)
    weights, is_cross = trace[name][0, head.head], head.kind == "cross"
    keys = distinct(trace.tokens_along(name, "key").labels)
    queries = trace.transcript.following_labels if is_cross else distinct(trace.tokens_along(name, "query").labels)
    picked = cell_explanation.picked(context, "link", weights.shape)
    query, key = picked or strongest_link(trace, head)
    inside = context.once_a_run(clearest_head, "encoder") if is_cross else None
    yield Whole(
        titles=[say(f"course.whole_{head.kind}_{side}") for side in ("keys", "queries")],
        keys=keys,
        queries=queries,
        weights=packed(weights),
        among_keys=packed(trace[attention_step("encoder", inside.layer)][0, inside.head]) if inside else None,
        query=query,
        picked_key=key,
    )
    pair = {"query": isolated(queries[query]), "key": isolated(keys[key]), "weight": weights[query, key].item()}
    yield blocks.text(say("course.whole_writing" if is_cross else "course.whole_reading", **pair))
    if picked:
        yield cell_explanation.working(context, [link_line(context, head, query, key)])
