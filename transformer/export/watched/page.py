"""The page of `transformer.show(seen)`."""

from functools import lru_cache, partial
from uuid import uuid4

from msgspec.structs import replace

from transformer.analysis.heads import clearest_head
from transformer.catalogue import LANGUAGES
from transformer.export.watched import notes
from transformer.export.watched.groups import KIND, Group, grouped
from transformer.export.watched.image import data_url
from transformer.export.watched.labels import Labels, sides_of
from transformer.export.watched.norms import chosen_norm, norm_view
from transformer.own_code.records import Seen
from transformer.topics.attention import maps, section
from transformer.topics.attention.layout import has_pieces
from transformer.topics.attention.protocol import Attention, PatchedImage, Selection
from transformer.trace.address import Head, attention_step
from transformer.trace.arithmetic import Index
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls
from transformer.ui.blocks import Blocks
from transformer.ui.cell_explanation import Line, subject_of
from transformer.ui.context import PageContext
from transformer.ui.digits import Writer
from transformer.ui.protocol import Working

OF_A_GROUP = ("layer", "head", "token", "why")
IN_WORDS = {"A″": "watched.score", "Â": "watched.weight", "O": "watched.output"}  # the course's own symbols


class WatchedPage:
    def __init__(self, seen: Seen, labels: Labels) -> None:
        self.groups, self.norms, self.labels = grouped(seen.attention), list(seen.norms), labels
        self.fingerprint = uuid4().hex
        self.trace_of = lru_cache(2)(lambda group, example: group.trace(labels, example))
        self.overview_of = lru_cache(2)(lambda *which, by_words: section.overview(self.trace_of(*which), by_words))

    def show(self, context: PageContext) -> Blocks:
        say, params = context.say, context.params
        names = [name for name, found in (("attention", self.groups), ("norms", self.norms)) if found]
        part, tabs = controls.tabs(
            params, "part", say("shell.part"), {each: say(f"watched.tab_{each}") for each in names}
        )
        language = controls.tabs(params, "lang", say("shell.language"), LANGUAGES).block
        if part == "norms":
            norm, rows, choices = chosen_norm(context, self.norms)
            view = norm_view(context, norm, rows, self.labels)
        else:
            group, example, choices = self._chosen(context)
            view = self._attention(context, group, example)
        yield blocks.row(tabs, *choices, language, key="watched")
        yield from view

    def trace(self, context: PageContext) -> Trace:
        """Of the attention on screen."""
        return self.trace_of(*self._chosen(context)[:2])

    def _chosen(self, context: PageContext) -> tuple[Group, int, Blocks]:
        say, params = context.say, context.params
        titles = {
            at: "{} · {} · {} × {}".format(
                at, each.title or say("watched.whole_module"), *each.layers[0].weights.shape[2:]
            )
            for at, each in enumerate(self.groups)
        }
        at, which = controls.select(params, "attention", say("watched.group"), titles, bare=True, clears=OF_A_GROUP)
        count = len(self.groups[at].layers[0].weights)
        examples = {each: say("watched.example_number", number=each) for each in range(count)}
        example, of_batch = controls.select(params, "sentence", say("watched.example"), examples, bare=True)
        return self.groups[at], example, [which, of_batch if count > 1 else None]

    def _attention(self, context: PageContext, group: Group, example: int) -> Blocks:
        params, trace, image = context.params, self.trace_of(group, example), self._image(group, example)
        for action in context.actions_to("attention"):
            section.act(action, params)
        if image and image.has_queries and "token" not in params:  # the patch in the middle
            params.write(
                token=len(trace.target_tokens) - image.columns * (image.rows - image.rows // 2) + image.columns // 2
            )
        usual = Head(KIND, len(group.layers) // 3, maps.MEAN) if image else clearest_head(trace)
        selection, lines = section.on_screen(
            context, trace, section.read_selection(params, trace, usual), partial(_line, trace)
        )

        record, remarks = group.layers[selection.layer], []
        if cell := _cell_of_a_map(trace, selection):
            recorded = record.weights if selection.name == "weights" else record.scores
            remarks.append(notes.own_value(context, lines[0].expression.value, recorded[example, *cell].item()))
            remarks.append(blocks.text(context.say("watched.added"), "aside") if record.bias[example, *cell] else None)
            if selection.name == "weights":
                lines.insert(0, _line(trace, attention_step(KIND, selection.layer, "masked"), (0, *cell)))

        kinds, sent_ahead = self.overview_of(group, example, by_words=selection.by_words)
        yield Attention(
            [replace(each, watched=True) for each in kinds],
            {**sent_ahead, **maps.opened(trace, KIND, selection.layer, selection.head)},
            selection,
            _working(context, trace, lines),
            f"{self.fingerprint}.{self.groups.index(group)}.{example}",
            doubts=notes.doubts(context, record, example),
            image=image,
        )
        yield from remarks
        yield blocks.text(context.say("watched.fused"), "aside") if record.fused else None
        yield notes.place(context, record)

    def _image(self, group: Group, example: int) -> PatchedImage | None:
        (query_side, key_side), (queries, keys) = sides_of(group.layers[0].name), group.layers[0].weights.shape[2:]
        if found := self.labels.picture(keys, key_side, example):
            return PatchedImage(data_url(found[0]), *found[1], has_queries=queries == keys and query_side != "target")
        return None


def _line(trace: Trace, step: str, cell: Index) -> Line:
    return Line(subject_of(trace, step, cell), trace.explain(step, cell).expression)


def _cell_of_a_map(trace: Trace, selection: Selection) -> Index | None:
    """The head, query and key, if one head's own score or weight was clicked."""
    is_merged = selection.head == maps.MEAN or (selection.by_words and has_pieces(trace, KIND))
    if selection.index is None or is_merged or selection.name not in ("scores", "weights"):
        return None
    return (selection.head, *selection.index)


def _working(context: PageContext, trace: Trace, lines: list[Line]) -> Working:
    """Its operands lead nowhere, since the module has no walkthrough."""
    whole = context.params.flag("whole")
    written = []
    for subject, expression, _ in lines:
        symbol, bracket, cell = subject.partition("[")
        name = context.say(IN_WORDS[symbol]) if symbol in IN_WORDS else symbol
        written.append(Writer(trace, context.language, whole).line(name + bracket + cell, expression))
    return Working("working", [replace(each, leads=None) for each in written], whole)
