"""What `watch` adds to an eager pass of distilgpt2 on 128 tokens, and how long `check` takes on a student's model."""

import time

import torch
from transformers import AutoModelForCausalLM, GPT2Config, GPT2LMHeadModel

import transformer
from benchmarks.timing import race

NAME = "distilbert/distilgpt2"


@torch.no_grad()
def watching() -> None:
    model = AutoModelForCausalLM.from_pretrained(NAME, attn_implementation="eager")
    ids = torch.randint(model.config.vocab_size, (1, 128))

    def watched() -> list[torch.Tensor]:
        with transformer.watch(model) as seen:
            model(ids)
        return [each.weights for each in seen.attention]

    torch.testing.assert_close(watched(), list(model(ids, output_attentions=True).attentions))
    times = race({"plain": lambda: model(ids), "watched": watched})
    print(f"distilgpt2, 128 tokens: {times['plain']:.0f} ms, watched {times['watched']:.0f} ms", end=" ")
    print(f"= {times['watched'] / times['plain']:.2f}x (target 1.2x)")


def checking() -> None:
    sizes = {"vocab_size": 5000, "n_embd": 256, "n_layer": 4, "n_head": 4, "bos_token_id": 1, "eos_token_id": 2}
    model, ids = GPT2LMHeadModel(GPT2Config.from_dict(sizes)), torch.randint(1, 5000, (4, 32))
    ids[-1, 20:] = 0
    start = time.perf_counter()
    report = transformer.check(model, ids, pad_id=0, causal=0)
    assert not report.faults and not report.skipped
    print(f"check of 4 layers, 256 features, 4 × 32 tokens: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    torch.manual_seed(0)
    watching()
    checking()
