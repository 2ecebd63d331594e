"""The logit lens: what the model would choose if it stopped after each sublayer."""

from collections.abc import Callable, Iterator, Mapping

from torch import Tensor

from transformer.text.vocabulary import Vocabulary
from transformer.trace.displays import display
from transformer.trace.transcript import Transcript


class Lens(Mapping[str, Tensor]):
    """Step name → probabilities, from the input up. Each is worked out when it is asked for, as they are large."""

    def __init__(
        self, names: list[str], after: Callable[[str], Tensor], transcript: Transcript, outputs: Vocabulary
    ) -> None:
        self.names, self._after, self.transcript, self.outputs = names, after, transcript, outputs

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.names:
            raise KeyError(name)
        return self._after(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Lens of {self.transcript.text!r}: {', '.join(self.names)}>"

    def likeliest(self) -> tuple[list[list[int]], list[list[str]], list[list[float]]]:
        """For each step from the top down, and each position: the likeliest token, its label and its probability."""
        best = [self[name][0].nan_to_num().max(dim=-1) for name in reversed(self)]
        tokens, fed = [each.indices.tolist() for each in best], self.transcript.target.ids
        labels = [[self.outputs.label(token, fed[: at + 1]) for at, token in enumerate(row)] for row in tokens]
        return tokens, labels, [each.values.tolist() for each in best]

    def _repr_html_(self) -> str:
        return str(display("notebook_tables").lens(self))
