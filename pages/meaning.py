"""What the vectors mean, how the answer is built, and what caused it."""

import transformer

transformer.show("meaning")
