"""The tables of attention by hand as the values of a link, and back. Every name starts with "hand_"."""

from transformer.labs import attention_presets as presets
from transformer.labs.attention_desk import MOST_TOKENS, RANGES, SLOTS, Desk
from transformer.labs.table import Table, shape
from transformer.views.link import Link
from transformer.views.table_link import read_table, table_text

NAMES = "hand_tokens"


def read_desk(link: Link, start: str, heads: int, in_columns: bool) -> Desk:
    """A table that the link lacks gets the usual numbers; Q, K and V get those that X makes."""
    names = read_table(link, NAMES, [presets.USUAL.names], (1, MOST_TOKENS))[0]
    desk = Desk("x", dict(presets.USUAL.texts), names, heads, in_columns)
    _read_tables(link, desk, {"x": desk.texts["x"]})
    if start == "x":
        return desk
    made = presets.products(presets.USUAL if desk.problems() else desk)
    desk = Desk(start, dict(made), names, heads, in_columns)
    _read_tables(link, desk, made)
    return desk


def _read_tables(link: Link, desk: Desk, likely: dict[str, Table]) -> None:
    for place, (name, slot) in enumerate(SLOTS[desk.start].items()):
        if name in desk.slots or f"hand_{name}" in link:
            fits = place == 0 or (name in likely and shape(likely[name]) == desk.fitting_shape(slot))
            usual = likely[name] if fits else presets.repeated(name, desk)
            (fewest, most), (_, widest) = RANGES[slot.rows], RANGES[slot.columns]
            desk.texts[name] = read_table(link, f"hand_{name}", usual, (most, widest), fewest)


def desk_values(desk: Desk) -> dict[str, str]:
    return {NAMES: table_text([desk.names])} | {f"hand_{name}": table_text(each) for name, each in desk.texts.items()}


def preset_values(preset: Desk) -> dict[str, str | None]:
    """They take the place of every table, from either start."""
    cleared = dict.fromkeys(f"hand_{name}" for slots in SLOTS.values() for name in slots)
    return cleared | desk_values(preset)
