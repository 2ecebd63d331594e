"""What each stop shows: a step of the tour, a section of another page, or a chapter's questions."""

from functools import partial
from typing import NamedTuple

from transformer.course.following import followed, followed_head
from transformer.course.path import CHAPTERS, STOPS
from transformer.course.questions.cards import questions
from transformer.course.toured import toured
from transformer.course.whole import whole
from transformer.topics.attention.section import attention
from transformer.topics.by_hand.section import attention_by_hand
from transformer.topics.decoding import choosing, teacher_forcing
from transformer.topics.decoding.beam import beam_that_gains
from transformer.topics.learning.replay import replay
from transformer.topics.learning.residuals import residuals
from transformer.topics.learning.teach import teach
from transformer.topics.meaning.attribution import attribution
from transformer.topics.meaning.lens import lens
from transformer.topics.meaning.patching import patching
from transformer.topics.meaning.two_sentences import two_sentences
from transformer.topics.meaning.word_map import word_map
from transformer.topics.norms.by_hand import by_hand
from transformer.topics.norms.on_sentences import on_sentences
from transformer.topics.norms.twins import twins
from transformer.topics.positions import sections as positions
from transformer.topics.today.changes import changes
from transformer.topics.today.kv_cache import kv_cache
from transformer.topics.tokens.section import tokens
from transformer.topics.walkthrough.backward.section import backward
from transformer.topics.walkthrough.walk import TOUR
from transformer.topics.what_if.rank_heads import rank_heads
from transformer.topics.what_if.switch_off import switch_off
from transformer.topics.why import sections as why_attention
from transformer.ui import blocks
from transformer.ui.blocks import Blocks
from transformer.ui.context import PageContext
from transformer.ui.gradient_step import target_box
from transformer.ui.page import Section


class Stop(NamedTuple):
    show: Section
    heading: str = ""  # its key in the catalogue; a step has a title of its own
    shows_any_run: bool = False  # as for a page


def first_maps(context: PageContext) -> Blocks:
    """It opens on the head that the course has followed."""
    if "kind" not in context.params:
        head = followed_head(context)
        context.params.write(**head._asdict(), token=followed(context, head.kind).token)
    yield from attention(context)


def with_target(show: Section, hint: str, context: PageContext) -> Blocks:
    yield blocks.row(target_box(context, hint), key="inline")
    yield from show(context)


SHOWN = {
    **{key: Stop(partial(toured, key), shows_any_run=True) for key in TOUR if key in STOPS},
    **{stops[-1]: Stop(partial(questions, chapter), "course.check") for chapter, stops in CHAPTERS.items()},
    "whole": Stop(whole, shows_any_run=True),
    "tokens": Stop(tokens, "steps.tokens_title", True),
    "pick": Stop(choosing.by_hand, "decoding.by_hand_question"),
    "waiting": Stop(why_attention.waiting, "why.waiting_question"),
    "reach": Stop(why_attention.reach, "why.reach_question"),
    "root_d": Stop(why_attention.root_d, "why.root_d_question"),
    "by_hand": Stop(attention_by_hand),
    "maps": Stop(first_maps, shows_any_run=True),
    "order": Stop(positions.order, "positions.order_question"),
    "code": Stop(positions.code, "positions.code_question"),
    "distance": Stop(positions.distance, "positions.distance_question"),
    "norm_table": Stop(partial(by_hand, opens_simply=True), "norms.by_hand_question"),
    "norm_sentences": Stop(on_sentences, "norms.sentences_question"),
    "switch_off": Stop(switch_off, "what_if.switch_off_question"),
    "masks": Stop(teacher_forcing.masks, "decoding.masks_question"),
    "sampling": Stop(choosing.sampling, "decoding.sampling_question"),
    "beam": Stop(beam_that_gains, "decoding.beam_question"),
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
