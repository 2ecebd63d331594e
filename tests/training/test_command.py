import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from transformer.cli import main
from transformer.training.workspace import Workspace

ROOT = Path(__file__).parents[2]
SMALL = ["--width", "32", "--layers", "1", "--heads", "2"]


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments])


@pytest.mark.slow
def test_the_manuals_commands_run_as_written(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    train, evaluate, translate = re.findall(r"^glass-transformer ((?:train|evaluate|translate) .*)", manual, re.M)[:3]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    trained = run(*shlex.split(train))
    assert (trained.exit_code, trained.stdout.count("(reference: ")) == (0, 6), trained.output
    log = pd.read_csv("my-model/log.csv")
    assert log["validation_loss"].iloc[-1] < log["validation_loss"].iloc[0] / 4
    assert run(*shlex.split(translate)).output == "她有两只猫。\n"
    lines = [line.split() for line in run(*shlex.split(evaluate)).stdout.splitlines()]
    assert [(line[0], line[-2]) for line in lines] == [("BLEU", "chrF")] * 2
    assert min(float(line[place]) for line in lines for place in (1, -1)) > 70


def test_several_files_and_overwriting(pairs, tmp_path):
    out, more = tmp_path / "model", tmp_path / "more.csv"
    more.write_text("English,French\nthe fox,le renard\n", encoding="utf-8")
    assert run("train", pairs, more, "--out", out, "--epochs", 1, "--snapshots", 2, *SMALL).exit_code == 0
    summary = pd.read_json(out / "training.json", typ="series")
    assert summary["training_pairs"] + summary["validation_pairs"] == 65

    weights = (out / "model.safetensors").read_bytes()
    (out / "notes.txt").write_text("mine")
    refused = run("train", pairs, "--out", out, "--epochs", 1, *SMALL)
    assert (refused.exit_code, "--overwrite" in refused.output) == (1, True)
    assert (out / "model.safetensors").read_bytes() == weights
    assert run("train", pairs, "--out", out, "--epochs", 1, "--overwrite", *SMALL).exit_code == 0
    assert (out / "model.safetensors").read_bytes() != weights
    assert ((out / "notes.txt").read_text(), list(out.glob("snapshots/*"))) == ("mine", [])


def test_evaluate_follows_each_header_and_names_each_model(tmp_path):
    files = {
        "a.csv": "English,Chinese\nI have a cat.,我有一只猫。\n",
        "b.csv": "Chinese,English\n那座山非常高。,That mountain is really tall.\n",
        "all.en": "I have a cat.\nThat mountain is really tall.\n",
        "all.zh": "我有一只猫。\n那座山非常高。\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    a, b, english, chinese = (tmp_path / name for name in files)
    both = run("evaluate", a, b, "--model", "zh-en", "--model", "zh-en-batchnorm").stdout
    alone = "".join(run("evaluate", english, chinese, "--model", name).stdout for name in ("zh-en", "zh-en-batchnorm"))
    assert both == alone.replace("en → zh", "English → Chinese").replace("zh → en", "Chinese → English")
    assert [line.split()[2] for line in both.splitlines()] == ["zh-en"] * 2 + ["zh-en-batchnorm"] * 2


def test_mistakes_get_a_message(pairs, tmp_path):
    pairs.write_text(pairs.read_text(encoding="utf-8") + "cat " * 300 + "\tchat\n", encoding="utf-8")
    for arguments, cause in [
        (["translate", " "], "Type a sentence"),
        (["translate", "cat", "--model", "pocket"], "untrained"),
        (["train", tmp_path / "none.tsv", "--out", tmp_path / "m"], "Cannot read"),
        (["train", pairs, "--out", tmp_path / "m", "--heads", 5], "split evenly"),
        (["train", pairs, "--out", tmp_path / "m"], "line 65"),
        (["train", pairs, "--out", pairs], "Cannot write"),
        (["train", pairs, "--out", tmp_path / "m", "--device", "cuda:99"], "not available"),
        (["evaluate", pairs, "--columns", "1,3"], "no two columns"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, cause in result.output) == (1, True), result.output


def test_a_second_command_on_one_folder_is_refused(pairs, tmp_path):
    with Workspace(tmp_path / "m").claimed():
        second = run("train", pairs, "--out", tmp_path / "m", "--overwrite")
    assert (second.exit_code, "Another command" in second.output) == (1, True)


def test_a_dry_run_redirected_under_a_legacy_code_page(tmp_path):
    (tmp_path / "pairs").write_text("An owl.\t一只猫头鹰。\n", encoding="utf-8")
    command = [sys.executable, "-m", "transformer", "train", tmp_path / "pairs", "--out", tmp_path, "--dry-run"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.stdout.decode().splitlines() == ["An owl.\t一只猫头鹰。"]
