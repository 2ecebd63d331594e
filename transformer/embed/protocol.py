"""The blocks that only the bar shows."""

from transformer.ui.protocol import Block


class SharedLink(Block):
    """The link to the current view, and its QR code. Only the browser knows the address, so this holds no data."""
