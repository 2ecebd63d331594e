"""LoRA adapters, on disk and in memory, against `peft`."""

import json
import shutil

import peft
import pytest
import torch

import transformer
from tests.checkpoint_makers import VOCAB_SIZE, adapted, save_tiny
from tests.checkpoints.test_families import TEXT, assert_agrees
from transformer import InputError


def run(model):
    return model.run(TEXT, TEXT if model.config.decoder_layers else None)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("family", "base", "lora"),
    [
        ("llama", {}, {"target_modules": "all-linear", "use_rslora": True}),
        ("llama", {}, {"rank_pattern": {"q_proj": 2}, "alpha_pattern": {"layers.1.self_attn.v_proj": 3}}),
        ("llama", {"tie_word_embeddings": True}, {"target_modules": ["lm_head"]}),
        ("llama", {"tie_word_embeddings": True}, {"target_modules": ["embed_tokens"]}),
        ("qwen2", {"tie_word_embeddings": True}, {"modules_to_save": ["embed_tokens"], "bias": "lora_only"}),
        ("gpt2", {}, {"target_modules": ["c_attn", "c_proj"]}),
        ("t5", {}, {"target_modules": ["q", "wi_0"], "task_type": "SEQ_2_SEQ_LM"}),
        ("bert", {}, {"bias": "all"}),
        ("classifier", {}, {"task_type": "SEQ_CLS"}),
    ],
)
def test_an_adapter_alone_finds_its_base_and_is_merged(family, base, lora, tmp_path):
    from transformers import AutoTokenizer

    reference = adapted(save_tiny(family, tmp_path / "base", **base), tmp_path / "adapter", **lora)
    assert_agrees(run(transformer.load(tmp_path / "adapter")), reference, 1e-4)
    in_memory = transformer.load(reference, tokenizer=AutoTokenizer.from_pretrained(tmp_path / "base"))
    assert_agrees(run(in_memory), reference, 1e-4)


@pytest.fixture
def folders(tmp_path):
    adapted(save_tiny("llama", tmp_path / "base"), tmp_path / "adapter")
    return tmp_path / "base", tmp_path / "adapter"


def with_settings(adapter, **settings):
    path = adapter / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    return adapter


def test_an_adapter_beside_its_base_is_merged_and_that_is_said(folders, caplog):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    base, adapter = folders
    unchanged = run(transformer.load(base))["logits"]
    shutil.copytree(with_settings(adapter, base_model_name_or_path="not/asked-for"), base, dirs_exist_ok=True)
    model, reference = transformer.load(base), AutoModelForCausalLM.from_pretrained(base, attn_implementation="eager")
    assert_agrees(run(model), reference, 1e-4)
    assert (run(model)["logits"] - unchanged).abs().max() > 0.5
    assert "adapter is merged" in str(*model.notes)
    assert "adapter is merged" in caplog.text
    assert_agrees(run(transformer.load(reference, tokenizer=AutoTokenizer.from_pretrained(base))), reference, 1e-4)


@pytest.mark.parametrize(("family", "task"), [("distilbert", "SEQ_CLS"), ("bert", "TOKEN_CLS")])
def test_an_adapter_brings_a_head_that_its_base_lacks(family, task, tmp_path):
    import transformers

    save_tiny(family, tmp_path / "base")
    kind = getattr(transformers, f"AutoModelFor{'Sequence' if task == 'SEQ_CLS' else 'Token'}Classification")
    headed = kind.from_pretrained(tmp_path / "base", id2label=dict(enumerate("abc")), attn_implementation="eager")
    reference = adapted(headed, tmp_path / "adapter", task_type=task, target_modules=["query", "q_lin"])
    assert_agrees(trace := run(transformer.load(tmp_path / "adapter")), reference, 1e-4)
    assert trace.output.startswith("LABEL_")
    headed.config.save_pretrained(tmp_path / "adapter")
    assert run(transformer.load(tmp_path / "adapter")).output[0] in "abc"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_adapter_brings_new_tokens(tmp_path):
    larger = save_tiny("llama", tmp_path / "base", tie_word_embeddings=True)
    larger.resize_token_embeddings(VOCAB_SIZE + 4, mean_resizing=False)
    reference = adapted(larger, tmp_path / "adapter")
    assert_agrees(run(transformer.load(tmp_path / "adapter")), reference, 1e-4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"peft_type": "IA3"}, "not implemented: IA3"),
        ({"use_dora": True}, "use_dora"),
        ({"init_lora_weights": "pissa"}, "pissa"),
        ({"revision": "v2"}, "revision = v2"),
        ({"lora_alpha": "big"}, "damaged"),
        ({"base_model_name_or_path": None}, "does not name the model"),
        ({"base_model_name_or_path": "/content/drive/base"}, "/content/drive/base, which was not found"),
        ({"base_model_name_or_path": "./adapter"}, "has an adapter too"),
    ],
)
def test_other_adapters_are_refused_by_name(folders, settings, cause):
    with pytest.raises(InputError, match=cause):
        transformer.load(with_settings(folders[1], **settings))


def test_an_adapter_of_another_model_or_in_a_pickle(folders, family_folders):
    base, adapter = folders
    with pytest.raises(InputError, match="does not fit"):
        transformer.load(with_settings(adapter, base_model_name_or_path=str(family_folders["qwen3"])))
    (adapter / "adapter_model.safetensors").rename(adapter / "adapter_model.bin")
    with pytest.raises(InputError, match="pickle"):
        transformer.load(with_settings(adapter, base_model_name_or_path=str(base)))


def test_an_adapter_in_memory_counts_as_it_is_switched(tmp_path):
    from transformers import AutoTokenizer

    reference = adapted(save_tiny("llama", tmp_path), tmp_path / "adapter")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    with reference.disable_adapter():
        switched_off = transformer.load(reference, tokenizer=tokenizer)
    assert torch.equal(run(switched_off)["logits"], run(transformer.load(tmp_path))["logits"])
    assert not switched_off.notes
    reference.merge_adapter()
    assert_agrees(run(transformer.load(reference, tokenizer=tokenizer)), reference, 1e-4)
    prompt = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    with pytest.raises(InputError, match="PROMPT_TUNING"):
        transformer.load(peft.get_peft_model(save_tiny("llama", tmp_path), prompt), tokenizer=tokenizer)
