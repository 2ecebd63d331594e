"""What each stop shows: a step of the tour, a section of another page, or a chapter's questions."""

from functools import partial
from typing import NamedTuple

from transformer.views import blocks
from transformer.views.attention import clearest_head
from transformer.views.blocks import Blocks
from transformer.views.course.path import CHAPTERS
from transformer.views.course.questions.cards import questions
from transformer.views.page import Section, first_stack
from transformer.views.sections import decoding, positions, teacher_forcing, why_attention
from transformer.views.sections.attention import attention
from transformer.views.sections.attention_by_hand import attention_by_hand
from transformer.views.sections.attribution import attribution
from transformer.views.sections.backward import backward, target_box
from transformer.views.sections.beam import beam
from transformer.views.sections.changes import changes
from transformer.views.sections.kv_cache import kv_cache
from transformer.views.sections.lens import lens
from transformer.views.sections.norm_by_hand import by_hand
from transformer.views.sections.norm_on_sentences import on_sentences
from transformer.views.sections.patching import patching
from transformer.views.sections.rank_heads import rank_heads
from transformer.views.sections.replay import replay
from transformer.views.sections.residuals import residuals
from transformer.views.sections.teach import teach
from transformer.views.sections.twins import twins
from transformer.views.sections.two_sentences import two_sentences
from transformer.views.sections.walkthrough import walkthrough, write_place
from transformer.views.sections.what_if import switch_off
from transformer.views.sections.whole import whole
from transformer.views.sections.word_map import word_map
from transformer.views.visit import Visit
from transformer.views.walk import TOUR, Place, Walk


class Stop(NamedTuple):
    show: Section
    heading: str = ""  # its key in the catalogue; a step has a title of its own
    shows_any_run: bool = False  # as for a page


def toured(key: str, visit: Visit) -> Blocks:
    """The walkthrough at one stop of its tour. The course's own buttons move on."""
    place = Place(columns=visit.place.get("notation") == "columns", code=visit.place.flag("code"))
    walk = Walk(place, visit.trace, visit.model.config)
    if walk.tour_step(key) not in walk.order:
        yield blocks.text(visit.say("course.no_such_step", model=visit.run.model), "notice")
        return
    if "step" not in visit.place:
        walk.arrive(walk.tour_step(key))
        place.written = len(visit.trace.target_ids) // 2
        write_place(walk, visit.place)
    for block in walkthrough(visit):
        yield block | {"guided": True, "experiment": None}
    visit.ahead.clear()


def first_maps(visit: Visit) -> Blocks:
    """It opens on the head that the course has followed."""
    if "kind" not in visit.place:
        head = visit.once_a_run(clearest_head, first_stack(visit))
        visit.place.write(kind=head.kind, layer=head.layer, head=head.head)
    yield from attention(visit)


def with_target(show: Section, hint: str, visit: Visit) -> Blocks:
    yield blocks.row(target_box(visit, hint), key="inline")
    yield from show(visit)


SHOWN = {
    **{key: Stop(partial(toured, key), shows_any_run=True) for key in TOUR},
    **{stops[-1]: Stop(partial(questions, chapter), "course.check") for chapter, stops in CHAPTERS.items()},
    "whole": Stop(whole, shows_any_run=True),
    "pick": Stop(decoding.by_hand, "decoding.by_hand_question"),
    "waiting": Stop(why_attention.waiting, "why.waiting_question"),
    "reach": Stop(why_attention.reach, "why.reach_question"),
    "root_d": Stop(why_attention.root_d, "why.root_d_question"),
    "by_hand": Stop(attention_by_hand),
    "maps": Stop(first_maps, shows_any_run=True),
    "order": Stop(positions.order, "positions.order_question"),
    "code": Stop(positions.code, "positions.code_question"),
    "distance": Stop(positions.distance, "positions.distance_question"),
    "norm_table": Stop(by_hand, "norms.by_hand_question"),
    "norm_sentences": Stop(on_sentences, "norms.sentences_question"),
    "switch_off": Stop(switch_off, "what_if.switch_off_question"),
    "masks": Stop(teacher_forcing.masks, "decoding.masks_question"),
    "sampling": Stop(decoding.sampling, "decoding.sampling_question"),
    "beam": Stop(beam, "decoding.beam_question"),
    "forcing": Stop(teacher_forcing.forcing, "decoding.forcing_question"),
    "map": Stop(word_map, "meaning.map_question"),
    "context": Stop(two_sentences, "meaning.context_question"),
    "lens": Stop(lens, "meaning.lens_question"),
    "why": Stop(attribution, "meaning.why_question"),
    "patch": Stop(patching, "meaning.patch_question"),
    "rank_heads": Stop(rank_heads, "what_if.rank_heads_question"),
    "backward": Stop(partial(with_target, backward, "learning.own_output"), shows_any_run=True),
    "residuals": Stop(residuals, "learning.residuals_question", True),
    "teach": Stop(partial(with_target, teach, "learning.type_right"), "learning.teach_question", True),
    "replay": Stop(replay, "learning.replay_question", True),
    "twins": Stop(twins, "norms.twins_question"),
    "cache": Stop(kv_cache, "today.cache_question"),
    "changes": Stop(changes, "today.changes_question"),
}
