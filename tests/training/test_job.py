"""Stopping, resuming and replacing."""

import itertools
import os
import shutil

import pytest
import torch

import transformer
from transformer import InputError
from transformer.training import job


@pytest.fixture(autouse=True)
def a_checkpoint_each_step(monkeypatch):
    monkeypatch.setattr(job, "SECONDS_BETWEEN_CHECKPOINTS", -1)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_a_resumed_job_ends_with_the_same_files(new_job, tmp_path, norm):
    list(new_job("whole", norm, snapshots=3).steps())
    list(itertools.islice(new_job("cut", norm, snapshots=3).steps(), 8))
    with pytest.raises(InputError, match="unfinished training"):
        new_job("cut", norm, seed=1)
    resumed = new_job("cut", norm, snapshots=3)
    assert resumed.trainer.step == 8
    list(resumed.steps())
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_snapshots_are_the_weights_on_the_way(new_job, tmp_path):
    training = new_job(snapshots=3)
    table = training.trainer.network.embedding.weight
    seen = [table.detach().half(), *(table.detach().half() for _ in training.steps())]
    steps = transformer.load(tmp_path / "model").snapshots
    assert len(steps) == 3
    assert 0 == steps[0] < steps[1] - steps[0] <= steps[2] - steps[1]
    for step in steps:
        assert torch.equal(transformer.load(tmp_path / "model", snapshot=step).network.embedding.weight, seen[step])
    with pytest.raises(InputError, match="no snapshot at step 999"):
        transformer.load(tmp_path / "model", snapshot=999)


class Killed(BaseException):
    pass


def test_killed_anywhere_in_the_last_save_the_folder_holds_one_whole_model(new_job, pairs, tmp_path, monkeypatch):
    def identity(name):
        model = transformer.load(tmp_path / name)
        return model.vocabulary.tokenizer.to_str(), model.network.embedding.weight.sum().item(), model.snapshots

    list(new_job("old", epochs=1, snapshots=1).steps())
    pairs.write_text(pairs.read_text(encoding="utf-8").replace("cat", "rat"), encoding="utf-8")
    list(new_job("new", epochs=1).steps())
    whole, found = [identity("old"), identity("new")], set()
    shutil.copytree(tmp_path / "old", tmp_path / "almost")
    almost = new_job("almost", epochs=1, overwrite=True)
    list(itertools.islice(almost.steps(), almost.trainer.total_steps))

    for survived in itertools.count():
        name, calls = f"cut-{survived}", itertools.count()
        shutil.copytree(tmp_path / "almost", tmp_path / name)
        cut = new_job(name, epochs=1, overwrite=True)

        def mortal(function, calls=calls, survived=survived):
            def call(*arguments, **options):
                if next(calls) >= survived:
                    raise Killed
                return function(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for owner, each in [(os, "rename"), (os, "replace"), (os, "unlink"), (shutil, "copyfile")]:
                patch.setattr(owner, each, mortal(getattr(owner, each)))
            try:
                list(cut.steps())
                break
            except Killed:
                pass
        found.add(whole.index(identity(name)))
    assert (found, identity(name)) == ({0, 1}, whole[1])


def test_a_truncated_checkpoint_gives_way_to_overwrite(new_job):
    first = new_job()
    list(itertools.islice(first.steps(), 2))
    os.truncate(first.workspace.checkpoint, 500)
    with pytest.raises(InputError, match=r"damaged\. Add --overwrite"):
        new_job()
    assert new_job(overwrite=True).trainer.step == 0


def test_a_full_disk_is_named_and_the_job_resumes(new_job, disk_full_at):
    steps = new_job().steps()
    next(steps)
    with disk_full_at(10_000), pytest.raises(InputError, match="Cannot write"):
        next(steps)
    assert new_job().trainer.step == 1
