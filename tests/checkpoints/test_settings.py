"""Which settings of config.json matter, against those that `transformers` reads."""

import json
import re
import shutil
from dataclasses import replace

import pytest
import torch

import transformer
from tests.checkpoint_makers import save_tiny
from transformer.checkpoints.families import FAMILIES
from transformer.checkpoints.families.family import NEVER

NO_EFFECT = re.compile(
    r"""
    _.* | transformers_version | model_type | architectures | name_or_path | (torch_)?dtype  # about the files
    | .*(dropout|pdrop).* | init(ializer)?_.* | gradient_checkpointing | pretraining_tp  # training
    | use_cache | chunk_size_feed_forward | reorder_and_upcast_attn | output_.* | return_dict  # how it is computed
    | (bos|eos|pad|decoder_start)_token_id | id2label | label2id | num_labels | problem_type  # read with the vocabulary
    | vision_.* | text_(config|encoder) | decoder | generator | kv_sharing_modes | num_kv_shared_layers  # not ours
    | sinusoidal_pos_embds | max_window_layers  # the sines are stored; windows are refused by their switch
    | summary_.* | is_encoder_decoder | is_gated_act | layer_types  # a head that is not run; or implied by others
    """,
    re.VERBOSE,
)


class Watched(dict):
    """Notes the keys that are asked for."""

    def __init__(self, settings, asked):
        super().__init__(settings)
        self.asked = asked

    def __getitem__(self, name):
        self.asked.add(name)
        return super().__getitem__(name)

    def get(self, name, default=None):
        self.asked.add(name)
        return super().get(name, default)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_setting_that_transformers_reads_is_implemented_refused_or_without_effect(name, tmp_path, monkeypatch):
    reference, family = save_tiny(name, tmp_path), FAMILIES[name]
    config, kind = reference.config, type(reference.config)
    theirs, look_up = {*config.to_dict(), *kind.attribute_map}, kind.__getattribute__
    monkeypatch.setattr(kind, "__getattribute__", lambda self, key: theirs.add(key) or look_up(self, key))
    ids = torch.tensor([[5, 6, 7]])
    type(reference)(config).eval()(ids, **{"decoder_input_ids": ids} if name == "t5" else {})
    monkeypatch.undo()
    theirs = {key for key in theirs if key in config.to_dict() or key in kind.attribute_map or not hasattr(kind, key)}

    ours = {*NEVER, *family.only, *family.aliases, *family.defaults}
    watching = replace(family, config=lambda settings, stored: family.config(Watched(settings, ours), stored))
    watching.read(json.loads((tmp_path / "config.json").read_text()), ())
    ours |= {"sliding_window"} if "use_sliding_window" in ours else set()
    assert family.aliases == kind.attribute_map
    assert not " ".join(key for key in theirs - ours if not NO_EFFECT.fullmatch(key))


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_a_setting_that_transformers_never_reads_changes_nothing(family, family_folders, tmp_path):
    folder = shutil.copytree(family_folders[family], tmp_path / "model")
    others = {"sentence_transformers": {"version": "4"}, "attn_implementation": "sdpa", "embedding_multiplier": 12}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | others))
    one, other = (transformer.load(each).run("the cat")["logits"] for each in (folder, family_folders[family]))
    assert torch.equal(one, other)
