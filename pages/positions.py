"""How a Transformer knows the order of its tokens."""

import transformer

transformer.show("positions")
