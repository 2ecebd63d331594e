import pytest
import torch
from torch import nn

import transformer
from tests.some_models import only
from transformer import InputError
from transformer.embed.show_arguments import view_of
from transformer.running import batches

TEXTS = ["我的老师很喜欢茶。", "Hi!", "The dog didn't go because it was too tired.", "猫来了！", "Go!"]
NORM = "encoder.1.feed_forward.norm"


@pytest.fixture(scope="module")
def twin():
    return transformer.load("zh-en-batchnorm")


@only("zh-en", "zh-en-batchnorm", "bert", "gpt2", "t5", "qwen3", "classifier")
def test_each_row_is_its_single_run(any_model):
    texts = ["a cat", "the dog saw the cat go", "a dog", "cat"] if any_model.family != "glass" else TEXTS
    batch = any_model.run_batch(texts)
    for row, text in enumerate(texts):
        single = any_model.run(text)
        assert batch.transcripts[row] == single.transcript
        expected = single["logits"][0]
        torch.testing.assert_close(batch["logits"][row, : len(expected)], expected, atol=1e-3, rtol=1e-3)


def test_outputs_keep_their_order_across_several_batches(model, monkeypatch):
    monkeypatch.setattr(batches, "TOKENS_AT_ONCE", 16)
    assert model.translate_batch(TEXTS) == [model.translate(text) for text in TEXTS]
    assert model.translate_batch([]) == []


def test_some_targets_may_be_given(model):
    batch = model.run_batch(["我有一只猫。"] * 2, ["I own a cat.", None])
    assert batch.outputs == ["I own a cat.", "I have a cat."]
    assert [each.forced for each in batch.transcripts] == [True, False]


@pytest.mark.parametrize("training", [False, True])
def test_the_norms_are_pytorchs_and_the_model_is_unchanged(model, twin, training):
    for each, reference in ((model, nn.LayerNorm(128)), (twin, nn.BatchNorm1d(128))):
        before = {name: weight.clone() for name, weight in each.network.state_dict().items()}
        batch = each.run_batch(TEXTS, training=training)
        assert batch == each.run_batch(TEXTS, training=training)
        assert all(weight.equal(before[name]) for name, weight in each.network.state_dict().items())

        own = each.network.encoder.layers[1].around_feed_forward["norm"]
        names = {"gamma": "weight", "beta": "bias", "running_mean": "running_mean", "running_variance": "running_var"}
        reference.load_state_dict(reference.state_dict() | {names[name]: w for name, w in own.state_dict().items()})
        real, output = batch["encoder.padding_mask"], batch[f"{NORM}.output"]
        expected = reference.train(training)(batch["encoder.1.feed_forward.residual"][real])
        torch.testing.assert_close(output[real], expected, atol=1e-4, rtol=1e-4)
        for role, cell in (("mean", (0, 0, 0)), ("variance", (0, 0, 0)), ("output", (3, 2, 7))):
            name = f"{NORM}.{role}"
            assert batch.explain(name, cell).value == pytest.approx(batch[name][cell].item(), abs=1e-4)


def test_a_batch_is_saved_whole(model, tmp_path):
    batch = model.run_batch(TEXTS[:2])
    batch.save(tmp_path / "batch")
    assert transformer.load_trace(tmp_path / "batch") == batch


def test_what_follows_one_sentence_says_so(model, tmp_path):
    batch = model.run_batch(TEXTS[:2])
    assert "2 sentences" in repr(batch)
    for use in (
        lambda: batch.output,
        batch.lens,
        lambda: batch.save_html(tmp_path / "x"),
        lambda: view_of(batch, {}, None),
    ):
        with pytest.raises(InputError, match="batch of 2 sentences"):
            use()


@pytest.mark.parametrize(
    ("texts", "targets", "cause"),
    [
        ("你好", None, "texts must be a list"),
        ([], None, "at least one"),
        (["你好"], "Hi", "targets must be a list"),
        (["你好"], ["Hi", "Go"], "lengths 1 and 2"),
        (["你好", " "], None, r"texts\[1\]"),
        (["你好"], [3.5], r"targets\[0\]"),
        (["你好"] * 100_000, None, "4 GB"),
        (["猫" * 250] * 200, None, "4 GB"),
    ],
)
def test_bad_input_names_its_cause(model, texts, targets, cause):
    with pytest.raises(InputError, match=cause):
        model.run_batch(texts, targets)
