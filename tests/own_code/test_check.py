"""`check` raises no false alarm, leaves no trace, and says what it could not do."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import transformer
from tests.own_code.families import FAMILIES, PAD, tiny
from tests.own_code.styles import SOURCE, TARGET, WIDTH, BuiltIn, Folded, Gpt, Paper, example
from transformer.catalogue import ENTRIES
from transformer.course.path import STOPS
from transformer.model.batch import Batch
from transformer.model.config import Config
from transformer.model.network import Transformer
from transformer.own_code import findings
from transformer.own_code.checks import state


def kinds(found):
    return [each.kind for each in found]


def reasons(report):
    return {each.kind: each.reason.key.removeprefix("skip_") for each in report.skipped}


@pytest.mark.parametrize("name", FAMILIES)
def test_the_transformers_families_are_sound(name):
    model, inputs, causal = tiny(name, "sdpa" if name.startswith(("Llama", "Bart", "ViT")) else "eager")
    report = transformer.check(model, kwargs=inputs, causal=causal, pad_id=PAD)
    assert report.faults == []
    assert kinds(report.notes) == ["unusual_scale"] * name.startswith("T5")
    assert set(reasons(report).values()) <= ({"no_causal", "no_padding", "no_ids"} if "ViT" in name else {"no_causal"})


def test_a_forgotten_mask_is_found_in_a_transformers_model():
    model, inputs, _ = tiny("BertForSequenceClassification")
    (fault,) = transformer.check(model, inputs["input_ids"], pad_id=PAD).faults
    assert (fault.kind, fault.where) == ("reads_padding", "bert.encoder.layer.0.attention.self")


@pytest.mark.parametrize("pad_id", [PAD, None])
def test_padding_on_the_left_is_no_leak(pad_id):
    model, inputs, causal = tiny("LlamaForCausalLM")
    inputs = {name: each.flip(1) for name, each in inputs.items()}
    assert transformer.check(model, kwargs=inputs, causal=causal, pad_id=pad_id).faults == []


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_our_own_network_is_sound(norm):
    network = Transformer(Config(30, d_model=16, d_ff=16, encoder_layers=1, decoder_layers=1, norm=norm))
    report = transformer.check(network, Batch(SOURCE, SOURCE != 0), Batch(TARGET, TARGET != 0), pad_id=0, causal=1)
    assert (report.faults, report.notes, report.skipped) == ([], [], [])


def test_nn_transformer_on_vectors():
    torch.manual_seed(0)
    module, x, padding = nn.Transformer(WIDTH, 4, 1, 1, 16), torch.randn(7, 3, WIDTH), SOURCE == 0
    masks = {"tgt_mask": module.generate_square_subsequent_mask(7), "src_key_padding_mask": padding}
    options = {"causal": 1, "padding": padding, "batch_first": False}
    report = transformer.check(module, x, x, kwargs=masks | {"memory_key_padding_mask": padding}, **options)
    assert (report.faults, reasons(report)) == ([], {"ignores_order": "no_ids"})
    assert kinds(transformer.check(module, x, x, kwargs=masks, **options).faults) == ["reads_padding"]


def test_one_tensor_as_query_key_and_value():
    module, x = nn.MultiheadAttention(WIDTH, 4, batch_first=True), torch.randn(2, 5, WIDTH)
    assert kinds(transformer.check(module, x, x, x, causal=0).faults) == ["sees_future"]


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_a_norm_hides_no_change_to_an_input_drawn_with_a_common_seed(seed):
    torch.manual_seed(seed)
    x = torch.randn(2, 5, WIDTH)
    layer = nn.TransformerEncoderLayer(WIDTH, 4, 16, norm_first=True)  # batch_first is left out
    assert kinds(transformer.check(layer, x).faults) == ["mixes_batch"]


@pytest.mark.parametrize("batch", [1, 2])
def test_a_bare_split_of_one_projection_is_named_in_a_small_batch(batch):
    report = transformer.check(example(Gpt, "bare split in three")[0], SOURCE[:batch])
    assert (report.faults[0].kind, report.faults[0].where) == ("scrambles_heads", "blocks.0")


@dataclass
class Result:
    loss: torch.Tensor
    logits: torch.Tensor


class Wrapped(nn.Module):
    def __init__(self, inner, wrap):
        super().__init__()
        self.inner, self.wrap = inner, wrap

    def forward(self, source, target):
        return self.wrap(self.inner(source, target))


WRAPS = {
    "dataclass": lambda logits: Result(logits.mean(), logits),
    "tokens first": lambda logits: (logits.transpose(0, 1), None),
    "vocabulary first": lambda logits: logits.mT,
    "flattened, tokens first": lambda logits: logits.transpose(0, 1).flatten(0, 1),
    "without the last token": lambda logits: logits[:, :-1],
    "only the last token": lambda logits: logits[:, -1],
    "only the loss": lambda logits: nn.functional.nll_loss(logits.flatten(0, 1), torch.ones(16, dtype=torch.long)),
}


@pytest.mark.parametrize("wrap", WRAPS)
def test_outputs_of_any_form_when_the_batch_and_the_lengths_are_equal(wrap):
    ids = torch.tensor([[3, 4, 5, 6], [7, 8, 9, 0], [9, 5, 0, 0], [2, 7, 4, 3]])
    sound, faulty = (Wrapped(example(Paper, bug)[0], WRAPS[wrap]) for bug in (None, "one ahead"))
    report = transformer.check(sound, ids, ids, causal=1, pad_id=0)
    assert (report.faults, report.skipped) == ([], [])
    assert kinds(transformer.check(faulty, ids, ids, causal=1).faults) == ["sees_future"]


def test_the_evidence_is_a_real_measurement():
    module, inputs, options = example(Paper, "one ahead")
    runs = []
    module.register_forward_hook(lambda _, args, output: runs.append((args[1], output)))
    (fault,) = transformer.check(module, *inputs, **options, language="zh").faults
    token, output, by = (fault.evidence[0].values[name] for name in ("token", "output", "by"))
    changed = next(out for ids, out in runs if (ids != TARGET).any(0).nonzero().flatten().tolist() == [token])
    assert by == pytest.approx((changed - module(*inputs))[TARGET[:, output] != 0, output].abs().max().item())
    assert fault.table.wrong == [(1, 0), (2, 1), (3, 2), (4, 3)]
    assert f"第 {token} 号词元" in str(fault)


def test_one_sentence_without_padding_is_enough():
    assert kinds(transformer.check(example(BuiltIn, "no batch_first")[0], SOURCE[:1], TARGET[:1]).faults) == [
        "mixes_batch"
    ]
    report = transformer.check(example(Paper, "no memory mask")[0], SOURCE[:1], TARGET[:1], pad_id=0, causal=1)
    assert kinds(report.faults) == ["reads_padding"]


def test_what_cannot_be_checked_is_listed():
    report = transformer.check(example(BuiltIn)[0], SOURCE[:1], TARGET[:1], pad_id=0)  # it has a mask to be given
    assert (report.faults, reasons(report)) == ([], {"sees_future": "no_causal", "reads_padding": "no_padding"})
    report = transformer.check(nn.Linear(3, 2), torch.randn(4, 3), language="en")
    assert set(findings.FAULTS) - set(reasons(report)) == {"not_finite", "unregistered_parameters"}
    assert "No attention was recognized" in str(report)


def test_a_softmax_that_could_not_be_followed_is_listed():
    module = Wrapped(example(Paper)[0], lambda x: ((x @ x.mT).softmax(-1)[..., None] * x[:, None]).sum(2))
    assert reasons(transformer.check(module, SOURCE, TARGET))["wrong_softmax_axis"] == "softmax_not_followed"


def test_a_last_layer_that_starts_at_zero_hides_no_leak():
    module, inputs, options = example(Paper, "one ahead")
    nn.init.zeros_(module.out.weight)
    (fault,) = transformer.check(module, *inputs, **options).faults
    assert (fault.kind, fault.evidence[-1].key) == ("sees_future", "with_zeros_filled")


def test_a_weight_that_is_nan_is_named():
    module, inputs, options = example(Folded)
    module.k.weight.data[0, 0] = torch.nan
    assert "k.weight already holds one" in transformer.check(module, *inputs, **options).faults[0].text("en")


@pytest.mark.parametrize(("bug", "expected"), [(None, []), ("no positions", ["ignores_order"])])
def test_half_precision(bug, expected):
    module, inputs, options = example(Gpt, bug)
    report = transformer.check(module.bfloat16(), *inputs, **options)
    assert (kinds(report.faults), report.skipped, module.out.weight.dtype) == (expected, [], torch.bfloat16)


def test_lazy_layers_are_checked_on_a_copy_and_can_be_watched():
    module, inputs, options = example(Folded, "no positions")
    module.q, module.spare = nn.LazyLinear(WIDTH), nn.LazyLinear(2)
    report = transformer.check(module, *inputs, **options)
    assert (kinds(report.faults), set(reasons(report).values())) == (["ignores_order"], {"no_causal", "no_norm"})
    assert module.q.has_uninitialized_params()
    with transformer.watch(module) as seen:
        module(*inputs)
    assert seen.attention[0].q.shape == (3, 4, 7, 4)


@pytest.mark.parametrize("is_cache", [True, False])
def test_a_tensor_computed_earlier_must_come_from_a_registered_parameter(is_cache):
    module, inputs, options = example(Gpt)
    module.table = module.positions if is_cache else None
    positions = nn.init.normal_(module.positions) * 0.02
    del module.positions
    module.positions = positions
    assert kinds(transformer.check(module, *inputs, **options).faults) == ["unregistered_parameters"] * (not is_cache)


class Restless(Paper):
    """It changes everything that it can reach."""

    def __init__(self):
        super().__init__()
        self.words.max_norm, self.calls, self.history = 1.0, 0, []
        self.register_buffer("count", torch.zeros(()))

    def forward(self, source, target):
        self.calls, self.cache = self.calls + 1, (random.random(), np.random.rand(), torch.rand(1))
        self.history.append(self.count.add_(1))
        output = super().forward(source.clone(), target) * self.calls * self.count
        source.zero_()
        return output


def test_everything_is_left_as_it_was():
    module, source = Restless(), SOURCE.clone()
    module.norms.eval()

    def everything():
        tensors = [*module.state_dict().values(), source, torch.get_rng_state()]
        flags = [(each.training, sorted(vars(each))) for each in module.modules()]
        gradients = [each.grad for each in module.parameters()]
        randomness = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
        return [each.tolist() for each in tensors], flags, gradients, randomness, module.calls, list(module.history)

    before = everything()
    with torch.inference_mode():
        report = transformer.check(module, source, TARGET, pad_id=0, causal=1)
    assert (report.faults, report.notes, report.skipped) == ([], [], [])
    assert everything() == before
    with pytest.raises(transformer.InputError, match=r"fails on these inputs.*IndexError"):
        transformer.check(module, source + 100, TARGET)
    assert everything() == before


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((Paper, SOURCE, TARGET), {}, "given class Paper"),
        ((Paper(),), {}, "example inputs"),
        ((Paper(), SOURCE, TARGET), {"causal": True}, r"0 \(source\), 1 \(target\)"),
        ((Paper(), SOURCE, TARGET), {"causal": 2}, "names no input"),
        ((Paper(), SOURCE, TARGET), {"pad_id": "<pad>"}, "whole number"),
        ((Paper(), SOURCE, TARGET), {"padding": TARGET == 0}, r"\[3, 7\]"),
        ((Paper(), SOURCE, TARGET), {"language": "fr"}, "language"),
    ],
)
def test_bad_arguments_are_named(arguments, options, words):
    with pytest.raises(transformer.InputError, match=words):
        transformer.check(*arguments, **options)


def test_a_module_past_the_limit_is_refused():
    with pytest.raises(transformer.InputError, match=f"{state.MOST_PARAMETERS:,}"):
        transformer.check(nn.Linear(30_000, 30_000, device="meta"), torch.ones(1))


def test_every_lesson_and_every_sentence_exists():
    lessons = findings.FAULTS | findings.NOTES
    assert set(lessons.values()) <= set(STOPS)
    source = "".join(path.read_text("utf-8") for path in Path(findings.__file__).parent.rglob("*.py"))
    keys = re.findall(r'Words\(\s*"(\w+)"', source) + [
        f"{part}_{kind}" for part in ("title", "cause") for kind in lessons
    ]
    keys += [f"skip_{key}" for key in re.findall(r'CannotCheck\(\s*"(\w+)"', source)]
    assert not {f"findings.{key}" for key in keys} - set(ENTRIES)


def test_the_manuals_examples_run():
    page = (Path(__file__).parents[2] / "docs" / "own-code.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
