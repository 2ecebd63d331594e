"""The pages that `transformer.show` can show, by name."""

from transformer.course import page as course
from transformer.topics.attention import page as attention
from transformer.topics.by_hand import page as by_hand
from transformer.topics.decoding import page as decoding
from transformer.topics.flow import page as flow
from transformer.topics.learning import page as learning
from transformer.topics.meaning import page as meaning
from transformer.topics.norms import page as norms
from transformer.topics.positions import page as positions
from transformer.topics.today import page as today
from transformer.topics.walkthrough import page as walkthrough
from transformer.topics.walkthrough.backward.section import backward
from transformer.topics.what_if import page as what_if
from transformer.topics.why import page as why

PAGES = {
    "course": course.PAGE,
    "flow": flow.PAGE,
    "walkthrough": walkthrough.PAGE,
    "attention": attention.PAGE,
    "norms": norms.PAGE,
    "why_attention": why.PAGE,
    "attention_by_hand": by_hand.PAGE,
    "positions": positions.PAGE,
    "what_if": what_if.PAGE,
    "decoding": decoding.PAGE,
    "meaning": meaning.PAGE,
    "learning": learning.page(backward),
    "today": today.PAGE,
}
