"""The public interface, and the inputs that break tools like this one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import transformer
from tests.sentences import AWKWARD, TOO_LONG
from tests.some_models import EVERY_KIND_OF_STEP, only
from transformer import InputError
from transformer.checkpoints.loading import TWINS
from transformer.running.decoding import beam_search
from transformer.running.predictor import Predictor
from transformer.trace.address import Address

CAT = "我有一只猫。"
TOKENIZERS = ("zh-en", "pocket", "bert", "gpt2", "t5")  # one model for each kind
DECODERS = ("zh-en-batchnorm", "gpt2", "t5", "qwen3")  # one for each way of marking positions


def same_numbers(first, second):
    return list(first) == list(second) and all(torch.equal(first[name], second[name]) for name in first)


def test_it_translates_both_ways(model, trace):
    assert trace.output == "I have a cat."
    assert trace.source_tokens == [*CAT, "</s>"]
    assert trace.target_tokens == ["<s>", "I", "have", "a", "cat", "."]
    assert model.run("I have a cat.").output == CAT


def test_the_promised_step_names(trace):
    steps = ["q", "k", "v", "scores", "scaled", "masked", "weights", "heads", "concat", "output"]
    steps += [f"norm.{name}" for name in ("mean", "variance", "normalized", "output")]
    for sublayer in ("encoder.2.self_attention", "decoder.0.self_attention", "decoder.1.cross_attention"):
        names = [f"{sublayer}.{step}" for step in steps]
        assert [name for name in trace if name in names] == names
    for stack in ("encoder", "decoder"):
        assert all(f"{stack}.{step}" in trace for step in ("embedding", "positions", "input", "output"))
    assert list(trace)[-2:] == ["logits", "probabilities"]


@only("zh-en", "bert", "t5", "qwen3")
def test_a_name_is_made_from_its_address_and_a_saved_one_reads_back(any_model):
    for name, step in any_model.run("the cat").steps.items():
        assert (step.address.name, Address.parse(name)) == (name, step.address)


def test_a_forward_pass_loads_no_view():
    program = "import sys, transformer; transformer.load('pocket').run('cat'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "torch" in loaded
    assert not {"plotly", "streamlit", "transformer.ui"} & set(loaded)


@pytest.mark.parametrize("name", TWINS.values())
def test_bundled_models_are_within_their_size(name):
    model = transformer.load(name)
    assert (model.folder / "model.safetensors").stat().st_size <= 12_000_000
    assert (model.config.encoder_layers, model.config.decoder_layers, model.config.heads) == (3, 3, 4)


@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
@only(*TOKENIZERS)
def test_awkward_text_runs_with_a_readable_label_for_each_token(any_model, text):
    trace = any_model.run(text)
    stack = "encoder" if trace.source_ids else "decoder"
    labels = trace.source_tokens or trace.target_tokens
    assert trace[f"{stack}.0.self_attention.weights"].shape[-2:] == (len(labels), len(labels))
    assert all(label.strip() for label in labels)
    assert not set("�Ġ▁") & set("".join(labels + trace.target_tokens) + trace.output)
    assert trace["probabilities"].isfinite().all()


def test_pieces_of_a_character_are_marked(model):
    assert model.run("我爱饕").source_tokens == ["我", "爱", "饕[1/3]", "饕[2/3]", "饕[3/3]", "</s>"]


@only(*TOKENIZERS)
def test_typed_text_is_never_a_control_token(any_model):
    vocabulary = any_model.vocabulary
    typed = " ".join(name for token, name in vocabulary.special.items() if token != vocabulary.mask)
    assert not any(vocabulary.encode(f"a {typed} a{typed}", framed=False).control)


def test_any_text_survives_the_tokenizer(model):
    for text in (AWKWARD["markup"], "<0x41> café 🙂", "1 2 3 10", "2020-01-01"):
        assert model.vocabulary.decode(model.vocabulary.encode(text).ids).strip() == text


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("我們是朋友。", "我们是朋友。"),
        ("Ｉ　ｈａｖｅ ａ ｃａｔ．", "I have a cat."),
        ("He said “I don’t.”", 'He said "I don\'t."'),
        ("  I  have\r\na\tcat . ", "I have a cat."),
        ("\ufeff我 有一只\n猫.\u200b", CAT),
        ("你好, 你是谁?", "你好，你是谁？"),
    ],
)
def test_ways_of_typing_give_the_same_result(model, typed, plain):
    assert same_numbers(model.run(typed), model.run(plain))


@pytest.mark.parametrize("text", ["", "  \n", "\u3000"])
@only("zh-en", "bert")
def test_empty_text_asks_for_a_sentence(any_model, text):
    with pytest.raises(InputError, match="Type a sentence"):
        any_model.run(text)


@pytest.mark.parametrize("text", TOO_LONG.values(), ids=TOO_LONG)
@only("zh-en", "bert", "gpt2")
def test_too_long_a_text_names_the_limit(any_model, text):
    with pytest.raises(InputError, match=rf"limit.* ({any_model.max_tokens}|10,000)"):
        any_model.run(text)
    if any_model.config.decoder_layers:
        with pytest.raises(InputError, match="limit"):
            any_model.run("the cat", target=text)


@pytest.mark.parametrize("text", [None, 5, b"cat", "\ud800"])
def test_what_is_not_text_is_refused(model, text):
    with pytest.raises(InputError, match="not valid Unicode"):
        model.run(text)


def test_the_longest_text_runs(model):
    assert model.run("猫" * 255, "cat " * 255)["decoder.2.cross_attention.weights"].shape == (1, 4, 256, 256)


def test_cross_attention_is_rectangular(model):
    weights = model.run(CAT, target="A cat.")["decoder.0.cross_attention.weights"]
    assert weights.shape == (1, 4, 4, 7)
    torch.testing.assert_close(weights.sum(-1), torch.ones(1, 4, 4))


def test_free_and_forced_runs_agree(model, trace):
    assert same_numbers(model.run(CAT, target=trace.output), trace)
    assert same_numbers(model.run(CAT, target=trace.target_ids[1:]), trace)
    assert trace["logits"][0].argmax(-1).tolist() == [*trace.target_ids[1:], model.vocabulary.ends[0]]


@pytest.mark.parametrize("setting", [{}, {"temperature": 0}, {"top_k": 1}, {"beams": 1}, {"top_p": 0, "seed": 4}])
@only("zh-en", "gpt2")
def test_settings_that_equal_greedy(any_model, setting):
    assert any_model.run("the cat", **setting) == any_model.run("the cat")


@pytest.mark.parametrize(
    "setting",
    [
        {"temperature": -1},
        {"temperature": float("nan")},
        {"top_k": 0},
        {"top_p": 2},
        {"beams": 1.5},
        {"seed": "x"},
        {"max_new_tokens": 999},
    ],
)
def test_bad_settings_are_named(model, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        model.run(CAT, **setting)


@only(*DECODERS)
def test_reusing_keys_and_values_equals_the_plain_way(any_model):
    trace = any_model.run("the cat saw the dog")
    predict = Predictor(any_model.network, trace.source_ids)
    for length in range(trace.transcript.given, len(trace.target_ids) + 1):
        prefix = trace.target_ids[:length]
        torch.testing.assert_close(predict(prefix), predict.whole(prefix), atol=1e-4, rtol=1e-4)


def test_an_edit_lasts_for_one_run_and_one_thread(model, trace):
    edits = {"encoder.positions": torch.zeros_like}
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda each: model.run(CAT, edits=each), [edits, None] * 4))
    assert all(run == trace for run in runs[1::2])
    assert all(torch.equal(run["encoder.input"], trace["encoder.embedding"]) for run in runs[::2])


@only("zh-en-batchnorm", "bert", "t5", "qwen3")
def test_an_identity_edit_changes_nothing(any_model):
    trace = any_model.run("the cat")
    assert same_numbers(any_model.run("the cat", edits=dict.fromkeys(trace, lambda x: x)), trace)


@only(*EVERY_KIND_OF_STEP)
def test_neither_edits_nor_the_trace_can_reach_the_model(any_model):
    weights = {name: tensor.clone() for name, tensor in any_model.network.state_dict().items()}
    trace = any_model.run("the cat")
    any_model.run("the cat", edits={name: torch.Tensor.zero_ for name in trace if "mask" not in name})
    for tensor in trace.values():
        tensor.zero_()
    assert same_numbers(any_model.network.state_dict(), weights)


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"encoder.position": torch.zeros_like}, "encoder.positions"),
        ({"logits": lambda x: x[0]}, "shape"),
        ({"logits": lambda x: None}, "shape"),
        ({"logits": 3}, "failed"),
    ],
)
def test_bad_edits_are_named(model, edits, cause):
    with pytest.raises(InputError, match=cause):
        model.run(CAT, edits=edits)


@only(*DECODERS)
def test_beams_in_one_batch_equal_beams_one_at_a_time_and_keep_the_prompt_once(any_model):
    source, given = any_model.read("the cat saw the dog")
    predict = Predictor(any_model.network, source.ids)
    with torch.inference_mode():
        batched = beam_search(predict.many, given.ids, (), 5, 4)
        singly = beam_search(lambda each: torch.stack(list(map(predict.whole, each))), given.ids, (), 5, 4)
    assert [branch.score for branch in batched.rounds[-1]] == pytest.approx(
        [branch.score for branch in singly.rounds[-1]], abs=1e-3
    )
    assert {each.shape[::2] for each in predict.cache.own.values()} == {(4, 4)}
    assert {len(each) for each in predict.cache.shared.values()} == {1}
