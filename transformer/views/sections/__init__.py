"""The parts that pages are made of. Each takes a `Visit` and gives blocks."""
