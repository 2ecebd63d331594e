"""Sweeps of distilgpt2's layers, by positions and by heads, against the same sweeps in TransformerLens."""

from collections.abc import Callable
from typing import Any

import torch
from transformer_lens import TransformerBridge, patching

import transformer
from benchmarks.timing import race

NAME = "distilbert/distilgpt2"
TEXT, DONOR = (f"When the {who} went to the big old store by the river, I saw that" for who in ("man", "woman"))
ENTERING = ["decoder.input", *(f"decoder.{layer}.feed_forward.residual" for layer in range(5))]
ANSWERS = (" her", " his")


def compare(title: str, with_ours: Callable[[], Any], with_theirs: Callable[[], torch.Tensor]) -> None:
    ours = torch.tensor(with_ours().to_numpy()).float()
    difference = (ours - with_theirs()).abs().max()
    times = race({"ours": with_ours, "theirs": with_theirs}, rounds=3, warm_up=0)
    print(f"{title}: ours {times['ours']:.0f} ms, TransformerLens {times['theirs']:.0f} ms", end=" ")
    print(f"= {times['theirs'] / times['ours']:.1f}x faster (target 3x);", end=" ")
    print(f"largest difference {difference:.1e}, in values up to {ours.abs().max():.2f}")


@torch.no_grad()
def main() -> None:
    ours, lens = transformer.load(NAME), TransformerBridge.boot_transformers(NAME, device="cpu")
    own, donor = (torch.tensor([ours.read(text)[1].ids]) for text in (TEXT, DONOR))
    assert own.shape == (1, 16)
    chosen = [lens.to_single_token(word) for word in ANSWERS]

    def theirs(sweep: Callable[..., torch.Tensor], tokens: list[int] | None = None) -> torch.Tensor:
        plain, (lent, cache) = lens(own), lens.run_with_cache(donor)
        answer, against = tokens or (lent[0, -1].argmax(), plain[0, -1].argmax())

        def lead(logits: torch.Tensor) -> torch.Tensor:
            return logits[0, -1, answer] - logits[0, -1, against]

        return torch.as_tensor((sweep(lens, own, cache, lead) - lead(plain)) / (lead(lent) - lead(plain)))

    compare(
        "6 layers × 16 positions",
        lambda: ours.patch(TEXT, DONOR, ENTERING),
        lambda: theirs(patching.get_act_patch_resid_pre),
    )
    compare(
        "6 layers × 12 heads, with chosen answers",
        lambda: ours.patch(TEXT, DONOR, "heads", *ANSWERS),
        lambda: theirs(patching.get_act_patch_attn_head_out_all_pos, chosen),
    )


if __name__ == "__main__":
    main()
