"""`watch` on PyTorch's own layers, and on attention and norms written by hand."""

import pickle
import threading
from math import inf

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import transformer
from tests.own_code import styles
from tests.own_code.styles import SOURCE, TARGET, BuiltIn, Gpt, Paper, example
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.network import Transformer

B, H, Q, K, D = 2, 3, 5, 6, 4


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Calls(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.q, self.k, self.v = (nn.Linear(H * D, H * D) for _ in range(3))

    def forward(self, *inputs):
        return self.function(self, *inputs)


def watched(module, *inputs, **keywords):
    with transformer.watch(module) as seen:
        output = module(*inputs, **keywords)
    return seen, output


@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("need_weights", [True, False])
def test_multihead_attention(batch_first, need_weights):
    module = nn.MultiheadAttention(H * D, H, batch_first=batch_first).eval()
    x, memory = torch.randn(B, Q, H * D), torch.randn(B, K, H * D)
    inputs = [each if batch_first else each.transpose(0, 1) for each in (x, memory, memory)]
    masks = {"key_padding_mask": torch.arange(K) >= torch.tensor([[K], [3]])}
    _, expected = module(*inputs, **masks, average_attn_weights=False)
    (found,) = watched(module, *inputs, **masks, need_weights=need_weights)[0].attention
    assert_close(found.weights, expected)
    q = functional.linear(x, module.in_proj_weight[: H * D], module.in_proj_bias[: H * D])
    assert_close(found.q, q.view(B, Q, H, D).transpose(1, 2))
    assert found.scale == pytest.approx(D**-0.5)
    assert found.bias.equal(torch.where(masks["key_padding_mask"], -inf, 0)[:, None, None].expand(B, H, Q, K))


def test_nn_transformer():
    module, inputs, options = example(BuiltIn)
    module.eval()
    calls = []
    for path, each in module.named_modules():
        if isinstance(each, nn.MultiheadAttention):
            each.register_forward_pre_hook(lambda *call, path=path: calls.append((path, *call)), with_kwargs=True)
    seen, _ = watched(module, *inputs, **options["kwargs"])
    assert len(seen.attention) == 3
    assert len(seen.norms) == 7
    for found, (path, layer, args, kwargs) in zip(seen.attention, calls, strict=True):
        _, expected = layer.forward(*args, **kwargs | {"need_weights": True, "average_attn_weights": False})
        assert (found.name, found.file) == (path, styles.__file__)
        assert_close(found.weights, expected)


HIDDEN = torch.ones(Q, K).triu(2).bool()
ADDED = torch.zeros(Q, K).masked_fill(HIDDEN, -inf)


def in_place(q, k, v):
    scores = q.transpose(1, 2).clone().mul_(0.25) @ k.permute(0, 2, 3, 1)
    scores *= 2
    scores[..., HIDDEN] = -inf
    blended = functional.dropout(scores.softmax(-1), 0.5, inplace=True) @ v.transpose(1, 2)
    for each in (q, k, v, scores):
        each.zero_()
    return blended


def folded(q, k, v):
    q, k, v = (each.transpose(1, 2).flatten(0, 1) for each in (q, k, v))
    scores = torch.baddbmm(ADDED, q, k.mT, alpha=0.5).view(B, H, Q, K)
    return torch.bmm(torch.softmax(scores, 3).view(B * H, Q, K), v)


def folded_heads_first(q, k, v):
    q, k, v = (torch.cat(each.unbind(2)) for each in (q, k, v))
    return nn.Softmax(dim=2)(q.bmm(k.transpose(1, 2)) / torch.sqrt(torch.tensor([4.0])) + ADDED).bmm(v)


def einsum(q, k, v):
    scores = torch.einsum("n q h d, n k h d -> n q k h", [q, k]).masked_fill(HIDDEN[..., None], -inf)
    return torch.einsum("...khd,...hqk->...qhd", v, (0.5 * scores).softmax(2).permute(0, 3, 1, 2))


def transposed(q, k, v):
    scores = k.transpose(1, 2) @ q.permute(0, 2, 3, 1) / 2 + ADDED.T
    return v.permute(0, 2, 3, 1) @ scores.softmax(-2)


def own_softmax(q, k, v):
    scores = torch.where(HIDDEN, -inf, q.transpose(1, 2) @ k.permute(0, 2, 3, 1) / 2)
    powers = torch.exp(scores - scores.max(-1, keepdim=True).values)
    return powers / powers.sum(-1).unsqueeze(-1) @ v.transpose(1, 2)


def fused(q, k, v):
    return functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in (q, k, v)), attn_mask=~HIDDEN)


@pytest.mark.parametrize("attend", [in_place, folded, folded_heads_first, einsum, transposed, own_softmax, fused])
@torch.no_grad()
def test_every_way_to_write_attention_gives_the_same_record(attend):
    def project(module, x, memory):
        return [each.view(B, -1, H, D) for each in (module.q(x), module.k(memory), module.v(memory))]

    module = Calls(lambda *arguments: attend(*project(*arguments)))
    inputs = torch.randn(B, Q, H * D), torch.randn(B, K, H * D)
    (found,) = watched(module, *inputs)[0].attention
    q, k, v = (each.transpose(1, 2) for each in project(module, *inputs))
    scores = q @ k.mT / 2 + ADDED
    assert_close([found.q, found.k, found.v, found.scores, found.weights], [q, k, v, scores, scores.softmax(-1)])
    assert (found.scale, found.softmax_over, found.key_head) == (0.5, "key", [0, 1, 2])
    assert found.bias.equal(ADDED.expand_as(scores))


def test_a_router_and_a_classifier_are_not_attention():
    def route(module, x):
        experts = torch.stack([module.k(x), module.v(x)], dim=-2)
        gates = (x @ functional.normalize(module.q.weight[:2]).T).softmax(-1)
        return torch.einsum("bte,bted->btd", gates, experts), (x @ x.mT).softmax(-1)

    assert watched(Calls(route), torch.randn(B, Q, H * D))[0].attention == []


def centred(x, axis=-1):
    return x - x.mean(axis, keepdim=True)


NORMS = {  # each with its kind, its axes and its correction
    "nn.LayerNorm": (nn.LayerNorm(8, 0.1), "layer", (2,), 0),
    "nn.RMSNorm": (nn.RMSNorm(8, 0.1), "rms", (2,), 0),
    "nn.BatchNorm1d": (nn.BatchNorm1d(5, 0.1), "batch", (0, 2), 0),
    "stored": (nn.BatchNorm1d(5, 0.1).eval(), "batch", (0, 2), 0),
    "std": (lambda x: centred(x) / (x.std(-1, keepdim=True) + 0.1), "layer", (2,), 1),
    "var": (lambda x: centred(x) / torch.sqrt(x.var(-1, unbiased=False).unsqueeze(-1) + 0.1), "layer", (2,), 0),
    "sum": (lambda x: centred(x) / ((centred(x) ** 2).sum(-1, keepdim=True) / 7 + 0.1) ** 0.5, "layer", (2,), 1),
    "moments": (
        lambda x: centred(x) * (1 / ((x * x).mean(2, True) - x.mean(2, True) ** 2 + 0.1).sqrt()), "layer", (2,), 0,
    ),
    "batch": (lambda x: centred(x, (0, 1)) / (x.var((0, 1), correction=0) + 0.1).sqrt(), "batch", (0, 1), 0),
    "rsqrt": (lambda x: torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 0.1) * x, "rms", (2,), 0),
    "length": (lambda x: x / (x.norm(2, dim=-1, keepdim=True) * 8**-0.5 + 0.1), "rms", (2,), 0),
    "in place": (lambda x: x.div_(x.square().mean(-1, keepdim=True).add_(0.1).sqrt_()), "rms", (2,), 0),
}  # fmt: skip


@pytest.mark.parametrize("name", NORMS)
def test_a_norms_record_explains_its_output(name):
    norm, *expected = NORMS[name]
    x = 3 * torch.randn(2, 5, 8) + 1
    seen, output = watched(Calls(lambda _, x: norm(x)), x.clone())
    (found,) = seen.norms
    assert [found.kind, found.axes, found.correction, found.eps] == [*expected, 0.1]
    assert found.running == (name == "stored")
    assert_close(found.input, x)
    assert_close(found.normalized, output)


def test_other_divisions_are_not_norms():
    def divide(_, x):
        return x / x.norm(dim=-1, keepdim=True), x / x.sum(-1, keepdim=True), x / torch.tensor(8.0).sqrt(), x * x

    assert watched(Calls(divide), torch.randn(2, 5, 8))[0].norms == []


@pytest.mark.parametrize("training", [True, False])
def test_our_own_batch_norm(training):
    network = Transformer(Config(30, d_model=16, encoder_layers=1, decoder_layers=0, norm="batch")).train(training)
    seen, _ = watched(network, Batch(SOURCE, SOURCE != 0), None)
    assert [(norm.kind, norm.running, norm.mean.shape) for norm in seen.norms] == [
        ("batch", not training, (1, 1, 16))
    ] * 2


@pytest.mark.parametrize("style", [Paper, Gpt, BuiltIn])
def test_outputs_gradients_and_random_numbers_stay_as_they_were(style):
    module, inputs, _ = example(style)

    def train_once():
        torch.manual_seed(1)
        output = module(*inputs)[0]
        return [output, *torch.autograd.grad(output.square().sum(), [*module.parameters()]), torch.rand(1)]

    plain = train_once()
    with transformer.watch(module) as seen:
        assert_close(train_once(), plain, rtol=0, atol=0)
    assert seen.attention
    assert not any(each.weights.requires_grad for each in seen.attention)


def test_nothing_is_left_after_an_exception():
    module, inputs, _ = example(Gpt)
    before = [(key, repr(value)) for each in module.modules() for key, value in vars(each).items()]
    with pytest.raises(IndexError), transformer.watch(module) as seen:
        module(*inputs)
        module(SOURCE + 100)
    module(*inputs)
    assert len(pickle.loads(pickle.dumps(seen)).attention) == 2
    assert [(key, repr(value)) for each in module.modules() for key, value in vars(each).items()] == before


def test_only_this_module_in_this_thread_is_recorded():
    module, other = Paper("plain list"), Paper()
    with transformer.watch(module) as seen:
        other(SOURCE, TARGET)
        thread = threading.Thread(target=module, args=(SOURCE, TARGET))
        thread.start()
        thread.join()
        module.forward(SOURCE, TARGET)
    assert [each.name for each in seen.attention] == ["attentions.0", "attentions.1", "attentions.2"]


@pytest.mark.parametrize("bug", [None, "fill of -1e4"])
@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16, "autocast"])
def test_half_precision(precision, bug):
    module, inputs, _ = example(Gpt, bug)
    full, _ = watched(module.eval(), *inputs)
    with torch.autocast("cpu", enabled=precision == "autocast"):
        plain = (module if precision == "autocast" else module.to(precision))(*inputs)
        half, output = watched(module, *inputs)
    assert output[0].equal(plain[0])
    assert_close(half.attention[1].weights, full.attention[1].weights, atol=0.02, rtol=0)
    assert not half.attention[1].bias.tril().any()


@pytest.mark.parametrize("attend", [functional.scaled_dot_product_attention, lambda q, k, v: q @ k.mT])
def test_too_much_is_refused_before_it_is_computed(attend):
    x = torch.zeros(1, 1, 1, 4).expand(8, 8, 100_000, 4)
    with pytest.raises(transformer.InputError, match="250,000,000"):
        watched(Calls(lambda _, x: attend(x, x, x)), x)
