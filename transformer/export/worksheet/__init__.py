"""A worksheet and its answer key, made from a seed."""
