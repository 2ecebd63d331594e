"""Which keys a query may look at. True means allowed."""

from typing import NamedTuple

import torch
from torch import Tensor


class Masks(NamedTuple):
    padding: Tensor  # [batch, key]: hides the filler that makes a batch's sentences equally long
    causal: Tensor | None = None  # [batch, query, key]: hides the future

    def hide(self, scores: Tensor) -> Tensor:
        """Sets hidden scores to −∞, which softmax turns into a weight of exactly 0."""
        allowed = self.padding[:, None, None, :]
        if self.causal is not None:
            allowed = allowed & self.causal[:, None, :, :]
        return scores if allowed.all() else torch.where(allowed, scores, -torch.inf)


def lower_triangle(real: Tensor) -> Tensor:
    batch, length = real.shape
    return real.new_ones(batch, length, length).tril()
