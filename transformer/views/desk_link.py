"""The tables of attention by hand as the values of a link, and back. Every name starts with "hand_"."""

from transformer.labs import attention_presets as presets
from transformer.labs.attention_desk import MOST_TOKENS, RANGES, SLOTS, Desk
from transformer.labs.table import Table, shape
from transformer.views.link import Link
from transformer.views.table_link import read_table, table_text

NAMES, QUERY_NAMES = "hand_tokens", "hand_queries"


def read_desk(link: Link, start: str, heads: int, in_columns: bool) -> Desk:
    """A table that the link lacks gets the usual numbers; Q, K and V get those that X makes."""
    names = read_table(link, NAMES, [presets.USUAL.names], (1, MOST_TOKENS))[0]
    desk = Desk("x", {}, names, heads, in_columns)
    _read_tables(link, desk, presets.USUAL.texts)
    if start == "x":
        return desk
    made = presets.products(presets.USUAL if desk.problems() else desk)
    query_names = read_table(link, QUERY_NAMES, [[]], (1, MOST_TOKENS))[0] if QUERY_NAMES in link else []
    desk = Desk(start, {}, names, heads, in_columns, query_names)
    _read_tables(link, desk, made)
    return desk


def _read_tables(link: Link, desk: Desk, likely: dict[str, Table]) -> None:
    for name, slot in SLOTS[desk.start].items():
        if name in desk.slots or f"hand_{name}" in link:
            fits = name in likely and all(
                shape(each) == shape(likely.get(read, each)) for read, each in desk.texts.items()
            )
            usual = likely[name] if fits else presets.repeated(name, desk)
            (fewest, most), (_, widest) = RANGES[slot.rows], RANGES[slot.columns]
            desk.texts[name] = read_table(link, f"hand_{name}", usual, (most, widest), fewest)


def desk_values(desk: Desk) -> dict[str, str | None]:
    values: dict[str, str | None] = {NAMES: table_text([desk.names])}
    if desk.start == "qkv":
        values[QUERY_NAMES] = table_text([desk.query_names]) or None
    return values | {f"hand_{name}": table_text(each) for name, each in desk.texts.items()}


def preset_values(preset: Desk) -> dict[str, str | None]:
    """They take the place of every table, from either start."""
    cleared = dict.fromkeys(f"hand_{name}" for slots in SLOTS.values() for name in slots)
    return cleared | {QUERY_NAMES: None} | desk_values(preset)
