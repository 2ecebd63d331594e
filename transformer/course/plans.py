"""Two lesson plans, made of the course's stops."""

from collections.abc import Iterator

# For each part of a lesson: its minutes, and its stops. What to do there is "plans.PART".
# Both open on the page with the whole model's picture, which is no stop.
PLANS = {
    45: {
        "picture": (3, ""),
        "opening": (3, "whole pick"),
        "why": (4, "waiting reach"),
        "vectors": (5, "embedding q k v"),
        "attention": (11, "scores scaled weights heads by_hand"),
        "check_attention": (4, "check_attention"),
        "heads": (3, "maps"),
        "positions": (3, "order"),
        "encoder": (5, "residual norm_table"),
        "decoder": (4, "masked cross_weights"),
    },
    90: {
        "picture": (4, ""),
        "opening": (4, "whole tokens pick"),
        "why": (8, "waiting reach check_why"),
        "vectors": (6, "embedding q k v"),
        "attention": (13, "scores scaled root_d weights heads by_hand"),
        "check_attention": (6, "check_attention"),
        "heads": (5, "concat maps"),
        "positions": (6, "order code"),
        "encoder": (11, "residual hidden activation norm_table norm_sentences check_encoder"),
        "decoder": (9, "masked cross_weights next_word check_decoder"),
        "meaning": (5, "map lens why"),
        "learning": (8, "forcing teach replay"),
        "today": (5, "cache changes"),
    },
}


def schedule(length: int) -> Iterator[tuple[str, int, int, list[str]]]:
    """Each part, the minutes at which it starts and ends, and its stops."""
    start = 0
    for part, (minutes, stops) in PLANS[length].items():
        yield part, start, (start := start + minutes), stops.split()
