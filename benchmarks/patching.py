"""A sweep of distilgpt2's layers by positions, against the same sweep in TransformerLens."""

import torch
from transformer_lens import TransformerBridge, patching

import transformer
from benchmarks.timing import race

NAME = "distilbert/distilgpt2"
TEXT, DONOR = (f"When the {who} went to the big old store by the river, I saw that" for who in ("man", "woman"))


@torch.no_grad()
def main() -> None:
    ours, lens = transformer.load(NAME), TransformerBridge.boot_transformers(NAME, device="cpu")
    own, donor = (torch.tensor([ours.read(text)[1].ids]) for text in (TEXT, DONOR))
    assert own.shape == (1, 16)
    entering = ["decoder.input", *(f"decoder.{layer}.feed_forward.residual" for layer in range(5))]

    def with_ours() -> torch.Tensor:
        return torch.tensor(ours.patch(TEXT, DONOR, steps=entering).to_numpy()).float()

    def with_theirs() -> torch.Tensor:
        plain, (lent, cache) = lens(own), lens.run_with_cache(donor)

        def lead(logits: torch.Tensor) -> torch.Tensor:
            return logits[0, -1, lent[0, -1].argmax()] - logits[0, -1, plain[0, -1].argmax()]

        leads = patching.get_act_patch_resid_pre(lens, own, cache, lead)
        return torch.as_tensor((leads - lead(plain)) / (lead(lent) - lead(plain)))

    difference = (with_ours() - with_theirs()).abs().max()
    times = race({"ours": with_ours, "theirs": with_theirs}, rounds=3, warm_up=0)
    print(f"6 layers × 16 positions: ours {times['ours']:.0f} ms, TransformerLens {times['theirs']:.0f} ms", end=" ")
    print(f"= {times['theirs'] / times['ours']:.1f}x faster (target 3x); largest difference {difference:.1e}")


if __name__ == "__main__":
    main()
