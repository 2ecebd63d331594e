"""How a Transformer knows the order of its tokens."""
