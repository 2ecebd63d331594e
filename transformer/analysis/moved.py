"""The same step of two passes."""

from typing import NamedTuple

from torch import Tensor


class Moved(NamedTuple):
    before: Tensor
    after: Tensor

    @property
    def change(self) -> Tensor:
        return self.after - self.before
