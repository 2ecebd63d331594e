"""The cache's counts, the two rotary pairings and `pocket-llama`, each against something independent."""

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import transformer
from tests.some_models import only
from transformer.checkpoints.families.llama import LLAMA
from transformer.running.predictor import Predictor
from transformer.topics.today import kv_cache_math, rotary_math

TEXT = "我有一只猫。"


@pytest.fixture(scope="module")
def pocket_llama():
    return transformer.load("pocket-llama")


def writing_of(model, trace):
    return kv_cache_math.both_ways(model, tuple(trace.source_ids), tuple(trace.target_ids), trace.transcript.given)


def test_the_counts_are_those_of_the_formula(model, trace):
    config, source = model.config, len(trace.source_ids)
    d, layers = config.d_model, config.decoder_layers

    def by_hand(computed, seen, source_rows):
        self_attention = 4 * computed * d * d + 2 * computed * seen * d
        cross_attention = 2 * computed * d * d + 2 * source_rows * d * d + 2 * computed * source * d
        return layers * (self_attention + cross_attention + 2 * computed * d * config.d_ff) + d * config.vocab_size

    turns = writing_of(model, trace).turns
    assert [(turn.reused, turn.length) for turn in turns] == [(at, at + 1) for at in range(len(trace.target_ids))]
    for seen, turn in enumerate(turns, 1):
        assert turn.uncached.multiplications == by_hand(seen, seen, source)
        assert turn.cached.multiplications == by_hand(1, seen, source if seen == 1 else 0)
        assert turn.bytes_kept == 4 * turn.numbers_kept == 4 * 2 * layers * (seen + source) * d


@only("zh-en", "gpt2", "t5", "qwen3")
def test_every_kind_of_decoder_agrees_with_its_trace_and_with_pytorchs_count(any_model):
    trace = any_model.run("the cat", "saw")
    writing, predictor = writing_of(any_model, trace), Predictor(any_model.network, trace.source_ids)
    for turn in writing.turns:
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            predictor(trace.target_ids[: turn.length])
        assert 2 * turn.cached.multiplications == counter.get_total_flops()
        assert turn.cached.largest_logit == pytest.approx(trace["logits"][0, turn.length - 1].max().item(), abs=1e-4)
        assert turn.logit_difference < 1e-4
    for address, rows in writing.rows.items():
        torch.testing.assert_close(rows, trace[address.name][0, 0], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("pairing", "pairs"), [("neighbours", [[0, 1], [2, 3]]), ("halves", [[0, 2], [1, 3]])])
def test_a_rotary_score_is_a_function_of_distance(pocket_llama, pairing, pairs):
    query, key = torch.tensor([0.5, -1.0, 2.0, 0.3]), torch.tensor([1.5, 0.2, -0.7, 1.0])
    scores = rotary_math.at_every_position(pocket_llama.network, query, key, pairing, 6)["scores"][0, 0]
    q, k = (torch.view_as_complex(each[torch.tensor(pairs)]) for each in (query, key))
    distance = (torch.arange(6.0)[:, None] - torch.arange(6.0))[..., None]
    torch.testing.assert_close(scores, (q * k.conj() * torch.exp(1j * distance * torch.tensor([1, 0.01]))).real.sum(-1))
    assert (
        rotary_math.spread_along_diagonals(scores)
        < 1e-5
        < 0.9
        < rotary_math.spread_along_diagonals(scores + torch.eye(6)[0])
    )


def test_pocket_llama_is_the_llama_of_transformers(pocket_llama):
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": 4, "head_dim": 4, "intermediate_size": 8, "num_hidden_layers": 1, "vocab_size": 15}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    reference = LlamaForCausalLM(LlamaConfig(**sizes, **heads, rms_norm_eps=1e-5, tie_word_embeddings=True)).eval()
    reference.model.load_state_dict(
        {their_name(name): each for name, each in pocket_llama.network.state_dict().items()}
    )
    trace = pocket_llama.run(TEXT, " I have a cat.")
    assert trace.target_tokens == ["<s>", *TEXT, "I", "have", "a", "cat", "."]
    with torch.no_grad():
        torch.testing.assert_close(trace["logits"], reference(torch.tensor([trace.target_ids])).logits)
    assert not pocket_llama.trained


def their_name(name):
    module = name.rpartition(".")[0]
    return LLAMA.names[module.replace(".0.", ".{n}.")].format(n=0) + ".weight"
