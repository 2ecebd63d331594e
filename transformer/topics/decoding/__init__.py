"""From probabilities to text, in use and in training."""
