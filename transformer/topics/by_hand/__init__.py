"""Attention on numbers that the visitor types."""
