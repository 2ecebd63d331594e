"""Made-up numbers for attention by hand, and for any table that a person has not filled in."""

from transformer.analysis.attention import step
from transformer.analysis.table import Table, spelled
from transformer.topics.by_hand.inputs import SLOTS, AttentionInputs


def _preset(names: str, **texts: str) -> AttentionInputs:
    return AttentionInputs("x", {name: spelled(rows) for name, rows in texts.items()}, names.split())


PRESETS = {
    # Feature 0 says "an animal" and feature 1 "a pronoun". W_Q has a pronoun ask for what W_K has an animal offer.
    "dog": _preset(
        "dog it was tired", x="2 0 0; 0 2 0; 0 0 1; 1 0 2", wq="0 1; 1 0; 1 -1", wk="1 0; 0 0; 0 1", wv="2 0; 0 1; -1 1"
    ),
    "smallest": _preset("a b", x="1 0; 1 2", wq="1 0; 0 1", wk="0 1; 1 0", wv="1 2; 1 -1"),
    "even": _preset("a b c", x="3 0; 0 3; 6 6", wq="0 0; 0 0", wk="1 0; 0 1", wv="1 0; 0 1"),
    "wide": _preset(
        "a b c", x="1 0; 0 1; 1 1", wq="2 1 1 -1; -1 1 0 2", wk="1 2 1 0; -1 1 -1 1", wv="1 0 2 0; 0 1 0 2"
    ),
}
USUAL = PRESETS["dog"]

_PATTERNS = USUAL.texts | {
    "wq1": spelled("1 0; 0 1; 1 0"),
    "wk1": spelled("0 0; 1 0; 0 1"),
    "wv1": spelled("0 1; 1 0; 1 1"),
    "wo": spelled("1 0 0; 0 1 0; 0 0 1; 1 0 -1"),
}


def repeated(name: str, inputs: AttentionInputs) -> Table:
    """The usual numbers of one table, repeated to fit those that the desk has so far."""
    pattern = _PATTERNS[name if name in _PATTERNS else f"w{name}"]
    rows, columns = inputs.fitting_shape(SLOTS[inputs.start][name])
    return [
        [(cells := pattern[row % len(pattern)])[column % len(cells)] for column in range(columns)]
        for row in range(rows)
    ]


def products(inputs: AttentionInputs) -> dict[str, Table]:
    """The Q, K and V that a desk makes of its X, as tables to go on from."""
    trace = inputs.run()
    return {
        name: [[f"{number + 0:.15g}" for number in row] for row in trace[step(slot.role)][0, slot.head].tolist()]
        for name, slot in SLOTS["qkv"].items()
        if slot.head is not None and slot.head < inputs.heads
    }
