"""Self-attention against an RNN and a CNN, and the reason for √d."""

import transformer

transformer.show("why_attention")
