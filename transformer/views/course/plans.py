"""Two lesson plans, made of the course's stops."""

from itertools import accumulate

from transformer.views import blocks, controls
from transformer.views.blocks import Blocks
from transformer.views.course.navigation import stop_label, to_stop
from transformer.views.visit import Visit

# For each part of a lesson: its minutes, and its stops. What to do there is "plans.PART".
PLANS = {
    45: {
        "opening": (4, "whole pick"),
        "why": (5, "waiting reach"),
        "vectors": (5, "embedding q k v"),
        "attention": (12, "scores scaled weights heads by_hand"),
        "check_attention": (4, "check_attention"),
        "heads": (3, "maps"),
        "positions": (3, "order"),
        "encoder": (5, "residual norm_table"),
        "decoder": (4, "masked cross_weights"),
    },
    90: {
        "opening": (5, "whole tokens pick"),
        "why": (8, "waiting reach check_why"),
        "vectors": (6, "embedding q k v"),
        "attention": (14, "scores scaled root_d weights heads by_hand"),
        "check_attention": (6, "check_attention"),
        "heads": (5, "concat maps"),
        "positions": (6, "order code"),
        "encoder": (12, "residual activation norm_table norm_sentences check_encoder"),
        "decoder": (10, "masked cross_weights next_word check_decoder"),
        "meaning": (5, "map lens why"),
        "learning": (8, "forcing teach replay"),
        "today": (5, "cache changes"),
    },
}


def plans(visit: Visit) -> Blocks:
    say = visit.say
    length, tabs = controls.tabs(
        visit.place, "minutes", say("plans.minutes"), {each: say("plans.length", minutes=each) for each in PLANS}
    )
    plan = PLANS[length]
    ends = accumulate(minutes for minutes, _ in plan.values())
    rows = [
        [
            f"{end - minutes}–{end}",
            [to_stop(stop_label(visit, stop), stop) for stop in stops.split()],
            say(f"plans.{part}"),
        ]
        for (part, (minutes, stops)), end in zip(plan.items(), ends, strict=True)
    ]
    yield blocks.row(blocks.heading(say("plans.title")), tabs)
    yield blocks.text(say("plans.introduction"))
    yield blocks.table([say(f"plans.{column}") for column in ("minutes", "open", "ask")], rows) | {"wordy": True}
