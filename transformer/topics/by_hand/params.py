"""The tables of attention by hand as the values of a link, and back. Every name starts with "hand_"."""

from transformer.analysis.table import Table, shape
from transformer.topics.by_hand import presets
from transformer.topics.by_hand.inputs import MOST_TOKENS, RANGES, SLOTS, AttentionInputs
from transformer.ui.table_params import read_table, table_text
from transformer.ui.url_state import UrlState

NAMES, QUERY_NAMES = "hand_tokens", "hand_queries"


def read_inputs(params: UrlState, start: str, heads: int, in_columns: bool) -> AttentionInputs:
    """A table that the link lacks gets the usual numbers; Q, K and V get those that X makes."""
    names = read_table(params, NAMES, [presets.USUAL.names], (1, MOST_TOKENS))[0]
    inputs = AttentionInputs("x", {}, names, heads, in_columns)
    _read_tables(params, inputs, presets.USUAL.texts)
    if start == "x":
        return inputs
    made = presets.products(presets.USUAL if inputs.problems() else inputs)
    query_names = read_table(params, QUERY_NAMES, [[]], (1, MOST_TOKENS))[0] if QUERY_NAMES in params else []
    inputs = AttentionInputs(start, {}, names, heads, in_columns, query_names)
    _read_tables(params, inputs, made)
    return inputs


def _read_tables(params: UrlState, inputs: AttentionInputs, likely: dict[str, Table]) -> None:
    for name, slot in SLOTS[inputs.start].items():
        if name in inputs.slots or f"hand_{name}" in params:
            fits = name in likely and all(
                shape(each) == shape(likely.get(read, each)) for read, each in inputs.texts.items()
            )
            usual = likely[name] if fits else presets.repeated(name, inputs)
            (fewest, most), (_, widest) = RANGES[slot.rows], RANGES[slot.columns]
            inputs.texts[name] = read_table(params, f"hand_{name}", usual, (most, widest), fewest)


def input_values(inputs: AttentionInputs) -> dict[str, str | None]:
    values: dict[str, str | None] = {NAMES: table_text([inputs.names])}
    if inputs.start == "qkv":
        values[QUERY_NAMES] = table_text([inputs.query_names]) or None
    return values | {f"hand_{name}": table_text(each) for name, each in inputs.texts.items()}


def preset_values(preset: AttentionInputs) -> dict[str, str | None]:
    """They take the place of every table, from either start."""
    cleared = dict.fromkeys(f"hand_{name}" for slots in SLOTS.values() for name in slots)
    return cleared | {QUERY_NAMES: None} | input_values(preset)
