"""Write it yourself: the marking, the translation with a student's functions, and the notebooks."""

import copy
import inspect
import re
from pathlib import Path

import nbformat
import pytest
import torch
from nbclient import NotebookClient
from torch.nn import functional

import transformer
from tests.own_code import exercise_solutions as solutions
from transformer.catalogue import ENTRIES
from transformer.own_code.exercises.cases import CASES
from transformer.own_code.exercises.mistakes import MISTAKES
from transformer.own_code.exercises.reference import REFERENCE

ROOT = Path(__file__).parents[2]
SENTENCE = "我的朋友明天想去北京。"


def solved():
    exercises = transformer.Exercises()
    assert all(exercises.check(getattr(solutions, name)).passed for name in CASES)
    return exercises


def altered(name, old, new):
    """The solution, with one slip in it."""
    source, names = inspect.getsource(getattr(solutions, name)), dict(vars(solutions))
    assert old in source
    exec(source.replace(old, new), names)
    return names[name]


def test_the_right_answers_are_pytorchs():
    def batch_norm(x, real, gamma, beta, running):
        return functional.batch_norm(x[real], *(running or (None, None)), gamma, beta, training=running is None)

    for name, theirs in {
        "softmax": lambda x: x.softmax(-1),
        "attention": functional.scaled_dot_product_attention,
        "layer_norm": lambda x, gamma, beta: functional.layer_norm(x, gamma.shape, gamma, beta),
        "batch_norm": batch_norm,
    }.items():
        for case in CASES[name]:
            ours = REFERENCE[name](*case.arguments.values()).value[case.arguments.get("real", ...)]
            torch.testing.assert_close(ours, theirs(*case.arguments.values()), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        ("softmax", "dim=-1", "dim=0", "down_columns"),
        ("softmax", "dim=-1", "dim=1", "second_axis"),
        ("softmax", "x - x.amax(dim=-1, keepdim=True)", "x", "overflow"),
        ("softmax", "x.amax(dim=-1, keepdim=True)", "x.max()", "one_maximum"),
        ("softmax", "amax", "max", "max_is_a_pair"),
        ("softmax", ", keepdim=True", "", "no_keepdim"),
        ("softmax", "powers / powers", "2 * powers / powers", None),
        ("causal_mask", "tril", "triu", "upper_triangle"),
        ("causal_mask", ".bool()", " == 0", "true_hides"),
        ("causal_mask", ".bool()", "", None),
        ("attention", " ** 0.5", "", "divides_by_d"),
        ("attention", "q.shape[-1]", "q.shape[1]", "root_of_second_axis"),
        ("attention", "q.shape[-1]", "len(q)", "root_of_length"),
        ("attention", "k.transpose(-2, -1)", "k.permute(*range(k.dim())[::-1])", "full_transpose"),
        ("attention", "scores = scores.masked", "scores.masked", "mask_unused"),
        ("attention", "-torch.inf", "0", "mask_multiplied"),
        ("attention", "~mask", "mask", "mask_inverted"),
        ("attention", " @ v", "", "only_weights"),
        ("split_heads", "length, heads, d_model // heads).transpose(1, 2)", "heads, length, -1)", "bare_split"),
        ("join_heads", ".transpose(1, 2)", "", "bare_join"),
        ("join_heads", "reshape", "view", "view_after_transpose"),
        ("position_code", "torch.arange(0,", "2 * torch.arange(0,", "doubled_exponent"),
        ("position_code", "arange(length)", "arange(1, length + 1)", "counts_from_one"),
        ("layer_norm", ", correction=0", "", "sample_variance"),
        ("layer_norm", "variance + eps)", "variance) ", "no_eps"),
        ("layer_norm", "torch.sqrt(variance + eps)", "(variance.sqrt() + eps)", "eps_outside"),
        ("layer_norm", "dim=-1", "dim=0", "is_batch_norm"),
        ("batch_norm", "x[real]", "x", "each_position"),
        ("batch_norm", "x[real]", "x.flatten(0, -2)", "counts_padding"),
        ("batch_norm", "running is None", "True", "ignores_running"),
    ],
)
def test_a_slip_in_a_solution_is_caught_and_named(name, old, new, mistake):
    feedback = transformer.Exercises().check(altered(name, old, new))
    assert (feedback.status, feedback.mistake) == ("wrong", mistake)


def test_every_known_mistake_is_told_from_the_others():
    exercises = transformer.Exercises("zh")
    for name, mistakes in MISTAKES.items():
        for mistake, function in mistakes.items():
            feedback = exercises.check(function, name)
            assert feedback.mistake == mistake
            assert not re.search(r"[a-z]+ [a-z]+ [a-z]+ ", repr(feedback).partition("Python")[0]), "English is left"
    explained = {key.partition(".")[2] for key in ENTRIES if key.startswith("write_mistakes.")}
    assert explained == {mistake for mistakes in MISTAKES.values() for mistake in mistakes}


@pytest.mark.parametrize(
    ("slip", "expected"),
    [
        (
            ("attention", "~mask", "mask & False"),
            ["[0, 0]. You have 7.311, and it should be 10.", "scaled[0, 0] = 4 / √4", "masked[0, 1] = −∞"],
        ),
        (("layer_norm", ", correction=0", ""), ["−0.707", "mean[0] = (1 + 4) / 2", "((1 − 2.5)² + (4 − 2.5)²) / 2"]),
        (("batch_norm", "x[real]", "x.flatten(0, -2)"), ["mean[0] = (1 + 3 + 2 + 6) / 4"]),
        (("join_heads", ".transpose(1, 2)", ""), ["result[0, 0, 2] = x[0, 1, 0, 0] = 7"]),
        (("causal_mask", "tril", "triu"), ["Key 1 comes after query 0"]),
        (("split_heads", ".transpose(1, 2)", ""), ["shape [1, 3, 2, 2]. It should be [1, 2, 3, 2]"]),
    ],
)
def test_the_first_wrong_cell_is_worked_out(slip, expected):
    feedback = transformer.Exercises().check(altered(*slip))
    for words in expected:
        assert words in repr(feedback)
        assert words in feedback._repr_html_()


def test_other_right_ways_pass():
    check = transformer.Exercises().check
    assert check(lambda x: x.sub_(x.logsumexp(-1, keepdim=True)).exp_(), "softmax").passed
    assert check(altered("attention", "-torch.inf", "-1e9")).passed
    assert check(altered("position_code", "return code", "return code.double().numpy()")).passed
    assert check(altered("batch_norm", "+ beta", "* real[..., None] + beta")).passed


def test_trouble_gets_a_message():
    def unwritten(x):
        raise NotImplementedError

    def misspelt(x):
        return x.expp()

    check = transformer.Exercises().check
    for function, status, words in [
        (unwritten, "unfinished", "`softmax` is not written yet"),
        (lambda x: unwritten(x), "unfinished", "calls `unwritten`"),
        (lambda x: None, "unfinished", "`return`"),
        (lambda x: (x, x), "wrong", "`tuple`"),
        (lambda x: x.long().softmax(-1), "wrong", "not implemented for"),
        (misspelt, "wrong", "`return x.expp()`. Python says: AttributeError"),
        (torch.ones(2), "wrong", "no brackets"),
    ]:
        feedback = check(function, "softmax")
        assert (feedback.status, words in repr(feedback)) == (status, True), feedback
    assert "No exercise is called `misspelt`" in repr(check(misspelt))


@pytest.mark.parametrize("name", ["zh-en", "zh-en-batchnorm"])
def test_the_solutions_translate_as_the_model_does(name):
    feedback = solved().translate(SENTENCE, model=name)
    assert feedback.passed
    assert feedback.output == transformer.load(name).translate(SENTENCE)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("softmax", "powers / powers", "-powers / powers"),
        ("causal_mask", "tril", "triu"),
        ("attention", "@ v", "@ k"),
        ("split_heads", "length, heads, d_model // heads).transpose(1, 2)", "heads, length, -1)"),
        ("join_heads", ".transpose(1, 2)", ""),
        ("position_code", "angles.sin(), angles.cos()", "0, 0"),
        ("layer_norm", "dim=-1", "dim=1"),
        ("batch_norm", "running is None", "True"),
    ],
)
def test_each_wrong_function_spoils_the_translation(name, old, new):
    exercises, model = transformer.Exercises(), "zh-en-batchnorm" if name == "batch_norm" else "zh-en"
    exercises.check(altered(name, old, new))
    feedback = exercises.translate("他比我高。", model=model)
    assert feedback.output not in (None, transformer.load(model).translate("他比我高。"))
    assert f"your `{name}` differed" in repr(feedback)


def test_wrong_numbers_are_reported_when_the_words_survive():
    exercises = solved()
    feedback = exercises.translate("我有一只猫。", layer_norm=altered("layer_norm", ", correction=0", ""))
    assert (feedback.status, feedback.output) == ("wrong", "I have a cat.")
    assert exercises.translate("我有一只猫。").passed


def test_a_translation_that_cannot_be_made_says_why():
    translate = transformer.Exercises().translate
    assert "limit here is 64" in repr(translate("猫 " * 100))
    assert translate(" ").output is None
    assert "zh-en-batchnorm" in repr(translate("猫", model="gpt2"))
    assert "NaN" in repr(translate("猫", softmax=lambda x: x / 0))
    assert "the model needs" in repr(translate("猫", join_heads=lambda x: x))
    assert "<b>" not in translate("<b>猫</b>")._repr_html_()


@pytest.mark.parametrize("file", ["write_it_yourself.ipynb", "write_it_yourself.zh.ipynb"])
@pytest.mark.slow
def test_the_notebook_runs_empty_and_then_filled_in(file):
    notebook = nbformat.read(ROOT / "examples" / file, 4)
    empty = [cell for cell in notebook.cells if cell.cell_type == "code"]
    filled = copy.deepcopy(empty)
    for cell in filled:
        if name := re.search(r"exercises\.check\((\w+)\)", cell.source):
            body = inspect.getsource(getattr(solutions, name[1])).partition("\n")[2]
            cell.source = re.sub(r"    raise NotImplementedError.*\n", body, cell.source)
        cell.id += "-filled"
    notebook.cells = empty + filled
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT}}).execute()

    def signs(cells):
        return "".join(output.data["text/plain"][0] for cell in cells for output in cell.outputs if "data" in output)

    # Three functions, a first translation, five functions, both models, and two broken on purpose.
    assert signs(empty) == "✎✎✎" + "✎" + "✎✎✎✎✎" + "✎✎" + "✗✗"
    assert signs(filled) == "✓✓✓" + "✎" + "✓✓✓✓✓" + "✓✓" + "✗✗"
