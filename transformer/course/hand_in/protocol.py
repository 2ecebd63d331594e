"""The block with which a student hands in."""

from transformer.ui.protocol import Block


class HandIn(Block):
    """It needs no data: the browser keeps the answers."""

    key: str = "hand_in"
