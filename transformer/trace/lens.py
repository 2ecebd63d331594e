"""The logit lens: what the model would choose if it stopped after each sublayer."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from torch import Tensor

from transformer.trace.displays import display

if TYPE_CHECKING:
    from transformer.trace.trace import Trace


class Lens(Mapping[str, Tensor]):
    """Step name → probabilities, from the input up. Each is worked out when it is asked for, as they are large."""

    def __init__(self, trace: "Trace") -> None:
        self.trace, self.names = trace, trace.stream(trace.stacks[-1])

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.names:
            raise KeyError(name)
        return (self.trace if name == self.names[-1] else self.trace.probe(name))["probabilities"]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Lens of {self.trace.transcript.text!r}: {', '.join(self.names)}>"

    def likeliest(self) -> tuple[list[list[int]], list[list[float]]]:
        """For each step and position, the likeliest token and its probability."""
        best = [each[0].nan_to_num().max(dim=-1) for each in self.values()]
        return [each.indices.tolist() for each in best], [each.values.tolist() for each in best]

    def _repr_html_(self) -> str:
        return str(display("notebook").lens(self))
