"""Explanations equal autograd, and autograd equals finite differences."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import cross_entropy

import transformer
from tests.checkpoint_makers import save_tiny
from transformer import InputError
from transformer.model.batch import pad
from transformer.running import learning
from transformer.running.switches import without

TEXT, TARGET = "我有一只猫。", "I have a cat."
ATTENTION = "encoder.0.self_attention"


def backward(model, **options):
    if model.family == "bert":
        return model.run("the [MASK] saw the [MASK]", "cat dog", backward=True, **options)
    return model.run("the cat saw the 猫", " the dog", backward=True, **options)


def in_float64(model):
    return replace(model, network=learning.with_weights(model.network, lambda _, weight: weight.double(), False))


def gradients(trace):
    return {name: tensor for name, tensor in trace.items() if name.startswith("grad.")}


def cells_to_check(tensor, draw):
    """Most cells of some gradients are 0, so the largest is always among them."""
    largest = torch.unravel_index(tensor.abs().argmax(), tensor.shape)
    return [tuple(map(int, largest)), tuple(draw.randrange(size) for size in tensor.shape)]


def assert_explained(trace, tolerance=1e-9):
    draw, order = random.Random(0), {name: place for place, name in enumerate(trace)}
    for name, tensor in gradients(trace).items():
        for index in cells_to_check(tensor, draw):
            why = trace.explain(name, index)
            assert why.value == pytest.approx(tensor[index].item(), rel=1e-6, abs=tolerance), (name, index)
            assert all(order.get(each.name, 0) < order[name] for each in why.operands), name


@pytest.fixture(params=["pocket", "bert", "gpt2", "t5", "llama", "batch_norm"])
def small_model(request, family_folders, pocket):
    if request.param != "batch_norm":
        return in_float64(transformer.load(family_folders.get(request.param, request.param)))
    torch.manual_seed(0)
    network = type(pocket.network)(replace(pocket.config, norm="batch", tied_output=False)).eval()
    for tensor in network.state_dict().values():
        tensor.uniform_(0.5, 1.5) if tensor.ndim == 1 else tensor.normal_()
    return replace(pocket, network=network.double())


def test_every_gradient_is_explained(small_model):
    trace = backward(small_model)
    floats = [name for name, tensor in trace.items() if tensor.is_floating_point() and not name.startswith("grad.")]
    assert set(gradients(trace)) == {
        f"grad.{name}" for name in [*floats, *dict(small_model.network.named_parameters())]
    }
    assert_explained(trace)


def test_gradients_equal_finite_differences(small_model):
    trace, draw, nudge = backward(small_model), random.Random(1), 1e-6
    weights = dict(small_model.network.named_parameters())

    def loss_with(name, index, change):
        def nudged(tensor):
            return tensor.index_put(tuple(map(torch.tensor, index)), torch.tensor(change).to(tensor), accumulate=True)

        if name in trace:
            return backward(small_model, edits={name: nudged})["loss"].item()
        network = learning.with_weights(small_model.network, lambda own, w: nudged(w) if own == name else w, False)
        return backward(replace(small_model, network=network))["loss"].item()

    shared = [name for name in weights if len(trace.readers[name]) > 1]
    steps = [name[5:] for name, tensor in gradients(trace).items() if tensor.dtype == torch.float64]
    assert shared or not small_model.config.tied_output
    for name in [*shared, *draw.sample([name for name in steps if name != "probabilities"], 6)]:
        index = cells_to_check(trace[f"grad.{name}"], draw)[0]
        slope = (loss_with(name, index, nudge) - loss_with(name, index, -nudge)) / (2 * nudge)
        assert trace[f"grad.{name}"][index].item() == pytest.approx(slope, rel=1e-4, abs=1e-7), name


def test_t5s_loss_and_shared_table_equal_those_of_transformers(tmp_path):
    reference = save_tiny("t5", tmp_path)
    trace = backward(transformer.load(tmp_path))
    loss = reference(torch.tensor([trace.source_ids]), labels=torch.tensor([trace.transcript.answers.ids])).loss
    loss.backward()
    torch.testing.assert_close(trace["loss"], loss.detach()[None])
    table = reference.encoder.block[0].layer[0].SelfAttention.relative_attention_bias.weight
    torch.testing.assert_close(trace["grad.encoder.layers.0.self_attention.distances.weight"], table.grad)
    assert trace.explain("encoder.layers.1.self_attention.distances.weight", (1, 1)).value == table[1, 1].item()


def test_the_bundled_model(model):
    trace = model.run(TEXT, "I own a cat.", backward=True)
    right = torch.tensor([*trace.target_ids[1:], 2])
    torch.testing.assert_close(trace["token_loss"][0], cross_entropy(trace["logits"][0], right, reduction="none"))
    assert trace["loss"].shape == (1,)
    assert torch.equal(trace["logits"], model.run(TEXT, "I own a cat.")["logits"])
    assert not any(tensor.requires_grad for tensor in trace.values())

    why = trace.explain("grad.logits", (0, 1, int(right[1])))
    assert [each.name for each in why.operands] == ["probabilities", "grad.token_loss"]
    assert why.value == pytest.approx((why.operands[0].value - 1) / len(right))
    for name in ("grad.embedding.weight", f"grad.{ATTENTION}.q", "grad.encoder.output", "grad.decoder.output"):
        index = cells_to_check(trace[name], random.Random(0))[0]
        assert trace.explain(name, index).value == pytest.approx(trace[name][index].item(), rel=1e-3)
    assert model.run(TEXT, backward=True) == model.run(TEXT, backward=True)
    assert model.run(TEXT, backward=True)["loss"] == model.run(TEXT, TARGET, backward=True)["loss"]


def test_following_a_gradients_operands_leads_up_to_the_loss(pocket):
    trace = pocket.run(TEXT, TARGET, backward=True)
    name, index = "grad.encoder.layers.0.self_attention.w_q.weight", (1, 2)
    expected = trace[name][index].item()
    trace[name].fill_(99)
    assert trace.explain(name, index).value == pytest.approx(expected, abs=1e-6)
    while name != "grad.loss":
        name, index = next(
            (each.name, each.index) for each in trace.explain(name, index).operands if "grad." in each.name
        )
    assert trace.explain(name, index).value == 1


def test_every_switch_is_explained(small_model):
    switches, draw = small_model.switches, random.Random(2)
    for off in (
        draw.sample(list(switches), 5),
        [each for each in switches if "norm" not in each and "head" not in each],
    ):
        assert_explained(backward(small_model, edits=without(switches, off)))


def test_without_a_residual_the_sublayer_gets_the_whole_gradient(pocket):
    trace = pocket.run(TEXT, TARGET, edits=without(pocket.switches, [f"{ATTENTION}.residual"]), backward=True)
    assert torch.equal(trace[f"grad.{ATTENTION}.output"], trace[f"grad.{ATTENTION}.residual"])
    assert not trace.step(f"{ATTENTION}.output").edited
    assert f"grad.{ATTENTION}.residual" not in {
        each.name for each in trace.explain("grad.encoder.input", (0, 1, 1)).operands
    }


def test_any_function_may_edit(pocket):
    held = {}
    edits = {
        f"{ATTENTION}.weights": lambda weights: weights.square() / weights.square().sum(dim=-1, keepdim=True),
        f"{ATTENTION}.v": lambda v: held.setdefault("v", v).flip(2),
        f"{ATTENTION}.heads": lambda heads: heads + held["v"],
        "encoder.0.feed_forward.hidden": lambda hidden: hidden.mul_(torch.rand_like(hidden)),
        "decoder.0.feed_forward.output": torch.zeros_like,
        "decoder.causal_mask": torch.ones_like,
        "probabilities": lambda probabilities: 0.9 * probabilities + 0.01,
        "token_loss": torch.square,
    }
    trace = in_float64(pocket).run(TEXT, TARGET, edits=edits, backward=True)
    assert_explained(trace)
    assert "grad.decoder.0.feed_forward.output" in trace
    assert "grad.decoder.0.feed_forward.hidden" not in trace


def test_a_step_is_that_of_pytorchs_sgd_and_changes_nothing_shared(pocket):
    before = {name: weight.clone() for name, weight in pocket.network.named_parameters()}
    with torch.inference_mode():
        trace = pocket.run(TEXT, TARGET, backward=True)
        taught = pocket.after_step(trace, learning_rate=0.05)

    network = learning.with_weights(pocket.network, lambda _, weight: weight.clone(), True)
    logits = network(pad([trace.source_ids]), pad([trace.target_ids]))
    cross_entropy(logits[0], torch.tensor(trace.transcript.answers.ids)).backward()
    torch.optim.SGD(network.parameters(), lr=0.05).step()
    torch.testing.assert_close(taught.network.state_dict(), network.state_dict())
    assert taught.run(TEXT, TARGET, backward=True)["loss"] < trace["loss"]
    for name, weight in pocket.network.named_parameters():
        assert weight.grad is None and trace.tensor(name).grad is None and not weight.requires_grad
        assert torch.equal(weight, before[name]) and torch.equal(trace.tensor(name), before[name])


def test_threads_do_not_disturb_each_other(pocket):
    targets = [TARGET, "a cat", "I have", "cat cat cat cat"] * 6
    alone = {target: pocket.run(TEXT, target, backward=True) for target in targets[:4]}
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda target: pocket.run(TEXT, target, backward=True), targets))
    assert together == [alone[target] for target in targets]


def test_a_saved_trace_keeps_its_gradients(pocket, tmp_path):
    trace = pocket.run(TEXT, TARGET, backward=True)
    trace.save(tmp_path / "trace")
    loaded = transformer.load_trace(tmp_path / "trace")
    assert loaded == trace
    assert pocket.after_step(loaded, 0.1).run(TEXT) == pocket.after_step(trace, 0.1).run(TEXT)


def test_what_cannot_go_backward_says_why(pocket, model, family_folders, monkeypatch, tmp_path):
    bert = transformer.load(family_folders["bert"])
    save_tiny("bert", tmp_path, "BertModel")
    refused = {
        r"Put its mask token": lambda: bert.run("the cat", backward=True),
        "one token for each": lambda: bert.run("the [MASK]", "the cat", backward=True),
        "no output layer": lambda: transformer.load(tmp_path).run("the cat", backward=True),
        "no token to score": lambda: pocket.run(TEXT, backward=True, max_new_tokens=0),
        "backward=True": lambda: pocket.after_step(pocket.run(TEXT), 0.1),
        "another model's": lambda: model.after_step(pocket.run(TEXT, backward=True), 0.1),
        "learning_rate": lambda: pocket.after_step(pocket.run(TEXT, backward=True), float("nan")),
    }
    for cause, attempt in refused.items():
        with pytest.raises(InputError, match=cause):
            attempt()
    assert len(bert.run("the [MASK] [MASK]", backward=True)["token_loss"][0]) == 2
    monkeypatch.setattr(learning, "MAX_BACKWARD_PARAMETERS", 100)
    with pytest.raises(InputError, match="up to 100"):
        pocket.run(TEXT, backward=True)


def test_a_probability_too_small_to_hold_still_has_its_loss(pocket):
    trace = pocket.run(TEXT, TARGET, edits={"logits": lambda logits: 80 * logits}, backward=True)
    right = torch.tensor(trace.transcript.answers.ids)
    assert trace["probabilities"][0, range(len(right)), right].min() == 0
    expected = cross_entropy(trace["logits"][0], right, reduction="none")
    assert [trace.explain("token_loss", (0, at)).value for at in range(len(right))] == pytest.approx(expected, rel=1e-5)
    torch.testing.assert_close(trace["token_loss"][0], expected)
    assert all(tensor.isfinite().all() for tensor in gradients(trace).values())
