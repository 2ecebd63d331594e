import itertools
from collections import Counter

import pytest
import torch

from transformer.running.decoding import Sampling, beam_search, sample

END = 0
PROBABILITIES = torch.tensor([0.1, 0.5, 0.15, 0.25])


def toy(seed):
    """A model over three tokens, with a random distribution after each prefix."""
    table = (2 * torch.randn(400, 3, generator=torch.Generator().manual_seed(seed))).log_softmax(-1)
    return lambda prefix: table[int("".join(map(str, [1, *prefix])), 3)]


@pytest.mark.parametrize("seed", range(12))
def test_a_wide_beam_equals_exhaustive_search_and_a_beam_of_one_is_greedy(seed):
    predict = toy(seed)
    whole = {
        tokens[: tokens.index(END) + 1] if END in tokens else tokens for tokens in itertools.product(range(3), repeat=4)
    }
    scores = {tokens: sum(predict(tokens[:n])[token].item() for n, token in enumerate(tokens)) for tokens in whole}

    def many(prefixes):
        return torch.stack([predict(each) for each in prefixes])

    best = beam_search(many, [], [END], 4, 81).best
    assert (best.tokens, best.score) == (max(scores, key=scores.get), pytest.approx(max(scores.values())))
    assert list(beam_search(many, [], [END], 4, 1).best.tokens) == sample(predict, [], [END], 4)


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        (Sampling(1), [0.1, 0.5, 0.15, 0.25]),
        (Sampling(0.5), [each / 0.345 for each in (0.01, 0.25, 0.0225, 0.0625)]),
        (Sampling(1, top_k=2), [0, 2 / 3, 0, 1 / 3]),
        (Sampling(1, top_p=0.8), [0, 0.5 / 0.9, 0.15 / 0.9, 0.25 / 0.9]),
        (Sampling(1e-30), [0, 1, 0, 0]),
    ],
)
def test_frequencies_match_the_distribution(sampling, expected):
    assert sampling.reshape(PROBABILITIES.log()).tolist() == pytest.approx(expected, abs=1e-6)
    counts = Counter(sample(lambda _: PROBABILITIES.log(), [], [], 2000, sampling))
    assert [counts[token] / 2000 for token in range(4)] == pytest.approx(expected, abs=0.035)


def test_a_seed_fixes_the_draw(model):
    outputs = [model.run("我有一只猫。", temperature=2, seed=seed).target_ids for seed in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]
