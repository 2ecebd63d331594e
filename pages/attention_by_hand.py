"""Attention on numbers that the visitor types."""

import transformer

transformer.show("attention_by_hand")
