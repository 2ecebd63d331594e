"""Our modules against PyTorch's own, with copied weights."""

import math

import pytest
import torch
from torch import nn

from transformer.model import parts
from transformer.model.attention import MultiHeadAttention
from transformer.model.config import Config
from transformer.model.layers import Memory
from transformer.model.masks import Masks, lower_triangle
from transformer.model.norms import BatchNorm, LayerNorm
from transformer.model.positions import sinusoids
from transformer.trace.recorder import Recorder, Tape

CONFIG = Config(vocab_size=10, d_model=16, heads=4, d_ff=24, dropout=0)


def close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=0)


def real_tokens(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


@pytest.fixture(autouse=True, params=range(3))
def seed(request):
    torch.manual_seed(request.param)


@torch.no_grad()
def copy_attention(ours, theirs):
    theirs.in_proj_weight.copy_(torch.cat([ours.w_q.weight, ours.w_k.weight, ours.w_v.weight]))
    theirs.in_proj_bias.copy_(torch.cat([ours.w_q.bias, ours.w_k.bias, ours.w_v.bias]))
    theirs.out_proj.load_state_dict(ours.w_o.state_dict())


@torch.no_grad()
def copy_norm(ours, theirs):
    theirs.weight.copy_(ours.gamma.uniform_(0.5, 1.5))
    theirs.bias.copy_(ours.beta.normal_())


def copy_layer(ours, theirs, *arounds):
    copy_attention(ours.self_attention, theirs.self_attn)
    theirs.linear1.load_state_dict(ours.feed_forward.w_1.state_dict())
    theirs.linear2.load_state_dict(ours.feed_forward.w_2.state_dict())
    for number, around in enumerate(arounds, 1):
        copy_norm(around.norm, getattr(theirs, f"norm{number}"))


def test_attention():
    ours, theirs = MultiHeadAttention(CONFIG), nn.MultiheadAttention(16, 4, batch_first=True)
    copy_attention(ours, theirs)
    x, memory, real, tape = torch.randn(2, 3, 16), torch.randn(2, 5, 16), real_tokens(2, 5), Tape()
    output, weights = theirs(x, memory, memory, key_padding_mask=~real, average_attn_weights=False)
    close(ours(x, memory, Masks(real), Recorder(tape)), output)
    close(tape.steps["weights"].value, weights)


def test_encoder_layer():
    ours, theirs = parts.layer(CONFIG), nn.TransformerEncoderLayer(16, 4, 24, 0, batch_first=True)
    copy_layer(ours, theirs, ours.around_self_attention, ours.around_feed_forward)
    x, real = torch.randn(2, 5, 16), real_tokens(2, 5)
    close(ours(x, Masks(real)), theirs(x, src_key_padding_mask=~real))


def test_decoder_layer():
    ours, theirs = parts.layer(CONFIG, reads_memory=True), nn.TransformerDecoderLayer(16, 4, 24, 0, batch_first=True)
    copy_layer(ours, theirs, ours.around_self_attention, ours.around_cross_attention, ours.around_feed_forward)
    copy_attention(ours.cross_attention, theirs.multihead_attn)
    x, real, memory, source = torch.randn(2, 4, 16), real_tokens(4, 3), torch.randn(2, 5, 16), real_tokens(2, 5)
    future = nn.Transformer.generate_square_subsequent_mask(4).isinf()
    expected = theirs(x, memory, future, tgt_key_padding_mask=~real, memory_key_padding_mask=~source)
    close(ours(x, Masks(real, lower_triangle(real)), Memory(memory, Masks(source))), expected)


@pytest.mark.parametrize("lengths", [(5, 5), (2, 5)])
@pytest.mark.parametrize(("kind", "reference"), [(LayerNorm, nn.LayerNorm), (BatchNorm, nn.BatchNorm1d)])
def test_norms_in_both_modes_with_gradients(kind, reference, lengths):
    ours, theirs, real = kind(6), reference(6), real_tokens(*lengths)
    copy_norm(ours, theirs)
    for training in (True, True, False):
        x = (2 * torch.randn(2, 5, 6) + 1).requires_grad_()
        output, expected = ours.train(training)(x, real)[real], theirs.train(training)(x[real])
        close(output, expected)
        upstream = torch.randn_like(output)
        close(
            torch.autograd.grad(output, (x, ours.gamma, ours.beta), upstream),
            torch.autograd.grad(expected, (x, theirs.weight, theirs.bias), upstream),
        )
        if kind is BatchNorm:
            close((ours.running_mean, ours.running_variance), (theirs.running_mean, theirs.running_var))


@pytest.mark.parametrize(("width", "base"), [(8, 10_000), (7, 100), (1, 10)])
def test_positions_equal_the_formula(width, base):
    expected = [
        [(math.cos if i % 2 else math.sin)(position / base ** (2 * (i // 2) / width)) for i in range(width)]
        for position in range(50)
    ]
    close(sinusoids(50, width, base), torch.tensor(expected))
