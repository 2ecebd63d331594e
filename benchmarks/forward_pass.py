"""Our fully recorded pass of distilgpt2, against `transformers` and TransformerLens."""

import torch
from transformer_lens import TransformerBridge
from transformers import AutoModelForCausalLM, AutoTokenizer

import transformer
from benchmarks.timing import race

NAME = "distilbert/distilgpt2"


@torch.no_grad()
def main() -> None:
    ours = transformer.load(NAME)
    plain = AutoModelForCausalLM.from_pretrained(NAME, attn_implementation="eager")
    lens = TransformerBridge.boot_transformers(NAME, device="cpu")

    tokenizer = AutoTokenizer.from_pretrained(NAME)

    def same_work(text: str) -> object:
        """From text to probabilities, keeping all that it can keep."""
        ids = tokenizer(text, return_tensors="pt").input_ids
        found = plain(ids, use_cache=False, output_attentions=True, output_hidden_states=True)
        return found, found.logits.softmax(dim=-1)

    def measure(length: int) -> dict[str, float]:
        text = " the cat saw a dog in one tree" * (length // 8)
        ids = torch.tensor([ours.run(text, max_new_tokens=0).target_ids])
        assert ids.shape == (1, length)
        return race(
            {
                "transformers, eager": lambda: same_work(text),
                "transformers, logits only": lambda: plain(ids, use_cache=False),
                "TransformerLens, run_with_cache": lambda: lens.run_with_cache(ids),
                "ours, text in and trace out": lambda: ours.run(text, max_new_tokens=0),
            }
        )

    for length in (16, 128):
        times = measure(length)
        for name, took in times.items():
            print(
                f"{length:4} tokens  {name:32} {took:6.1f} ms  {took / times['transformers, eager']:.2f}x", flush=True
            )


if __name__ == "__main__":
    main()
