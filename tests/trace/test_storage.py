import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

import transformer
from tests.some_models import only
from transformer import InputError

FORMAT_1 = Path(__file__).parent / "format_1.safetensors"


@only("zh-en-batchnorm", "bert", "qwen3")
def test_a_trace_loads_back_equal(any_model, tmp_path):
    trace = any_model.run("the cat 猫🙂")
    trace.save(tmp_path / "trace.safetensors")
    loaded = transformer.load_trace(tmp_path / "trace.safetensors")
    assert loaded == trace
    assert loaded != any_model.run("the dog 猫🙂")
    assert (loaded.source_tokens, loaded.target_ids) == (trace.source_tokens, trace.target_ids)
    assert all(torch.equal(loaded[name], trace[name]) for name in trace)
    assert loaded._repr_html_() == trace._repr_html_()


def test_format_1_still_opens(pocket):
    loaded = transformer.load_trace(FORMAT_1)
    assert loaded.source_tokens == ["猫", "</s>"]
    torch.testing.assert_close(loaded["logits"], pocket.run("猫", "cat")["logits"])
    with pytest.raises(InputError, match="not the model's weights"):
        loaded.explain("logits", (0, 0, 0))


def test_bad_files_are_named(trace, tmp_path):
    (tmp_path / "cut").write_bytes(FORMAT_1.read_bytes()[:-9])
    save_file({"x": torch.ones(1)}, tmp_path / "other")
    save_file({"x": torch.ones(1)}, tmp_path / "newer", {"glass_transformer_trace": json.dumps({"format": 99})})
    for name, cause in {
        "cut": "not a readable",
        "other": "not a readable",
        "no": "not a readable",
        "newer": "Upgrade",
    }.items():
        with pytest.raises(InputError, match=cause):
            transformer.load_trace(tmp_path / name)
    with pytest.raises(InputError, match="Cannot write"):
        trace.save(tmp_path / "no" / "folder")


def test_a_failed_save_leaves_the_old_file(trace, pocket, tmp_path, disk_full_at):
    old = pocket.run("猫")
    old.save(tmp_path / "trace")
    with disk_full_at(100_000), pytest.raises(InputError, match="Cannot write"):
        trace.save(tmp_path / "trace")
    assert [transformer.load_trace(path) for path in tmp_path.iterdir()] == [old]
