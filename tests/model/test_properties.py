"""What must hold for any sizes, weights and tokens."""

import random

import pytest
import torch

from transformer.model.batch import pad
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.running.model import record_batch
from transformer.trace.trace import Trace


@pytest.fixture(params=range(8))
def case(request):
    """A random network, and a way to draw sentences for it."""
    draw = random.Random(request.param)
    torch.manual_seed(request.param)
    heads = draw.randint(1, 3)
    sizes = (heads * draw.randint(2, 5), heads, draw.randint(3, 9), draw.randint(1, 2), draw.randint(1, 2))
    network = Transformer(Config(20, *sizes, norm=("layer", "batch")[request.param % 2])).eval()
    return network, lambda length: [draw.randrange(20) for _ in range(length)]


def test_rows_of_weights_sum_to_one_and_masked_cells_are_zero(case):
    network, sentence = case
    steps = record_batch(network, pad([sentence(2), sentence(5)]), pad([sentence(4), sentence(3)]))
    for name in (name for name in steps if name.endswith(".weights")):
        torch.testing.assert_close(steps[name].value.sum(-1), torch.ones(steps[name].value.shape[:-1]))
    assert not steps["decoder.0.cross_attention.weights"].value[0, :, :, 2:].any()
    assert not steps["decoder.0.self_attention.weights"].value.triu(1).any()


def test_the_future_cannot_change_the_past(case):
    network, sentence = case
    source, past = pad([sentence(4)]), sentence(3)
    first, second = (network(source, pad([[*past, token, token]])) for token in (1, 2))
    assert torch.equal(first[:, :3], second[:, :3])
    assert not torch.equal(first[:, 3], second[:, 3])


def test_padding_changes_no_real_token(case):
    network, sentence = case
    sources, targets = [sentence(2), sentence(5)], [sentence(2), sentence(5)]
    alone = network(pad(sources[:1]), pad(targets[:1]))
    torch.testing.assert_close(network(pad(sources), pad(targets))[:1, :2], alone, atol=1e-4, rtol=0)


def test_recording_changes_no_result(case):
    network, sentence = case
    source, target = pad([sentence(4)]), pad([sentence(3)])
    assert torch.equal(record_batch(network, source, target)["logits"].value, network(source, target))


@pytest.mark.parametrize("training", [False, True])
def test_every_step_of_a_padded_batch_is_explained(case, training):
    network, sentence = case
    for name, module in network.named_modules():
        module.training = training and name.endswith("norm")
    steps = record_batch(network, pad([sentence(2), sentence(5)]), pad([sentence(4), sentence(3)]))
    recording, draw = Trace(steps, network), random.Random(0)
    for name, tensor in recording.items():
        for _ in range(3):
            index = tuple(draw.randrange(size) for size in tensor.shape)
            assert recording.explain(name, index).value == pytest.approx(float(tensor[index]), abs=1e-4), name
