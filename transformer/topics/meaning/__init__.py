"""What the vectors mean, how the answer is built, and what caused it."""
