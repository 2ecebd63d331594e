import random

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from transformer.model.batch import pad
from transformer.training import loop
from transformer.training.batches import teacher_forced
from transformer.training.muon import Muon
from transformer.training.scoring import score
from transformer.training.variation import vary


def test_the_loss_and_its_gradients_equal_pytorchs(new_job, monkeypatch):
    monkeypatch.setattr(loop, "POSITIONS_AT_ONCE", 7)
    trainer = new_job(dropout=0).trainer
    network, batch = trainer.network, trainer.training.take(np.arange(9))
    batch[0] = batch[0]._replace(target=batch[0].target[:3])  # so that there is padding
    expected = pad([example.target[1:] for example in batch])
    logits = network(pad([example.source for example in batch]), pad([example.target[:-1] for example in batch]))
    plain, smoothed = (
        cross_entropy(logits[expected.real], expected.ids[expected.real], label_smoothing=each) for each in (0, 0.1)
    )
    theirs = torch.autograd.grad(smoothed, list(network.parameters()))

    vectors, wanted = teacher_forced(network, batch)
    loss, gradient = trainer.through_output_layer(vectors.detach(), wanted)
    vectors.backward(gradient)
    assert loss == pytest.approx(plain.item())
    torch.testing.assert_close(tuple(weight.grad for weight in network.parameters()), theirs)


def test_both_twins_get_the_same_batches_sorted_and_then_at_random(new_job, pairs):
    pairs.write_text("".join(f"{'a ' * (n % 20)}b.\t{'c ' * (n % 20)}d.\n" for n in range(200)), encoding="utf-8")
    layer, batch = (new_job(norm, norm, epochs=2, random_batches=0.25).trainer for norm in ("layer", "batch"))
    spreads = []
    for epoch in range(2):
        assert [each.tolist() for each in layer.batches(epoch)] == [each.tolist() for each in batch.batches(epoch)]
        assert sorted(np.concatenate(layer.batches(epoch))) == list(range(len(layer.training)))
        spreads += [np.ptp(layer.training.target_lengths[each]) for each in layer.batches(epoch)]
    closing = round(0.75 * layer.total_steps)
    assert (len(spreads), max(spreads[:closing]) <= 4 < np.median(spreads[closing:])) == (layer.total_steps, True)


def test_only_the_source_is_varied(new_job):
    examples = new_job().trainer.training
    clean, varied = (examples.take(np.arange(100), each) for each in (None, random.Random(0)))
    assert [each.target for each in clean] == [each.target for each in varied]
    generator = random.Random(0)
    seen = {vary("Hi, I'm here.", generator) for _ in range(2000)}
    assert {"Hi, I'm here.", "Hi, I'm here", "hi, i'm here.", "HI, I'M HERE", "hi im here"} < seen
    assert {vary("。", generator) for _ in range(50)} == {"。"}


def test_muon_equals_pytorchs_but_for_its_bfloat16():
    torch.manual_seed(0)
    ours, theirs = ([torch.zeros(shape, requires_grad=True) for shape in [(12, 6), (6, 9), (12, 6)]] for _ in range(2))
    optimizers = Muon(ours, 0.1, 0.1), torch.optim.Muon(theirs, 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for size, (one, other) in enumerate(zip(ours, theirs, strict=True), 1):
            one.grad = torch.randn(one.shape) * size
            other.grad = one.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert all((one - other).norm() < 0.05 * other.norm() for one, other in zip(ours, theirs, strict=True))


@pytest.mark.parametrize(
    ("output", "reference", "tokenizer"),
    [
        ("我们是好朋友。", "我們是好朋友。", "zh"),
        ('She said "I don\'t know."', "She said “I don’t know.”", "13a"),
        ("わたしはねこがすきです.", "わたしはねこがすきです。", "char"),
        ("私は猫が好きです。", "私は猫が好きです。", "char"),
        ("ฉันชอบแมวดำมาก", "ฉันชอบแมวดำมาก", "char"),
    ],
)
def test_perfect_output_scores_100(output, reference, tokenizer):
    scores = score([output], [reference], "simplified")
    assert (round(scores.bleu), round(scores.chrf), f"tok:{tokenizer}" in scores.signature) == (100, 100, True)


def test_chrf_tells_short_texts_apart_where_bleu_cannot():
    right, wrong = (score([output], ["Hello."], "plain") for output in ("Hello.", "Bye."))
    assert (right.bleu, round(right.chrf), wrong.chrf < 20) == (0, 100, True)
