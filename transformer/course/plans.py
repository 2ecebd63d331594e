"""Two lesson plans, made of the course's stops."""

from collections.abc import Iterator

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


def schedule(length: int) -> Iterator[tuple[str, int, int, list[str]]]:
    """Each part, the minutes at which it starts and ends, and its stops."""
    start = 0
    for part, (minutes, stops) in PLANS[length].items():
        yield part, start, (start := start + minutes), stops.split()
