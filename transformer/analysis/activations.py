"""Which features of a wide layer are worth showing."""

from torch import Tensor


def most_active(sizes: Tensor, count: int, needed: int | None = None) -> list[int]:
    """`count` features of [token, feature], in order. After a ReLU nearly all are 0, so the first few show nothing."""
    by_rank = sizes.topk(count).indices.T.flatten().tolist()  # every token's first, then its second…
    shown = list(dict.fromkeys(by_rank))[:count]
    if needed is not None and needed not in shown:
        shown[-1] = needed
    return sorted(shown)
