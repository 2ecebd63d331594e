import itertools

import pandas as pd
import pytest
import torch
from click.testing import CliRunner

import transformer
from transformer.cli import main
from transformer.model.config import Config
from transformer.training import job
from transformer.training.batches import IGNORED, losses
from transformer.training.corpus import read_pairs
from transformer.training.loop import Recipe
from transformer.training.muon import Muon
from transformer.training.scoring import bleu

SUBJECTS = {"the cat": "le chat", "the dog": "le chien", "the owl": "le hibou", "the wolf": "le loup"}
VERBS = {"sees": "voit", "likes": "aime", "follows": "suit", "wakes": "réveille"}
SMALL = ["--width", "32", "--layers", "1", "--heads", "2"]


@pytest.fixture
def pairs(tmp_path):
    lines = [
        f"{a} {verb} {b}\t{SUBJECTS[a]} {VERBS[verb]} {SUBJECTS[b]}\n"
        for a, verb, b in itertools.product(SUBJECTS, VERBS, SUBJECTS)
    ]
    (tmp_path / "pairs.tsv").write_text("".join(lines), encoding="utf-8")
    return tmp_path / "pairs.tsv"


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments])


def test_train_evaluate_and_translate(pairs, tmp_path):
    out = tmp_path / "model"
    assert run("train", pairs, "--out", out, "--epochs", 50, *SMALL).exit_code == 0
    log = pd.read_csv(out / "log.csv")
    assert log["validation_loss"].iloc[-1] < log["validation_loss"].iloc[0] / 4
    assert run("translate", "the cat sees the dog", "--model", out).output == "le chat voit le chien\n"
    scores = [float(line.split()[1]) for line in run("evaluate", pairs, "--model", out).stdout.splitlines()]
    assert len(scores) == 2
    assert min(scores) > 70

    weights = (out / "model.safetensors").read_bytes()
    refused = run("train", pairs, "--out", out, "--epochs", 1, *SMALL)
    assert (refused.exit_code, "--overwrite" in refused.output) == (1, True)
    assert (out / "model.safetensors").read_bytes() == weights
    assert run("train", pairs, "--out", out, "--epochs", 1, "--overwrite", *SMALL).exit_code == 0
    assert (out / "model.safetensors").read_bytes() != weights


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_a_resumed_job_ends_with_the_same_weights(pairs, tmp_path, monkeypatch, norm):
    def new_job(name, seed=0):
        config = Config(500, 16, 2, 32, 1, 1, norm=norm)
        return job.Job(read_pairs(pairs), None, tmp_path / name, config, Recipe(epochs=3, seed=seed), "plain")

    monkeypatch.setattr(job, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    list(new_job("whole").steps())
    list(itertools.islice(new_job("cut").steps(), 8))
    with pytest.raises(transformer.InputError, match="unfinished training"):
        new_job("cut", seed=1)
    resumed = new_job("cut")
    assert resumed.trainer.step == 8
    list(resumed.steps())
    for file in ("model.safetensors", "log.csv"):
        assert (tmp_path / "cut" / file).read_bytes() == (tmp_path / "whole" / file).read_bytes()


def test_command_line_mistakes_get_a_message(pairs, tmp_path):
    pairs.write_text(pairs.read_text(encoding="utf-8") + "cat " * 300 + "\tchat\n", encoding="utf-8")
    for arguments, cause in [
        (["translate", " "], "Type a sentence"),
        (["translate", "cat", "--model", "pocket"], "untrained"),
        (["train", tmp_path / "none.tsv", "--out", tmp_path / "m"], "Cannot read"),
        (["train", pairs, "--out", tmp_path / "m", "--heads", 5], "split evenly"),
        (["train", pairs, "--out", tmp_path / "m"], "line 65"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, cause in result.output) == (1, True), result.output


def test_the_losses_equal_pytorchs():
    logits, expected = (
        torch.randn(5, 9, generator=torch.Generator().manual_seed(0)),
        torch.tensor([1, IGNORED, 8, 0, 3]),
    )
    theirs = tuple(torch.nn.functional.cross_entropy(logits, expected, label_smoothing=each) for each in (0, 0.1))
    torch.testing.assert_close(losses(logits, expected, 0.1), theirs)


def test_muon_equals_pytorchs_but_for_its_bfloat16():
    torch.manual_seed(0)
    ours, theirs = (torch.zeros(12, 6, requires_grad=True) for _ in range(2))
    optimizers = Muon([ours], 0.1, 0.1), torch.optim.Muon([theirs], 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = torch.randn(12, 6)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


def test_chinese_is_scored_by_character_against_simplified_references():
    score, signature = bleu(["我们是好朋友。"], ["我們是好朋友。"], simplify=True)
    assert (round(score), "tok:zh" in signature) == (100, True)
