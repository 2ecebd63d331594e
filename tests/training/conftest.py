import itertools

import pytest

from transformer.model.config import Config
from transformer.training.corpus import read_pairs
from transformer.training.job import Job, Plan
from transformer.training.loop import Recipe
from transformer.training.workspace import Workspace

SUBJECTS = {"the cat": "le chat", "the dog": "le chien", "the owl": "le hibou", "the wolf": "le loup"}
VERBS = {"sees": "voit", "likes": "aime", "follows": "suit", "wakes": "réveille"}


@pytest.fixture
def pairs(tmp_path):
    lines = [
        f"{a} {verb} {b}\t{SUBJECTS[a]} {VERBS[verb]} {SUBJECTS[b]}\n"
        for a, verb, b in itertools.product(SUBJECTS, VERBS, SUBJECTS)
    ]
    (tmp_path / "pairs.tsv").write_text("".join(lines), encoding="utf-8")
    return tmp_path / "pairs.tsv"


@pytest.fixture
def new_job(pairs, tmp_path):
    def make(name="model", norm="layer", overwrite=False, snapshots=0, **recipe):
        config = Config(500, 16, 2, 32, 1, 1, norm=norm, dropout=recipe.pop("dropout", 0.1))
        plan = Plan(config, Recipe(**{"epochs": 3} | recipe), snapshots=snapshots)
        return Job(read_pairs(pairs).pairs, None, Workspace(tmp_path / name), plan, overwrite)

    return make
