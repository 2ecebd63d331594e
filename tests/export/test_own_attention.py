"""`show_attention`, on what `transformers` and PyTorch really return."""

import numpy as np
import pytest
import torch
import transformers

from tests.checkpoint_makers import DECODER, save_tiny, tokenizer_of
from transformer import InputError, show_attention
from transformer.topics.attention.layout import layout

pytestmark = pytest.mark.filterwarnings("error:(Is the first|The rows do not)")

PROMPT = torch.tensor([[5, 6, 7]])
ABC = list("abc")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch.manual_seed(0)
    windowed = transformers.MistralConfig(vocab_size=300, sliding_window=4, attn_implementation="eager", **DECODER)
    models = {family: save_tiny(family, tmp_path_factory.mktemp(family)) for family in ("gpt2", "t5")}
    return models | {"window": transformers.MistralForCausalLM(windowed).eval()}


def generated(model, **options):
    return model.generate(
        PROMPT, min_new_tokens=5, max_new_tokens=5, output_attentions=True, return_dict_in_generate=True, **options
    )


def shown(*arguments, **options):
    return torch.cat(list(show_attention(*arguments, **options).trace.values()))


def names(ids):
    return [f"t{each}" for each in ids[0].tolist()]


@pytest.mark.parametrize("options", [{}, {"use_cache": False}, {"cache_implementation": "static"}], ids=str)
def test_generation_gives_the_maps_of_one_pass_over_its_result(tiny, options):
    for family in ("gpt2", "window"):
        result = generated(tiny[family], **options)
        whole = tiny[family](result.sequences[:, :-1], output_attentions=True).attentions
        torch.testing.assert_close(shown(result.attentions, names(result.sequences)), torch.cat(whole))

    result = generated(tiny["t5"], **options)
    whole = tiny["t5"](PROMPT, decoder_input_ids=result.sequences[:, :-1], output_attentions=True)
    source, target = names(PROMPT), names(result.sequences)
    for part, tokens in [("encoder", [source]), ("decoder", [target]), ("cross", [target, source])]:
        part += "_attentions"
        torch.testing.assert_close(shown(result[part], *tokens), torch.cat(whole[part]), atol=1e-4, rtol=0)


def test_beams_are_not_joined(tiny):
    result = generated(tiny["gpt2"], num_beams=2)
    with pytest.raises(InputError, match="2 sequences at once"):
        show_attention(result.attentions, names(result.sequences), sentence=0)


def test_a_batch_is_told_from_layers_or_asked_about(tiny):
    layers = tiny["gpt2"](torch.tensor([[1, 2, 3], [4, 5, 6], [7, 8, 9]]), output_attentions=True).attentions
    second = torch.stack(layers)[:, 1]
    assert shown(layers, ABC, sentence=1).equal(second)
    assert shown(list(second), ABC).equal(second)
    assert shown([layer.mean(1) for layer in layers], ABC, sentence=1).equal(second.mean(1, keepdim=True))
    assert shown(layers[0].mean(1), ABC, sentence=1).equal(layers[0].mean(1)[None, 1:2])
    view = show_attention(layers[0], [ABC, list("def"), list("ghi")], sentence=1)
    assert (view.trace.target_tokens, len(view.trace.heads())) == (list("def"), 4)
    with pytest.warns(UserWarning, match="layers, or a batch"):
        view = show_attention(second, ABC)
    assert torch.cat(list(view.trace.values())).equal(second)
    assert "layers, or a batch" in view.page("en")
    for weights, tokens, sentence, message in [
        (layers, ABC, None, "batch of 3 sentences"),
        (layers[0], [ABC] * 3, None, "those of 3 sentences"),
        (layers, ABC, 3, "from 0 to 2, not 3"),
    ]:
        with pytest.raises(InputError, match=message):
            show_attention(weights, tokens, sentence=sentence)


def test_weights_are_taken_as_they_come(tiny):
    layers = tiny["gpt2"](PROMPT, output_attentions=True).attentions
    forms = [(layers, 8), (layers[0], 4), (layers[0][0].bfloat16(), 4), (np.eye(3), 1), ([[1, 0, 0]] * 3, 1)]
    for weights, count in forms:
        assert len(show_attention(weights, ABC).trace.heads()) == count
    view = show_attention(np.full((2, 3), 0.25), ["<b>", "y"], key_tokens=ABC)
    assert "<td>&lt;b&gt;</td><td>0.25</td>" in view._repr_html_()


def test_fused_attention_is_named(tmp_path):
    model = save_tiny("gpt2", tmp_path)
    model.set_attn_implementation("sdpa")
    x = torch.ones(3, 4)
    unasked = torch.nn.MultiheadAttention(4, 2)(x, x, x, need_weights=False)[1]
    for weights in (model(PROMPT, output_attentions=True).attentions, generated(model).attentions, unasked, (None,)):
        with pytest.raises(InputError, match='attn_implementation="eager"'):
            show_attention(weights, ABC)


def test_a_row_that_sees_no_key_is_named():
    x, future, padding = torch.ones(3, 4), torch.ones(3, 3).triu(1).bool(), torch.tensor([True, False, False])
    _, weights = torch.nn.MultiheadAttention(4, 2)(x, x, x, padding, attn_mask=future, average_attn_weights=False)
    with pytest.raises(InputError, match=r"“<pad>” \(position 0\) is NaN in every head.*hides every key"):
        show_attention(weights, ["<pad>", "b", "c"])


def test_columns_that_sum_to_one_get_a_warning(tiny):
    weights = tiny["gpt2"](PROMPT, output_attentions=True).attentions[0]
    with pytest.warns(UserWarning, match="but the columns do"):
        assert "but the columns do" in show_attention(weights.mT.bfloat16(), ABC).page("en")


@pytest.mark.parametrize(
    ("weights", "tokens", "message"),
    [
        (np.ones(3), "abc", r"shape \[3\]"),
        (np.ones((2, 3)), ABC, r"shape \[2, 3\], but there are 3 tokens"),
        (np.ones((3, 3)), "a b c", "list of strings"),
        ([[-np.inf]], ["a"], "after the softmax"),
        ([torch.ones(2, 2), torch.ones(3, 3)], ["a"], "of one shape"),
        (torch.tensor([[[1.0]], [[7e4]]]).half().softmax(-1), ["a"], "head 1.*overflowed"),
    ],
)
def test_wrong_attention_is_named(weights, tokens, message):
    with pytest.raises(InputError, match=message):
        show_attention(weights, tokens)


@pytest.mark.parametrize("family", ["gpt2", "bert", "t5", "llama2"])
def test_a_tokenizers_pieces_merge_into_the_words_that_were_typed(family):
    tokens = tokenizer_of(family).encode("the cats didn't see 猫").tokens
    view = show_attention(torch.eye(len(tokens)), tokens)
    assert not set("Ġ▁#") & set("".join(view.trace.target_tokens))
    assert [row.label for row in layout(view.trace, "cross", True, True).rows] == ["the", "cats", "didn't", "see", "猫"]


@pytest.mark.parametrize(
    ("tokens", "labels"),
    [
        (["æĪĳ", "çĮ«"], ["我", "猫"]),
        (["The", " cat", "s"], ["The", "cat", "·s"]),
        (["Ġcaf", "Ã", "©"], ["caf", "·é[1/2]", "é[2/2]"]),
        (["un", "café"], ["un", "café"]),
        (["à", "é", "#", "##"], ["à", "é", "#", "##"]),
    ],
)
def test_only_a_tokenizers_spellings_are_changed(tokens, labels):
    assert show_attention(torch.eye(len(tokens)), tokens).trace.target_tokens == labels


def test_words_by_hand():
    weights = [[0.5, 0.2, 0.3], [0.2, 0.2, 0.6], [0.4, 0.5, 0.1]]
    table = show_attention(weights, ["a", "Ġcat", "s"], by_words=True)._repr_html_()
    assert "<td>a</td><td>0.50</td><td>0.50</td></tr><tr><td>cats</td><td>0.30</td><td>0.70</td>" in table
