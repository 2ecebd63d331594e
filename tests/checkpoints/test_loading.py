"""Folders that cannot be loaded say why."""

import json
import math
import shutil
import socket
from pathlib import Path

import pytest
from safetensors.torch import load, save_file

import transformer
from transformer import InputError
from transformer.checkpoints.loading import BUNDLED_FOLDER


@pytest.fixture
def copy_of(family_folders, tmp_path):
    def copy(family, **settings):
        original = family_folders.get(family, BUNDLED_FOLDER / family)
        folder = shutil.copytree(original, tmp_path / "model", ignore=shutil.ignore_patterns("snapshots"))
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings))
        return folder

    return copy


@pytest.mark.parametrize(
    ("family", "settings", "cause"),
    [
        ("bert", {"model_type": "deberta"}, '"deberta" is not implemented'),
        ("gpt2", {"num_attention_heads": 2}, "num_attention_heads = 2"),
        ("llama", {"sliding_window": 4}, "sliding_window"),
        ("gpt2", {"is_causal": False}, "is_causal"),
        ("t5", {"is_causal": False}, "is_causal"),
        ("qwen3", {"use_sliding_window": True}, "use_sliding_window"),
        ("qwen3", {"layer_types": ["sliding_attention"] * 2}, "layer_types"),
        ("llama", {"rope_parameters": {"rope_type": "yarn", "factor": 2}}, "rope_parameters"),
        ("llama", {"num_key_value_heads": 3}, "key_value_heads"),
        ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type = relative_key"),
        ("bert", {"hidden_act": "mish"}, "hidden_act = mish"),
        ("bert", {"is_decoder": True}, "is_decoder"),
        ("bert", {"intermediate_size": 41}, r"has shape \[40, 24\], not \[41, 24\]"),
        ("bert", {"num_hidden_layers": 3}, "which the file lacks"),
        ("bert", {"num_hidden_layers": 1}, "no place for"),
        ("bert", {"num_attention_heads": 5}, "cannot be split evenly"),
        ("bert", {"hidden_size": "wide"}, "'wide'"),
        ("bert", {"hidden_size": None}, "hidden_size"),
        ("bert", {"vocab_size": 10}, "does not match the tokenizer"),
        ("gpt2", {"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ("gpt2", {"n_embd": 40_000}, "parameters; the limit is"),
        ("gpt2", {"n_layer": 10**9}, "layers; the limit is"),
        ("llama", {"rope_scaling": {"rope_type": "llama3"}}, "rope_scaling"),
        ("llama", {"auto_map": {"AutoModel": "code.Model"}}, "auto_map"),
        ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("zh-en", {"glass_transformer_format": 3}, "Upgrade"),
        ("zh-en", {"network": {"vocab_size": 7}}, "has shape"),
    ],
)
def test_settings_are_refused_by_name(copy_of, family, settings, cause):
    with pytest.raises(InputError, match=cause):
        transformer.load(copy_of(family, **settings))


@pytest.mark.parametrize("family", ["zh-en", "gpt2"])
@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_truncated_and_missing_files_are_named(copy_of, family, file):
    path = copy_of(family) / file
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{file} is truncated"):
        transformer.load(path.parent)
    path.unlink()
    with pytest.raises(InputError, match=file):
        transformer.load(path.parent)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_positions", "256"),
        ("norm_eps", -1),
        ("norm_eps", math.nan),
        ("heads", True),
        ("dropout", 2),
        ("d_ff", 1.5),
    ],
)
def test_impossible_settings_are_refused(copy_of, name, value):
    network = json.loads((BUNDLED_FOLDER / "zh-en" / "config.json").read_text())["network"]
    with pytest.raises(InputError, match=f"{name} = "):
        transformer.load(copy_of("zh-en", network=network | {name: value}))


@pytest.mark.parametrize(("family", "value"), [("zh-en", math.nan), ("gpt2", math.inf)])
def test_impossible_weights_are_refused(copy_of, family, value):
    path = copy_of(family) / "model.safetensors"
    weights = load(path.read_bytes())
    weights[max(weights)].view(-1)[1] = value
    save_file(weights, path)
    with pytest.raises(InputError, match="impossible values"):
        transformer.load(path.parent)


def test_a_folder_of_format_1_gives_the_numbers_that_it_gave():
    trace = transformer.load(Path(__file__).parent / "format_1").run("We HAVE a Cat.", "我们有一只猫。")
    assert trace.source_tokens == ["We", "␣", "H", "·A", "·V", "·E", "a", "␣", "C", "·a", "·t", ".", "</s>"]
    assert trace["logits"][0, 2, :3].tolist() == pytest.approx([-2.7896, -3.9822, 0.2830], abs=1e-3)


def test_a_pickle_is_not_loaded(copy_of):
    folder = copy_of("gpt2")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickles"):
        transformer.load(folder)


@pytest.mark.parametrize("name", ["./no-such-folder", "not an id", "", None])
def test_what_names_nothing(name):
    with pytest.raises(InputError, match=r"no folder|not found"):
        transformer.load(name)


def test_local_models_need_no_network(family_folders, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    for name in ("zh-en", "pocket", family_folders["t5"]):
        assert transformer.load(name).run("the cat").source_ids
