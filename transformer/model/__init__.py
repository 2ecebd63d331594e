"""The Transformer itself. Start reading at `network.py`, then `layers.py` and `attention.py`."""
