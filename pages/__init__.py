"""One short script a page. Each defines `PAGE`: which sections make its screen."""

NAMES = (
    "course",
    "walkthrough",
    "attention",
    "norms",
    "why_attention",
    "attention_by_hand",
    "positions",
    "what_if",
    "decoding",
    "meaning",
    "learning",
    "today",
    "glossary",
    "teachers",
)
