"""From probabilities to text, in use and in training."""

import transformer

transformer.show("decoding")
