"""How the weights were learned: the backward pass, a step of one's own, and the real training."""
