"""The output folder of a real Trainer, and task heads in the app."""

import re
import shutil

import pytest
import torch
import transformers

import transformer
from tests.checkpoint_makers import adapted, save_tiny
from tests.checkpoints.test_families import TEXT, assert_agrees
from tests.screens import EVERY_PART, Screen
from transformer import InputError
from transformer.embed import hosting

KIND = transformers.AutoModelForSequenceClassification


def train(model, folder, tokenizer=None, logging_steps=2):
    settings = transformers.TrainingArguments(
        folder, max_steps=12, save_steps=4, logging_steps=logging_steps, learning_rate=0.02, use_cpu=True
    )
    examples = [{"input_ids": [0, 7 + label, 2], "labels": label} for label in (0, 1, 2)]
    trainer = transformers.Trainer(model, settings, train_dataset=examples, processing_class=tokenizer)
    trainer.train()
    return trainer


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    base, out = tmp_path_factory.mktemp("base"), tmp_path_factory.mktemp("out")
    return out, train(save_tiny("classifier", base), out, transformers.AutoTokenizer.from_pretrained(base))


def offered(folder, monkeypatch):
    monkeypatch.setitem(hosting.OFFERED, str(folder), transformer.load(folder))
    return folder


def test_the_last_checkpoint_opens_and_the_others_are_snapshots(trained):
    out, _ = trained
    model = transformer.load(out)
    assert (model.snapshots, str(*model.notes)) == ((4, 8), "This is the folder's last checkpoint, checkpoint-12.")
    for step, each in ((12, model), (4, transformer.load(out, snapshot=4))):
        reference = KIND.from_pretrained(out / f"checkpoint-{step}", attn_implementation="eager")
        assert_agrees(each.run(TEXT), reference, 1e-4)
    with pytest.raises(InputError, match="no snapshot at step 5"):
        transformer.load(out, snapshot=5)


def test_the_replay_shows_the_fine_tuning(trained, monkeypatch):
    out, trainer = trained
    screen = Screen("learning", part="replay", model=offered(out, monkeypatch), text=TEXT, at=4)
    assert screen.words.count("last checkpoint, checkpoint-12") == 1
    assert screen.outputs == [transformer.load(out, snapshot=step).run(TEXT).output for step in (None, 4)]
    line, dots = screen["replay-loss"]["figure"]["data"]
    assert line["y"] == [row["loss"] for row in trainer.state.log_history if "loss" in row]
    assert dots["x"] == [4, 8, 12]


def test_a_finished_model_comes_first_and_a_tokenizer_may_be_saved_once(trained, tmp_path):
    out = shutil.copytree(trained[0], tmp_path / "out")
    for path in out.glob("*/tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match=r"tokenizer\.save_pretrained"):
        transformer.load(out)
    trained[1].save_model(out)
    model = transformer.load(out)
    assert (model.snapshots, model.notes) == ((4, 8, 12), ())
    assert torch.equal(transformer.load(out / "checkpoint-12").run(TEXT)["logits"], model.run(TEXT)["logits"])


def test_checkpoints_that_are_adapters_and_log_no_loss(tmp_path, monkeypatch):
    model = adapted(save_tiny("classifier", tmp_path / "base"), tmp_path / "start", task_type="SEQ_CLS")
    train(model, out := tmp_path / "out", logging_steps=500)
    assert_agrees(transformer.load(out).run(TEXT), model.eval(), 1e-4)
    screen = Screen("learning", part="replay", model=offered(out, monkeypatch), at=8)
    assert not screen.problems
    assert all(words in screen.words for words in ("logged no loss", "adapter is merged", "last checkpoint"))


def test_a_score_for_a_pair_on_every_page(tmp_path, monkeypatch):
    save_tiny("bert", tmp_path, "BertForSequenceClassification", num_labels=1)
    trace = transformer.load(offered(tmp_path, monkeypatch)).run("the cat", pair="a dog")
    assert "probabilities" not in trace
    for page, part in EVERY_PART:
        screen = Screen(page, part=part, model=tmp_path, text="the cat", pair="a dog", step="logits")
        assert screen.outputs[0] == f"{trace['logits'].item():.4f}", (page, part)
        assert all(re.search("gives one score|no decoder", each) for each in screen.problems), (page, part)
    edited = Screen("what_if", model=tmp_path, text="the cat", pair="a dog", off="positions")
    assert edited.outputs[1] == f"{trace['logits'].item():.4f}" != edited.outputs[2]
    too_long = Screen("walkthrough", model=tmp_path, text="the cat", pair="dog " * 600)
    assert "limit" in too_long.problems[0]
    assert too_long.link["pair"] == "dog " * 600


def test_tags_on_every_page(tmp_path, monkeypatch):
    reference = save_tiny("bert", tmp_path, "BertForTokenClassification", id2label=dict(enumerate("OXY")))
    trace = transformer.load(offered(tmp_path, monkeypatch)).run("the cat saw")
    tags = ["OXY"[tag] for tag in reference(torch.tensor([trace.source_ids])).logits[0, 1:-1].argmax(dim=-1)]
    assert trace.output.split() == tags
    for page, part in EVERY_PART:
        screen = Screen(page, part=part, model=tmp_path, text="the cat saw", step="probabilities")
        assert screen.outputs[0].count("→") == len(tags) - tags.count("O") > 0, (page, part)
        assert all("no decoder" in each or part == "patch" for each in screen.problems), (page, part)
