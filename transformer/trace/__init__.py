"""The record of a forward pass: its steps, and the arithmetic behind each number."""
