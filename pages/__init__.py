"""One short script a page. Each defines `PAGE`: which sections make its screen."""

NAMES = (
    "walkthrough",
    "attention",
    "norms",
    "why_attention",
    "positions",
    "decoding",
    "what_if",
    "meaning",
    "learning",
    "attention_by_hand",
    "today",
    "teachers",
)
